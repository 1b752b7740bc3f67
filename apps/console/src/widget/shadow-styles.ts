import '../ui/theme.css';
import '../ui/controls.css';
import './widget.css';

/** The build puts all the CSS that the components import in its place. */
declare const WIDGET_STYLES: string;

/** A sheet belongs to one document. */
const sheets = new WeakMap<Document, CSSStyleSheet>();

/** A policy that forbids inline styles allows a constructed sheet. */
export function adoptStyles(shadow: ShadowRoot): void {
  const { ownerDocument } = shadow;
  if (!ownerDocument.defaultView || shadow.adoptedStyleSheets.length > 0) return;
  let sheet = sheets.get(ownerDocument);
  if (!sheet) {
    sheet = new ownerDocument.defaultView.CSSStyleSheet();
    sheet.replaceSync(WIDGET_STYLES);
    sheets.set(ownerDocument, sheet);
  }
  shadow.adoptedStyleSheets = [sheet];
}
