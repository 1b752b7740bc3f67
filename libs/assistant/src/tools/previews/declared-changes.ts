// The changes that a tool's `@Previews` method declares.
import { z } from 'zod';
import { cleanText, hashJson, isDeliberateRefusal, isOutage } from '../../platform/index.js';
import type { Change } from '../../wire.js';
import type { Step } from '../calls/call-site.js';
import type { Via } from '../files/file-source.js';
import { hasDigits, textOf, UNKNOWN_VALUE } from './changes.js';

const label = z.string().transform(cleanText);
const value = z.unknown().optional().transform(textOf);

const declaredSchema = z.array(
  z.object({
    label,
    action: z.enum(['create', 'update', 'delete']),
    fields: z.array(z.object({ label, before: value, after: value })),
  }),
);

export interface Asking {
  signal: AbortSignal;
  tx?: unknown;
  /** The call's own, unless it is given. */
  locale?: string;
}

export async function askForChanges(
  { admitted }: Step,
  asking: Asking,
  via?: Via,
): Promise<Change[]> {
  const { tool, input, setting, request } = admitted;
  const files = setting.files.within(via);
  const context = { ...setting, ...asking, files, locale: asking.locale ?? setting.locale };
  const parsed = declaredSchema.safeParse(await tool.previewer?.call(input, context, request));
  if (parsed.success) return parsed.data;
  throw new TypeError(`@Previews must give a list of changes: ${z.prettifyError(parsed.error)}`);
}

/**
 * Stands for what is touched and its earlier values, in any order. What is created has none, and its
 * label may hold an id or a time that is new each time.
 */
export function digestOf(changes: readonly Change[]): string {
  const earlier = changes.map(({ label, action, fields }) =>
    action === 'create'
      ? action
      : hashJson([label, action, fields.map((field) => [field.label, field.before])]),
  );
  return hashJson(earlier.sort());
}

/** After its call a method may well refuse, as for something that is gone. That is a state too. */
export async function stateOf(asked: Promise<Change[]>): Promise<string> {
  try {
    return digestOf(await asked);
  } catch (error) {
    if (isOutage(error)) throw error;
    return isDeliberateRefusal(error) ? 'refused' : 'failed';
  }
}

/**
 * The states in which a call can still be undone. That is the `state` just after it, unless the method
 * reads `context.target`, which is from before the call. Then it is the `applied` changes, or else
 * nothing left to change.
 */
export function statesLeft(state: string, changes: Change[], applied: Change[]): string[] {
  const isBehind = state === digestOf(changes) && state !== digestOf(applied);
  return isBehind ? [digestOf(applied), digestOf([]), 'refused'] : [state];
}

/** Carries what steps will set to the later ones, by label, where the data itself does not show it. */
export class PendingValues {
  private readonly values = new Map<string, string | null>();

  add(changes: readonly Change[], step: Step, locale = step.call.locale): this {
    for (const change of changes)
      for (const { label, after } of change.fields)
        this.values.set(keyOf(step, locale, change, label), after);
    return this;
  }

  /** The changes as they will read once all that was added has been done. */
  applyTo(changes: readonly Change[], step: Step, locale = step.call.locale): Change[] {
    return changes.map((change) => ({
      ...change,
      fields: change.fields.map((field) => {
        const before = this.values.get(keyOf(step, locale, change, field.label));
        return change.action === 'create' || before === undefined ? field : { ...field, before };
      }),
    }));
  }
}

/**
 * For changes that a method gave without the earlier steps, and `carried` as those will leave them. A
 * number, or a text with the old one in it, may have been worked out from a value that will be another.
 */
export function withoutGuesses(given: readonly Change[], carried: readonly Change[]): Change[] {
  return carried.map((change, at) => ({
    ...change,
    fields: change.fields.map((field, place) => {
      const old = given[at]?.fields[place]?.before ?? null;
      const { before, after } = field;
      const isGuess =
        before !== old &&
        after !== null &&
        (hasDigits(after) || (!!old && after !== old && after.includes(old)));
      return isGuess ? { ...field, after: UNKNOWN_VALUE } : field;
    }),
  }));
}

/** Whether an earlier value that was shown is another in `real`. */
export function contradicts(real: readonly Change[], shown: readonly Change[]): boolean {
  return shown.some(({ label, action, fields }, at) => {
    const found = real[at];
    if (action === 'create' || found?.label !== label) return false;
    return fields.some(({ label: name, before }, place) => {
      const field = found.fields[place];
      return field?.label === name && before !== UNKNOWN_VALUE && before !== field.before;
    });
  });
}

function keyOf({ call }: Step, locale: string, { label }: Change, field: string): string {
  return JSON.stringify([locale, call.subject, label, field]);
}
