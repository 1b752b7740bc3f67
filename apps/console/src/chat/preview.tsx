import { useTexts } from '../i18n/texts';
import './preview.css';

/** A tool's arguments or result, as JSON. */
export function Preview({ label, json }: { label: string; json: string }) {
  const texts = useTexts();
  return (
    <figure className="preview">
      <figcaption>{label}</figcaption>
      {json === '[redacted]' ? (
        <p>{texts.tool.redacted}</p>
      ) : (
        <pre dir="ltr" tabIndex={0}>
          {indent(json)}
        </pre>
      )}
    </figure>
  );
}

function indent(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    // A preview that was cut off is no longer JSON.
    return json;
  }
}
