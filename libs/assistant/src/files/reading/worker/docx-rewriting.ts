import { zipSync } from 'fflate';
import { DomUtils, ElementType, parseDocument } from 'htmlparser2';
import { localName, type OfficePackage } from './office-package.js';

export type Node = ReturnType<typeof parseDocument>['children'][number];
export type Element = ReturnType<typeof DomUtils.findAll>[number];

export const MAX_WORD_COLUMNS = 63;

/** Entities stay as they are, so text can move from one place in the XML to another. */
const XML = { xmlMode: true, decodeEntities: false };
const WORD = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
const ROOT_OF_TEXT = /<([\w.-]+:)?(document|footnotes|endnotes|comments)[\s>]/;

/** Mammoth gives these a meaning. Any other element with text in it becomes one that it looks through. */
const UNDERSTOOD = new Set(
  'body footnote endnote comment p r t hyperlink tbl tr tc sdt sdtContent'.split(' '),
);
const RENAMED = new Map([
  ['cr', '_w:br'],
  ['ptab', '_w:tab'],
]);

/** What Word shows in the place of an element, where that is more than its runs in their order. */
const SHOWN = new Map<string, (element: Element) => string>([
  ['oMath', (math) => `[Equation: ${lineOf(math)}]`],
  ['ruby', (ruby) => `${lineOf(child(ruby, 'rubyBase'))}(${lineOf(child(ruby, 'rt'))})`],
  ['textpath', ({ attribs }) => attribs.string ?? ''],
  ['chart', () => '[Chart, not read]'],
  ['relIds', () => '[Diagram, not read]'],
  ['OLEObject', () => '[Embedded file, not read]'],
  ['altChunk', () => '[Embedded file, not read]'],
]);

/**
 * Mammoth drops each element that it does not know, with all the text in it. So it gets a copy of
 * the document in elements that it does know. It checks no sizes, but the copy has passed ours.
 */
export async function rewritten(office: OfficePackage): Promise<Buffer> {
  const parts: Record<string, Buffer> = {};
  for (const path of office.paths.filter((name) => /\.(xml|rels)$/i.test(name))) {
    const bytes = await office.bytesOf(path);
    const hasText = ROOT_OF_TEXT.test(bytes.toString('utf8', 0, 4096));
    parts[path] = hasText ? Buffer.from(rewritePart(bytes.toString())) : bytes;
  }
  const zip = zipSync(parts, { level: 0 });
  return Buffer.from(zip.buffer, zip.byteOffset, zip.length);
}

function rewritePart(xml: string): string {
  const part = parseDocument(xml, XML);
  for (const root of part.children.filter(isElement)) {
    // Each program chooses its own prefixes, so what is written here has one of its own.
    root.attribs['xmlns:_w'] = WORD;
    childrenOf(root).forEach(rewrite);
  }
  return part.children.filter(isElement).map(xmlOf).join('');
}

function xmlOf(node: Node): string {
  if (!isElement(node)) {
    const text = DomUtils.textContent(node);
    return node.type === ElementType.CDATA ? `<![CDATA[${text}]]>` : text;
  }
  const attributes = Object.entries(node.attribs).map(
    ([key, value]) => ` ${key}="${value.replaceAll('"', '&quot;')}"`,
  );
  return `<${node.name}${attributes.join('')}>${node.children.map(xmlOf).join('')}</${node.name}>`;
}

