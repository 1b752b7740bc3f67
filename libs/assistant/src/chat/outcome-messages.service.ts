import { Injectable } from '@nestjs/common';
import {
  type ChatOutcome,
  ProposalLedger,
  ProposalsRepository,
  type StoredProposal,
} from '../approvals/index.js';
import { RecordRegistry } from '../governance/index.js';
import {
  AssistantError,
  forLocale,
  Languages,
  Lifecycle,
  type ServerTexts,
} from '../platform/index.js';
import { ConversationMessages } from './channels/conversation-messages.service.js';
import { escapeMarkdown } from './channels/escape-markdown.js';
import { eraseReasons } from './store/outcome-records.js';

/**
 * The text of a rejection up to its reason ends in this. Neither the tool's name nor the reason can
 * contain it, since their asterisks are escaped. A stored message whose sentence has since been reworded
 * is erased as a whole.
 */
function rejectionEnding({ outcomes }: ServerTexts): string {
  return `** ${escapeMarkdown(outcomes.rejected)}`;
}

function outcomeKey(approvalId: string, attempt: number | string, status: string): string {
  return `nh-outcome:${approvalId}:${attempt}:${status}`;
}

/** Tells a chat what has become of a proposal that it deferred to others. */
@Injectable()
export class OutcomeMessages {
  constructor(
    private readonly messages: ConversationMessages,
    private readonly proposals: ProposalsRepository,
    private readonly languages: Languages,
    outcomes: ProposalLedger,
    registry: RecordRegistry,
    lifecycle: Lifecycle,
  ) {
    const keyFormat = outcomeKey('%s', '%%', 'rejected');
    const endings = Object.values(languages.inEach(rejectionEnding));
    registry.add({ eraseActor: (actor) => eraseReasons(actor, keyFormat, endings) });
    lifecycle.on('load', () => outcomes.deliverTo((outcome) => this.post(outcome)));
  }

  private async post(outcome: ChatOutcome): Promise<void> {
    const { conversationId, approvalId, attempt, status, locale, reason } = outcome;
    const sentences = this.languages.serverTextsIn(locale).outcomes;
    const proposal = await this.proposals.find(approvalId);
    const message = {
      text: `**${escapeMarkdown(titleOf(proposal, outcome))}** ${escapeMarkdown(sentences[status])}`,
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
          text: `${message.text} ${escapeMarkdown(sentences.reason)} ${escapeMarkdown(reason)}`,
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
