import { type AdminTexts, useAdminTexts } from '../texts';
import { TextDiff } from './diff';

export type Setting = [label: string, value: unknown];

/** One line for each setting within it, so that a diff shows which has changed. */
function describe(value: unknown, texts: AdminTexts, isTop = true): string {
  if (value === null) return texts.common.none;
  if (typeof value === 'boolean') return value ? texts.common.yes : texts.common.no;
  if (typeof value !== 'object') return `${value as string | number}`;
  const parts = Array.isArray(value)
    ? value.map((item) => describe(item, texts, false))
    : Object.entries(value)
        .sort(([one], [other]) => one.localeCompare(other))
        .map(([name, item]) => `${name}: ${describe(item, texts, false)}`);
  return parts.join(isTop && !Array.isArray(value) ? '\n' : ', ') || texts.common.none;
}

interface Props<Values> {
  before: Values | undefined;
  after: Values;
  settingsOf: (values: Values) => Setting[];
}

export function SettingsList({ settings }: { settings: Setting[] }) {
  const texts = useAdminTexts();
  return (
    <dl className="admin-changes">
      {settings.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd className="admin-diff">{describe(value, texts)}</dd>
        </div>
      ))}
    </dl>
  );
}

export function SettingsDiff<Values>({ before, after, settingsOf }: Props<Values>) {
  const texts = useAdminTexts();
  const linesOf = (values: Values) =>
    new Map(settingsOf(values).map(([label, value]) => [label, describe(value, texts)]));
  const earlier = before && linesOf(before);
  const changed = [...linesOf(after)].filter(
    ([label, text]) => (earlier?.get(label) ?? texts.common.none) !== text,
  );
  if (changed.length === 0) return <p className="area-note">{texts.versions.same}</p>;
  return (
    <dl className="admin-changes">
      {changed.map(([label, text]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <TextDiff before={earlier ? (earlier.get(label) ?? '') : text} after={text} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
