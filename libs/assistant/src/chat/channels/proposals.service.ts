import { Injectable } from '@nestjs/common';
import { toApproval } from '../../approvals/approval-view.js';
import type { Proposal as StoredProposal } from '../../approvals/proposal.entity.js';
import { ProposalsRepository } from '../../approvals/proposals.repository.js';
import { ConversationsRepository } from '../../conversations/conversations.repository.js';
import type { Actor } from '../../core/actor.js';
import { AssistantError } from '../../core/assistant-error.js';
import { PageDto } from '../../core/http/page.dto.js';
import { validated } from '../../core/http/validation.js';
import { asId } from '../../core/ids.js';
import { Database } from '../../core/storage/database.service.js';
import type { Approval, DecisionRequest, Page, PageQuery } from '../../core/wire.js';
import { ChatDecisions } from '../chat-decisions.service.js';
import { DecisionDto } from '../chat.dto.js';
import { type ChannelCaller, ChannelCallers } from './channel-callers.service.js';

export interface Proposal extends Approval {
  conversationId: string | null;
  agentId: string;
  subjectType: string | null;
  subjectId: string | null;
}

/**
 * Proposals for a channel of the application's own, by the same rules as the routes.
 *
 * @example
 * await this.proposals.decide({ actor, channel: 'slack', approvalId, expectedProposalHash, decision: 'approve' });
 */
@Injectable()
export class Proposals {
  constructor(
    private readonly database: Database,
    private readonly callers: ChannelCallers,
    private readonly conversations: ConversationsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly decisions: ChatDecisions,
  ) {}

  async get(request: ChannelCaller & { approvalId: string }): Promise<Proposal> {
    const { actor } = await this.callers.require(request);
    return toProposal(await this.require(actor, request.approvalId));
  }

  /** Those that wait for the actor, soonest expiry first. */
  async list(request: ChannelCaller & PageQuery): Promise<Page<Proposal>> {
    const { actor } = await this.callers.require(request);
    const listing = this.proposals.listPendingIn(
      this.conversations.idsOwnedBy(actor),
      validated(PageDto, request),
    );
    const { items, total } = await this.database.read(listing);
    return { items: items.map(toProposal), total };
  }

  /** Resolves once the decision is committed. The call and the rest of its turn follow by themselves. */
  async decide(
    request: ChannelCaller & Omit<DecisionRequest, 'onDisconnect'> & { approvalId: string },
  ): Promise<Proposal> {
    const caller = await this.callers.require(request);
    const fields = validated(DecisionDto, request);
    const { id: approvalId, conversationId } = await this.require(caller.actor, request.approvalId);
    const decision = Object.assign(fields, {
      approvalId,
      conversationId: asId(conversationId ?? ''),
    });
    return toProposal(await this.decisions.decide(caller, decision, { emit: () => undefined }));
  }

  private async require(actor: Actor, approvalId: string): Promise<StoredProposal> {
    const { proposal } = await this.database.read({
      proposal: this.proposals.byIdIn(asId(approvalId), this.conversations.idsOwnedBy(actor))
        .proposal,
    });
    if (proposal === undefined) throw new AssistantError('assistant-approval-not-found');
    return proposal.hasExpired ? { ...proposal, status: 'expired' } : proposal;
  }
}

function toProposal(proposal: StoredProposal): Proposal {
  const { conversationId, agentId, subjectType, subjectId } = proposal;
  return { ...toApproval(proposal), conversationId, agentId, subjectType, subjectId };
}
