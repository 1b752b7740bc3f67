import type { HistoryEntry, Proposal } from 'nest-assistant/client';
import type { InboxTexts } from './texts';

/** What ended a proposal's wait, in a form that a list can show. */
export interface Verdict {
  type: keyof InboxTexts['verdicts'];
  /** Under a quorum, all who approved. */
  names: string[];
  at: string;
}

const ENDINGS: Verdict['type'][] = [
  'approved',
  'rejected',
  'edited',
  'left',
  'expired',
  'withdrawn',
  'stale',
];

export function toVerdict({ type, actorName, at }: HistoryEntry): Verdict | undefined {
  const ending = ENDINGS.find((each) => each === type);
  return ending && { type: ending, names: actorName ? [actorName] : [], at };
}

/** A history covers all revisions, and the entry that ends one by replacing it names the next. */
export function verdictOn(proposal: Proposal): Verdict | undefined {
  const { approvalId, replacedBy, history, decisions } = proposal;
  const verdict = history
    .filter(({ type, approvalId: about }) =>
      type === 'edited' || type === 'left'
        ? about === replacedBy?.approvalId
        : about === approvalId,
    )
    .map(toVerdict)
    .find(Boolean);
  const approvers = decisions.filter(({ decision }) => decision === 'approve');
  return verdict?.type === 'approved' && approvers.length > 1
    ? { ...verdict, names: approvers.map(({ actorName }) => actorName) }
    : verdict;
}

export function describeVerdict({ type, names }: Verdict, texts: InboxTexts, locale: string) {
  const words = texts.verdicts[type];
  // Nobody chooses to let a proposal expire or go out of date, whoever's request found that out.
  if (names.length === 0 || type === 'expired' || type === 'stale') return words;
  return texts.by(words, new Intl.ListFormat(locale).format(names));
}
