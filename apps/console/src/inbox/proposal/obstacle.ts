import type { ApprovalStatus, Proposal } from 'nest-assistant/client';
import type { Texts } from '../../i18n/texts';
import { describeCode } from '../../ui/error-notice';
import type { InboxTexts } from '../texts';

type Halt = keyof InboxTexts['proposal']['halted'];

const HALTS: Halt[] = [
  'assistant-agent-stopped',
  'assistant-agent-disabled',
  'assistant-agent-not-found',
];

export function isDecidable({ canDecide, consultationRoute }: Proposal): boolean {
  return canDecide && consultationRoute !== 'asker-decides';
}

export function isRejectable({ canReject, consultationRoute }: Proposal): boolean {
  return canReject && consultationRoute !== 'asker-decides';
}

/** Its agent is stopped, switched off or gone. */
export function isHalted(proposal: Proposal): proposal is Proposal & { reasonCode: Halt } {
  return HALTS.some((code) => code === proposal.reasonCode);
}

/** Why there is nothing for this person to do with it. */
export function describeObstacle(
  proposal: Proposal,
  texts: Texts,
  { overtaken, agentGone }: InboxTexts['proposal'],
): string {
  const { status, consultationRoute, reasonCode } = proposal;
  if (status !== 'pending') {
    const sentences: Partial<Record<ApprovalStatus, string>> = overtaken;
    return sentences[status] ?? overtaken.approved;
  }
  if (reasonCode === 'assistant-agent-not-found') return agentGone;
  return describeCode(
    texts,
    consultationRoute === 'asker-decides' ? 'assistant-consult-asker-decides' : reasonCode,
  );
}
