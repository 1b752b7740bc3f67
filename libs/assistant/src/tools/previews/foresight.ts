// A step that has not opted in to a rehearsal is never run ahead. A later step of the plan is then
// previewed on data that may be different when it runs, and its card must not pretend to know better.
import type { Change } from '../../wire.js';
import type { Step } from '../calls/call-site.js';
import type { Preview } from './preview.js';
import { isRehearsed } from './rehearsal/rehearsals.service.js';
import { Hints } from './rehearsal/write-watch.js';

const UNKNOWN_VALUE = '?';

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
    // What one `@Previews` method declares is carried to the next, but cannot be put in the data.
    const isUnforeseen = missed.some(
      (earlier) => (isRehearsed(step) || !earlier.isDeclared) && mayMeet(earlier.named, named),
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

/** Steps on two subjects are taken to be apart, unless one has the other's subject among its arguments. */
function mayMeet(a: Named, b: Named): boolean {
  if (a.subject === undefined || b.subject === undefined) return true;
  const isSame = a.subject.type === b.subject.type && a.subject.id === b.subject.id;
  return isSame || a.values.has(b.subject.id) || b.values.has(a.subject.id);
}

/** Which rows and fields it changes stays on the card, as does a new value that is one of its arguments. */
function withheld(preview: Preview, { values }: Named): Preview {
  const withhold = (changes: Change[]): Change[] =>
    changes.map(({ fields, ...change }) => ({
      ...change,
      fields: fields.map(({ label, before, after }) => ({
        label,
        before: change.action === 'create' ? before : UNKNOWN_VALUE,
        after: after === null || values.has(after) ? after : UNKNOWN_VALUE,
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
