import { useTexts } from '../../i18n/texts';
import { directionOf } from '../../ui/direction';
import { humanize } from '../approval/argument-labels';
import { columnsOf } from './columns';

/** Deeper values would be indented off a phone's screen, so they are written out as JSON. */
const MAX_DEPTH = 5;

interface Props {
  value: unknown;
  /** Names a table for screen readers. */
  label: string;
  depth?: number;
}

/** Any JSON, whole and as text: records as a table, another list as a list, an object as its fields. */
export function DisplayValue({ value, label, depth = 0 }: Props) {
  const texts = useTexts().display;
  if (typeof value === 'boolean') return value ? texts.yes : texts.no;
  if (typeof value === 'string' || typeof value === 'number')
    return <p dir={directionOf(String(value)) ?? 'auto'}>{value}</p>;
  const entries = Object.entries(value ?? {});
  if (entries.length === 0) return <span className="message-note">{texts.empty}</span>;
  if (depth > MAX_DEPTH) return <code dir="ltr">{JSON.stringify(value)}</code>;

  const inner = (each: unknown, name = label) => (
    <DisplayValue value={each} label={name} depth={depth + 1} />
  );
  if (!Array.isArray(value)) {
    return (
      <dl>
        {entries.map(([key, each]) => (
          <div key={key}>
            <dt>
              <bdi>{humanize(key)}</bdi>
            </dt>
            <dd>{inner(each, humanize(key))}</dd>
          </div>
        ))}
      </dl>
    );
  }

  const columns = columnsOf(value);
  if (columns.length === 0) {
    return (
      <ul>
        {value.map((each, index) => (
          <li key={index}>{inner(each)}</li>
        ))}
      </ul>
    );
  }
  return (
    <>
      <div className="display-table" role="group" aria-label={label} tabIndex={0}>
        <table>
          <thead>
            <tr>
              {columns.map((key) => (
                <th key={key} scope="col">
                  <bdi>{humanize(key)}</bdi>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {(value as Record<string, unknown>[]).map((row, index) => (
              <tr key={index}>
                {columns.map((key) => (
                  <td key={key}>{Object.hasOwn(row, key) && inner(row[key], humanize(key))}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {/* A phone shows no scroll bars, so this is what says that there is more. */}
      <p className="message-note">
        {texts.rows(value.length)} · {texts.columns(columns.length)}
      </p>
    </>
  );
}