/** Returns whether the element has text. */
function rewrite(element: Element): boolean {
  const name = localName(element.name);
  if (isDeleted(element)) return false;
  element.name = RENAMED.get(name) ?? element.name;
  if (name === 'tr') fillSkippedColumns(element);
  if (name === 'r') showChoiceOfList(element);
  const shown = SHOWN.get(name)?.(element);
  if (shown) {
    const run = `<_w:r><_w:t>${shown}</_w:t></_w:r>`;
    element.children = nodesOf(name === 'altChunk' ? `<_w:p>${run}</_w:p>` : run);
  }

  const withText = childrenOf(element).filter(rewrite);
  if (name !== 't' && withText.length === 0) return false;
  // The branches say the same in different ways, and the last is the plainest.
  if (name === 'AlternateContent') element.children = withText.slice(-1);
  // Mammoth puts what is in a `pict` after the paragraph, and not in the middle of a sentence.
  const isTextBox =
    ['drawing', 'pict'].includes(name) &&
    DomUtils.existsOne((inner) => inner.name === '_w:p', element.children);
  const other = isTextBox ? 'pict' : 'smartTag';
  element.name = `_w:${UNDERSTOOD.has(name) ? name : other}`;
  return true;
}

function fillSkippedColumns(row: Element): void {
  const skipped = Number(valueOf(child(child(row, 'trPr'), 'gridBefore')));
  if (!(skipped > 0)) return;
  row.children.unshift(...nodesOf('<_w:tc/>'.repeat(Math.min(skipped, MAX_WORD_COLUMNS))));
}

/** A form's drop-down list keeps its choice as a number. */
function showChoiceOfList(run: Element): void {
  const list = child(child(child(run, 'fldChar'), 'ffData'), 'ddList');
  if (!list) return;
  const chosen = Number(valueOf(child(list, 'result') ?? child(list, 'default')) ?? 0);
  const entry = valueOf(childrenOf(list, 'listEntry')[chosen]) ?? '';
  run.children.push(...nodesOf(`<_w:t>${entry}</_w:t>`));
}

/** An equation on one line. Without the signs for its layout, a half would read as 12. */
function lineOf(element?: Element): string {
  if (!element || isDeleted(element)) return '';
  const name = localName(element.name);
  if (name === 't') return DomUtils.textContent(element);
  const setting = (key: string): string | undefined =>
    valueOf(child(child(element, `${name}Pr`), key));
  const parts = childrenOf(element)
    .filter((part) => !part.name.endsWith('Pr'))
    .map(lineOf);
  const text = parts.join('');
  switch (name) {
    case 'f':
      return parts.map(grouped).join(setting('type') === 'noBar' ? ' over ' : '/');
    case 'sup':
    case 'sub':
      return text && `${name === 'sup' ? '^' : '_'}${grouped(text)}`;
    case 'lim':
      return `(${text})`;
    case 'fName':
      return `${text} `;
    case 'deg':
      return text && `[${text}]`;
    case 'rad':
      return `√${parts.slice(0, -1).join('')}(${parts.at(-1) ?? ''})`;
    case 'nary':
      return `${setting('chr') ?? '∫'}${parts.join(' ').trimEnd()}`;
    case 'acc':
      return grouped(text) + (setting('chr') ?? '\u0302');
    case 'bar':
      return `bar(${text})`;
    case 'd':
      return `${setting('begChr') ?? '('}${parts.join(setting('sepChr') ?? '|')}${setting('endChr') ?? ')'}`;
    case 'mr':
      return parts.join(', ');
    case 'm':
    case 'eqArr':
      return parts.join('; ');
    default:
      return text;
  }
}

function grouped(term: string): string {
  return /^([\d.]+|.)$/u.test(term) ? term : `(${term})`;
}

function isDeleted({ name }: Element): boolean {
  return ['del', 'moveFrom'].includes(localName(name));
}

function nodesOf(xml: string): Element['children'] {
  return parseDocument(xml, XML).children;
}

function childrenOf({ children }: Element, name?: string): Element[] {
  return children.filter(isElement).filter((one) => !name || localName(one.name) === name);
}

function child(parent: Element | undefined, name: string): Element | undefined {
  return parent && childrenOf(parent, name)[0];
}

function valueOf(element?: Element): string | undefined {
  return Object.entries(element?.attribs ?? {}).find(([key]) => localName(key) === 'val')?.[1];
}

export function isElement(node: Node): node is Element {
  return 'attribs' in node;
}
