import { useChatStore } from '../../chat/state/chat-context';
import { useDraft } from '../../chat/state/use-draft';

interface Pending<Values> {
  /** Of what was being shown when the first change was made. */
  version: number;
  changes: Partial<Values>;
  /** What each changed field held before. */
  bases: Partial<Values>;
}

export interface Edit<Values> {
  values: Values;
  changes: Partial<Values>;
  /** What the changes were made to, and what is saved now. They differ once a changed field was saved by someone else. */
  versions: { edited: number; saved: number };
  set: (change: Partial<Values>) => void;
  discard: () => void;
  /** Drops these changes now that they are saved, and keeps what was typed meanwhile. */
  settle: () => void;
}

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** Changes on top of what is saved. They outlive the page, a reload and a visit to the sign-in page. */
export function useEdit<Values extends object>(
  key: string,
  saved: Values,
  version: number,
): Edit<Values> {
  const { drafts } = useChatStore();
  const draftKey = `admin:${key}`;
  const [text, setText] = useDraft(draftKey);
  const parse = (stored: string): Pending<Values> =>
    stored === '' ? { version, changes: {}, bases: {} } : (JSON.parse(stored) as Pending<Values>);
  const pending = parse(text);
  const values = { ...saved, ...pending.changes };
  const namesOf = (fields: Partial<Values>) => Object.keys(fields) as (keyof Values)[];

  function keep(changes: Partial<Values>, against: Values, bases: Values) {
    const names = namesOf(changes).filter((name) => !isSame(changes[name], against[name]));
    const pick = (from: Partial<Values>) =>
      Object.fromEntries(names.map((name) => [name, from[name]]));
    const next = { version: pending.version, changes: pick(changes), bases: pick(bases) };
    setText(names.length === 0 ? '' : JSON.stringify(next));
  }

  const isOvertaken = namesOf(pending.bases).some(
    (name) => !isSame(pending.bases[name], saved[name]),
  );
  return {
    values,
    changes: pending.changes,
    versions: { edited: isOvertaken ? pending.version : version, saved: version },
    set: (change) => keep({ ...pending.changes, ...change }, saved, { ...saved, ...pending.bases }),
    discard: () => setText(''),
    settle: () => keep(parse(drafts.get(draftKey)).changes, values, values),
  };
}
