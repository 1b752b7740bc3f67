import { abbreviate, cleanText, toCleanJson } from '../../platform/index.js';
import type { Change } from '../../wire.js';
import type { ShownChanges } from './preview.js';

const MAX_CHANGES = 50;
/** The steps of a plan share this, and each gets a few at least. */
const MAX_CHANGES_OF_PLAN = 200;
const MIN_CHANGES_OF_STEP = 5;
const MAX_FIELDS = 50;
const MAX_LABEL_CHARS = 200;
const MAX_VALUE_CHARS = 2000;
const MAX_CHARS_PER_CHANGE = 1000;
/** How much of the text before their first difference two long values keep. */
const LEAD_CHARS = 40;

const OPPOSITE = { create: 'delete', update: 'update', delete: 'create' } as const;

/** Stands for a value that is known only when its step runs. */
export const UNKNOWN_VALUE = '?';

export function hasDigits(value: string): boolean {
  return /\p{Nd}/u.test(value);
}

export function roomForChanges(steps: number): number {
  const share = Math.floor(MAX_CHANGES_OF_PLAN / steps);
  return Math.max(Math.min(share, MAX_CHANGES), MIN_CHANGES_OF_STEP);
}

export function textOf(value: unknown): string | null {
  const json = toCleanJson(value);
  return json === null || typeof json === 'string' ? json : JSON.stringify(json);
}

/** At most `room` changes, and fewer if they are long. */
export function bounded(all: readonly Change[], room: number, omitted = 0): ShownChanges {
  const changes: Change[] = [];
  let chars = 0;
  for (const change of all.slice(0, room).map(shortened)) {
    if (chars > room * MAX_CHARS_PER_CHANGE) break;
    chars += JSON.stringify(change).length;
    changes.push(change);
  }
  return { changes, omitted: omitted + all.length - changes.length };
}

/** For a tool whose values nobody is shown. */
export function onlyCounted({ changes, omitted }: ShownChanges): ShownChanges {
  return { changes: [], omitted: changes.reduce((sum, { rows = 1 }) => sum + rows, omitted) };
}

export function inverseOf({ changes, omitted, byLocale }: ShownChanges): ShownChanges {
  const invert = (list: Change[]): Change[] =>
    list.map((change) => ({
      ...change,
      action: OPPOSITE[change.action],
      fields: change.fields.map(({ label, before, after }) => ({
        label,
        before: after,
        after: before,
      })),
    }));
  const others = Object.entries(byLocale ?? {}).map(([key, list]) => [key, invert(list)] as const);
  return {
    changes: invert(changes),
    omitted,
    ...(byLocale && { byLocale: Object.fromEntries(others) }),
  };
}

function shortened(change: Change): Change {
  const fields = change.fields.slice(0, MAX_FIELDS).map(({ label, before, after }) => {
    const from = startOfInterest(before ?? '', after ?? '');
    const short = (text: string | null): string | null =>
      text && abbreviate(from > 0 ? `…${cleanText(text.slice(from))}` : text, MAX_VALUE_CHARS);
    return {
      label: abbreviate(label, MAX_LABEL_CHARS),
      before: short(before),
      after: short(after),
    };
  });
  const more = change.fields.length - fields.length;
  if (more > 0) fields.push({ label: `… +${more}`, before: null, after: null });
  return { ...change, label: abbreviate(change.label, MAX_LABEL_CHARS), fields };
}

/** Two long texts that differ only near their ends must not look the same. */
function startOfInterest(before: string, after: string): number {
  if (before === after || Math.max(before.length, after.length) <= MAX_VALUE_CHARS) return 0;
  let same = 0;
  while (before[same] === after[same]) same++;
  return same < MAX_VALUE_CHARS / 2 ? 0 : same - LEAD_CHARS;
}
