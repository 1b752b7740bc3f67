import { Injectable } from '@nestjs/common';
import {
  type ChatOutcome,
  ProposalLedger,
  ProposalsRepository,
  type StoredProposal,
} from '../approvals/index.js';
import { RecordRegistry } from '../governance/index.js';
import { AssistantError, forLocale, languageOf, Lifecycle } from '../platform/index.js';
import { ConversationMessages } from './channels/conversation-messages.service.js';
import { escapeMarkdown } from './channels/escape-markdown.js';
import { eraseReasons } from './store/outcome-records.js';

const SENTENCES: Record<'en' | 'nl', Record<ChatOutcome['status'] | 'reason', string>> = {
  en: {
    executed: 'was approved and has been carried out.',
    'execution-failed': 'was approved, but could not be carried out.',
    'execution-unknown':
      'was approved, but it is not known whether it was carried out. Someone has to check.',
    stale: 'was approved, but not carried out, because things have changed since it was proposed.',
    rejected: 'was rejected.',
    expired: 'was not approved in time.',
    reason: 'Reason:',
  },
  nl: {
    executed: 'is goedgekeurd en uitgevoerd.',
    'execution-failed': 'is goedgekeurd, maar kon niet worden uitgevoerd.',
    'execution-unknown':
      'is goedgekeurd, maar het is niet bekend of het is uitgevoerd. Iemand moet dit nagaan.',
    stale: 'is goedgekeurd, maar niet uitgevoerd, omdat er sinds het voorstel iets is veranderd.',
    rejected: 'is afgewezen.',
    expired: 'is niet op tijd goedgekeurd.',
    reason: 'Reden:',
  },
};

/**
 * The text of a rejection up to its reason ends in one of these. Neither the tool's name nor the reason
 * can contain one, since their asterisks are escaped. Stored messages have them too, so a sentence that
 * is reworded must stay in this list.
 */
const REJECTION_ENDINGS = Object.values(SENTENCES).map(({ rejected }) => `** ${rejected}`);

function outcomeKey(approvalId: string, attempt: number | string, status: string): string {
  return `nh-outcome:${approvalId}:${attempt}:${status}`;
}

/** Tells a chat what has become of a proposal that it deferred to others. */
@Injectable()
export class OutcomeMessages {
  constructor(
    private readonly messages: ConversationMessages,
    private readonly proposals: ProposalsRepository,
    outcomes: ProposalLedger,
    registry: RecordRegistry,
    lifecycle: Lifecycle,
  ) {
    const keyFormat = outcomeKey('%s', '%%', 'rejected');
    registry.add({ eraseActor: (actor) => eraseReasons(actor, keyFormat, REJECTION_ENDINGS) });
    lifecycle.on('load', () => outcomes.deliverTo((outcome) => this.post(outcome)));
  }

  private async post(outcome: ChatOutcome): Promise<void> {
    const { conversationId, approvalId, attempt, status, locale, reason } = outcome;
    const sentences = SENTENCES[languageOf(locale) === 'nl' ? 'nl' : 'en'];
    const proposal = await this.proposals.find(approvalId);
    const message = {
      text: `**${escapeMarkdown(titleOf(proposal, outcome))}** ${sentences[status]}`,
      withoutPersonCheck: true,
      notify: !isOwnChoice(proposal, outcome),
      idempotencyKey: outcomeKey(approvalId, attempt, status),
    } as const;
    try {
      // Whoever gave the reason may have been erased since it was taken from the outbox.
      const explained =
        reason &&
        (await this.messages.postIf(this.proposals.stillHasReason(approvalId), conversationId, {
          ...message,
          text: `${message.text} ${sentences.reason} ${escapeMarkdown(reason)}`,
        }));
      if (!explained) await this.messages.post(conversationId, message);
    } catch (error) {
      const isDeleted =
        error instanceof AssistantError && error.code === 'assistant-conversation-not-found';
      if (!isDeleted) throw error;
    }
  }
}

/** As its card has it, since a presenter may give the title. */
function titleOf(
  proposal: StoredProposal | undefined,
  { displayName, locale }: ChatOutcome,
): string {
  const { presentation, presentations } = proposal ?? {};
  const card = presentations ? forLocale(presentations, locale) : presentation;
  return card?.toolDisplayName ?? displayName;
}

/** An undo is always deferred, also if the chat's owner decides it. It is no news to them that it went as they chose. */
function isOwnChoice(proposal: StoredProposal | undefined, { status }: ChatOutcome): boolean {
  if (!proposal?.undoOf || proposal.decidedBy !== proposal.ownerId) return false;
  return status === 'executed' || status === 'rejected';
}
