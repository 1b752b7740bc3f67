import { useDraft } from '../../shell/use-draft';

interface Pending<Values> {
  /** Of what was being shown when the first change was made. */
  version: number;
  changes: Partial<Values>;
}

export interface Edit<Values> {
  values: Values;
  changes: Partial<Values>;
  /** What the changes were made to, and what is saved now. They differ after someone else's save. */
  versions: { edited: number; saved: number };
  set: (change: Partial<Values>) => void;
  discard: () => void;
}

/** Changes on top of what is saved. They outlive the page, a reload and a visit to the sign-in page. */
export function useEdit<Values extends object>(
  key: string,
  saved: Values,
  version: number,
): Edit<Values> {
  const [text, setText] = useDraft(`admin:${key}`);
  const pending = text === '' ? { version, changes: {} } : (JSON.parse(text) as Pending<Values>);

  function set(change: Partial<Values>) {
    const differing = Object.entries({ ...pending.changes, ...change }).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name as keyof Values]),
    );
    setText(
      differing.length === 0
        ? ''
        : JSON.stringify({ ...pending, changes: Object.fromEntries(differing) }),
    );
  }

  return {
    values: { ...saved, ...pending.changes },
    changes: pending.changes,
    versions: { edited: pending.version, saved: version },
    set,
    discard: () => setText(''),
  };
}
