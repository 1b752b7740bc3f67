import { isDeepStrictEqual } from 'node:util';
import { ERASED } from '../../governance/index.js';
import { abbreviate, forLocale, isRecord } from '../../platform/index.js';
import type { EditedField, HistoryEntry, Presentation } from '../../wire.js';
import type { RevisionContent } from '../store/stories.repository.js';
import type { ProposedStep } from '../store/tables.js';
import { inPlainWords } from './plain-words.js';

const MAX_VALUE_CHARS = 500;

type Cards = Pick<RevisionContent, 'presentation' | 'presentations'>;

function cardOf({ presentation, presentations }: Cards, locale: string): Presentation | null {
  return presentations ? (forLocale(presentations, locale) ?? null) : presentation;
}

/** What an edit changed: the steps that it left out of a plan, or else the arguments. */
export function differencesBetween(
  before: RevisionContent,
  after: RevisionContent,
  { locale, genericSummaries }: { locale: string; genericSummaries: string[] },
  maySee: (step: ProposedStep) => boolean,
): Pick<HistoryEntry, 'fields' | 'skipped'> {
  if (before.steps) {
    const kept = new Set(after.steps?.map(({ invocationId }) => invocationId));
    const left = before.steps.filter(({ invocationId }) => !kept.has(invocationId));
    const nameOf = (step: ProposedStep): string => {
      const summary = maySee(step) ? cardOf(step, locale)?.summary : undefined;
      return summary === undefined || genericSummaries.includes(summary)
        ? step.displayName
        : summary;
    };
    return { skipped: left.map(nameOf) };
  }
  if (after.presentation?.summary === ERASED) return {};

  const inArguments = changesIn(JSON.parse(before.arguments), JSON.parse(after.arguments), []);
  // Where only one of the two has a card in every language, both are read as they were made.
  const [from, to] = [before, after].map((each) =>
    before.presentations && after.presentations ? cardOf(each, locale) : each.presentation,
  );
  const onCards = from && to ? changesOn(from, to) : [];
  // A card need not show every argument, and no change may go untold.
  const fields = onCards.length >= inArguments.length ? onCards : inArguments;
  return {
    fields: fields.map((field) => ({
      label: field.label,
      before: field.before && abbreviate(field.before, MAX_VALUE_CHARS),
      after: field.after && abbreviate(field.after, MAX_VALUE_CHARS),
    })),
  };
}

/** Nothing if labels have both come and gone, as between cards in two languages. */
export function changesOn(before: Presentation, after: Presentation): EditedField[] {
  const valueOf = ({ fields }: Presentation, wanted: string): string | null => {
    const values = fields.filter(({ label }) => label === wanted).map(({ value }) => value);
    return values.length > 0 ? values.join(', ') : null;
  };
  const labels = new Set([...before.fields, ...after.fields].map(({ label }) => label));
  const changes = [...labels]
    .map((label) => ({ label, before: valueOf(before, label), after: valueOf(after, label) }))
    .filter((change) => change.before !== change.after);
  const isRelabelled =
    changes.some((change) => change.before === null) &&
    changes.some((change) => change.after === null);
  return isRelabelled ? [] : changes;
}

function changesIn(before: unknown, after: unknown, path: string[]): EditedField[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (isRecord(before) && isRecord(after))
    return Object.keys({ ...before, ...after }).flatMap((key) =>
      changesIn(before[key], after[key], [...path, key]),
    );
  const label = path.map(inPlainWords).join(' › ');
  return [{ label, before: textOf(before), after: textOf(after) }];
}

function textOf(value: unknown): string | null {
  if (value === undefined) return null;
  return typeof value === 'string' ? value : JSON.stringify(value);
}
