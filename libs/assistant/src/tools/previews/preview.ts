import type { SubjectReference } from '../../governance/index.js';
import { hashJson, type Json, ToolError } from '../../platform/index.js';
import type { Change } from '../../wire.js';
import { STALE } from '../calls/tool-outcome.js';
import { rowsIn } from './rehearsal/row-binding.js';

/** What people are shown of a call's effect. A stored format. */
export interface ShownChanges {
  /** The data had moved on before this was made, so the call is stale whatever it finds. */
  isOutdated?: true;
  /** In the language of the call. */
  changes: Change[];
  /** How many more there are. */
  omitted: number;
  /** Where the changes have words of their own for other readers. */
  byLocale?: Record<string, Change[]>;
  /** Other subjects than the call's own whose values are shown. Erasing one erases the call. */
  subjects?: SubjectReference[];
  /** Some of its values are known only when it runs, and stand as `?`. */
  dependsOnEarlierStep?: true;
}

/** What a call is expected to do, and so what its approval is bound to. A stored format. */
export interface Preview extends ShownChanges {
  /** What has to be the same when the call runs. It may rest on values that nobody is shown. */
  binding: Json;
  /** It rests on an earlier step that could not be run ahead. */
  isUnforeseen?: true;
  /** Added once a call that can be undone has run. It is for the undo, and is shown to nobody. */
  effect?: Effect;
}

/** What a call has really done. A stored format. */
export interface Effect {
  /** Without the limits of a card. */
  changes: Change[];
  /** What has to be the same still, for the call to be undone. */
  left: Json;
  /** Other subjects than the call's own whose values are in `changes`. Erasing one erases the call. */
  subjects?: SubjectReference[];
}

/** By the id of each call that can be undone: its preview, with the `effect` that it has had. */
export type Effects = Record<string, Preview>;

/** Whether an approval of the one also holds for the other. */
export function isSameEffect(a: Preview | null, b: Preview | null): boolean {
  if (a === null || b === null) return a === b;
  return a.isOutdated === b.isOutdated && isSameBinding(a.binding, b.binding);
}

/** Whether they touch the same things in the same ways, whatever the values. */
export function isSameKindOfEffect(a: Preview | null, b: Preview | null): boolean {
  // Of a rehearsal the rows themselves are known. Their labels may be alike, or change with an earlier step.
  const [ofA, ofB] = [a, b].map((shown) => rowsIn(shown?.binding));
  if (ofA && ofB) return isSameBinding(ofA, ofB);
  const listed = (shown: Preview | null): Change[] => shown?.changes ?? [];
  const outline = (shown: Preview | null): unknown =>
    shown && [
      listed(shown).length + shown.omitted,
      listed(shown)
        .slice(0, Math.min(listed(a).length, listed(b).length))
        .map(({ label, action, fields, rows }) =>
          // The label of what is created may hold an id that is new each time.
          [action === 'create' || label, action, rows ?? 1, fields.map((field) => field.label)],
        ),
    ];
  return isSameBinding(outline(a), outline(b));
}

export function isSameBinding(a: unknown, b: unknown): boolean {
  return hashJson([a]) === hashJson([b]);
}

/** Rolls the transaction back, and ends its call as stale. */
export function staleError(): ToolError {
  return new ToolError('assistant-approval-stale', STALE.result);
}
