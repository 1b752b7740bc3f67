import type { ApprovalStatus, Proposal } from 'nest-assistant/client';
import type { Texts } from '../../i18n/en';
import { describeCode } from '../../ui/error-notice';
import type { InboxTexts } from '../en';

type Overtaken = InboxTexts['proposal']['overtaken'];

export function isDecidable({ canDecide, consultationRoute }: Proposal): boolean {
  return canDecide && consultationRoute !== 'asker-decides';
}

/** Why there is nothing for this person to do with it. */
export function describeObstacle(proposal: Proposal, texts: Texts, overtaken: Overtaken): string {
  const { status, consultationRoute, reasonCode } = proposal;
  if (status !== 'pending') {
    const sentences: Partial<Record<ApprovalStatus, string>> = overtaken;
    return sentences[status] ?? overtaken.approved;
  }
  return describeCode(
    texts,
    consultationRoute === 'asker-decides' ? 'assistant-consult-asker-decides' : reasonCode,
  );
}
