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

/** What a form is about. The edits of one owner share a draft, so that they can go when it does. */
type Owner = `agent:${string}` | `server:${string}` | 'application';

const draftKeyOf = (owner: Owner) => `admin:${owner}`;

export function useForgetEdits(): (owner: Owner) => void {
  const { drafts } = useChatStore();
  return (owner) => drafts.set(draftKeyOf(owner), '');
}

/** Changes on top of what is saved. They outlive the page, a reload and a visit to the sign-in page. */
export function useEdit<Values extends object>(
  [owner, form]: [owner: Owner, form: string],
  saved: Values,
  version: number,
): Edit<Values> {
  const { drafts } = useChatStore();
  const [text, setText] = useDraft(draftKeyOf(owner));
  const parse = (stored: string) =>
    JSON.parse(stored || '{}') as Record<string, Pending<Values> | undefined>;
  const latest = () => parse(drafts.get(draftKeyOf(owner)));
  const pending = parse(text)[form] ?? { version, changes: {}, bases: {} };
  const values = { ...saved, ...pending.changes };
  const namesOf = (fields: Partial<Values>) => Object.keys(fields) as (keyof Values)[];

  function store(next: Pending<Values> | undefined) {
    const stored = JSON.stringify({ ...latest(), [form]: next });
    setText(stored === '{}' ? '' : stored);
  }

  function keep(changes: Partial<Values>, against: Values, bases: Values) {
    const names = namesOf(changes).filter((name) => !isSame(changes[name], against[name]));
    const pick = (from: Partial<Values>) =>
      Object.fromEntries(names.map((name) => [name, from[name]]));
    const next = { version: pending.version, changes: pick(changes), bases: pick(bases) };
    store(names.length === 0 ? undefined : (next as Pending<Values>));
  }

  const isOvertaken = namesOf(pending.bases).some(
    (name) => !isSame(pending.bases[name], saved[name]),
  );
  return {
    values,
    changes: pending.changes,
    versions: { edited: isOvertaken ? pending.version : version, saved: version },
    set: (change) => keep({ ...pending.changes, ...change }, saved, { ...saved, ...pending.bases }),
    discard: () => store(undefined),
    settle: () => keep(latest()[form]?.changes ?? {}, values, values),
  };
}
