import type { AgentFields, RunSettings } from 'nest-assistant/client';
import type { AdminTexts } from '../en';
import { TextDiff } from '../parts/diff';
import { useAdminTexts } from '../texts';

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

/** Each setting with its label, as text. Those of background work stand each by itself. */
function linesOf(agent: AgentFields, texts: AdminTexts): Map<string, string> {
  const names = Object.keys(texts.fields) as (keyof AgentFields)[];
  const lines = names.map((name): [string, unknown] => {
    if (name === 'autonomy') return [texts.fields[name], texts.settings.autonomy[agent.autonomy]];
    return [texts.fields[name], name === 'run' ? agent.run !== null : agent[name]];
  });
  const ofRun = Object.entries(agent.run ?? {}).map(([name, value]): [string, unknown] => [
    texts.run[name as keyof RunSettings],
    value,
  ]);
  return new Map([...lines, ...ofRun].map(([label, value]) => [label, describe(value, texts)]));
}

export function AgentDiff({
  before,
  after,
}: {
  before: AgentFields | undefined;
  after: AgentFields;
}) {
  const texts = useAdminTexts();
  const earlier = before && linesOf(before, texts);
  const changed = [...linesOf(after, texts)].filter(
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
