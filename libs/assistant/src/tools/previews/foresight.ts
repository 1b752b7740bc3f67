// A step that has not opted in to a rehearsal is never run ahead. A later step of the plan is then
// previewed on data that may be different when it runs, and its card must not pretend to know better.
import type { Change } from '../../wire.js';
import type { Step } from '../calls/call-site.js';
import { UNKNOWN_VALUE } from './changes.js';
import type { Preview } from './preview.js';
import { isRehearsed } from './rehearsal/rehearsals.service.js';
import { Hints } from './rehearsal/write-watch.js';

/** Takes the previews of a plan's steps, and withholds the values that cannot be known yet. */
export function asFarAsKnown(
  steps: readonly Step[],
  previews: readonly (Preview | null)[],
): (Preview | null)[] {
  // An undo shows what its original did.
  if (steps[0]?.admitted.undoes) return [...previews];
  const missed: { named: Named; isDeclared: boolean }[] = [];
  return steps.map((step, at) => {
    const [preview = null, named] = [previews[at], namedBy(step)];
    // What one `@Previews` method declares is carried to the next on its subject, but cannot be put in the data.
    const isCarried = (earlier: (typeof missed)[number]): boolean =>
      earlier.isDeclared && !isRehearsed(step) && isSameSubject(earlier.named, named);
    const isUnforeseen = missed.some(
      (earlier) => !isCarried(earlier) && mayMeet(earlier.named, named),
    );
    if (preview === null || isUnforeseen) missed.push({ named, isDeclared: false });
    else if (!isRehearsed(step) && preview.changes.length + preview.omitted > 0)
      missed.push({ named, isDeclared: true });
    return preview && isUnforeseen ? withheld(preview, named) : preview;
  });
}

interface Named {
  subject: Step['admitted']['subject'];
  values: ReadonlySet<string>;
}

function namedBy({ admitted: { subject, json } }: Step): Named {
  const hints = new Hints();
  hints.add(JSON.parse(json));
  return { subject, values: hints.texts };
}

function isSameSubject({ subject: a }: Named, { subject: b }: Named): boolean {
  return a?.type === b?.type && a?.id === b?.id;
}

/** Steps on two subjects are taken to be apart, unless one has the other's subject among its arguments. */
function mayMeet(a: Named, b: Named): boolean {
  if (a.subject === undefined || b.subject === undefined) return true;
  return isSameSubject(a, b) || a.values.has(b.subject.id) || b.values.has(a.subject.id);
}

/**
 * Which rows and fields it changes stays on the card, as does a new value that is one of its arguments.
 * A number does not, since what is added to nought equals the argument too.
 */
function withheld(preview: Preview, { values }: Named): Preview {
  const withhold = (changes: Change[]): Change[] =>
    changes.map(({ fields, ...change }) => ({
      ...change,
      fields: fields.map(({ label, before, after }) => ({
        label,
        before: change.action === 'create' ? before : UNKNOWN_VALUE,
        after:
          after === null ||
          (values.has(after) && (change.action === 'create' || Number.isNaN(Number(after))))
            ? after
            : UNKNOWN_VALUE,
      })),
    }));
  const translations = Object.entries(preview.byLocale ?? {}).map(
    ([locale, changes]) => [locale, withhold(changes)] as const,
  );
  return {
    ...preview,
    changes: withhold(preview.changes),
    ...(preview.byLocale && { byLocale: Object.fromEntries(translations) }),
    isUnforeseen: true,
    dependsOnEarlierStep: true,
  };
}
