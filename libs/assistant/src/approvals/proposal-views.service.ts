import { Injectable } from '@nestjs/common';
import type { Actor, Caller } from '../core/actor.js';
import type { Proposal } from '../core/wire.js';
import { ConversationAccess } from '../threads/conversation-access.service.js';
import { Viewer } from '../threads/viewer.js';
import { toApproval } from './approval-view.js';
import { DecisionRights, type Judgement } from './decision-rights.service.js';
import { isAwaitedByPerson, isPersonal } from './proposal.entity.js';
import type { FoundProposal } from './proposals.repository.js';

/** Proposals as one reader may see them. */
@Injectable()
export class ProposalViews {
  constructor(
    private readonly rights: DecisionRights,
    private readonly access: ConversationAccess,
  ) {}

  /** Leaves out those that do not exist for the reader. */
  async show({ actor, locale }: Caller, proposals: FoundProposal[]): Promise<Proposal[]> {
    const judged = await this.rights.judgeAll(actor, proposals);
    const isRestricted = judged.some(
      ({ proposal, refusal }) => refusal !== null && !isPersonal(proposal),
    );
    const maySeeTool = isRestricted ? await this.access.toolSightOf(actor) : () => true;
    return judged.map((judgement) => {
      const { proposal, refusal, role } = judgement;
      const shown = toProposal(judgement, actor, locale);
      // Whoever has to decide it sees what they decide.
      if (refusal === null || isPersonal(proposal)) return shown;
      return new Viewer(true, maySeeTool, role === 'approver').approval(shown);
    });
  }
}

function toProposal(
  { proposal, obstacle }: Judgement<FoundProposal>,
  reader: Actor,
  locale: string,
): Proposal {
  const {
    agentId,
    subjectType,
    subjectId,
    subjectDisplayName,
    runId,
    policy,
    decisions,
    resultCode,
  } = proposal;
  const isOthersChat = proposal.origin === 'chat' && proposal.ownerId !== reader.id;
  const status = proposal.hasExpired && !willEscalate(proposal) ? 'expired' : proposal.status;
  const reasonCode = proposal.hasExpired ? 'assistant-approval-expired' : obstacle;
  return {
    ...toApproval(proposal, locale),
    status,
    conversationId: isOthersChat ? null : proposal.conversationId,
    agentId,
    subjectType,
    subjectId,
    subjectDisplayName,
    runId,
    consultationId: proposal.consultation?.id ?? null,
    consultationRoute: proposal.consultation?.route ?? null,
    policyId: policy.id,
    approvalsNeeded: policy.quorum,
    decisions,
    canDecide: status === 'pending' && reasonCode === null,
    reasonCode: status === 'pending' ? reasonCode : null,
    resultCode,
    createdAt: proposal.createdAt.toISOString(),
  };
}

function willEscalate(proposal: FoundProposal): boolean {
  return (
    proposal.status === 'pending' &&
    proposal.policy.escalateTo !== undefined &&
    !isAwaitedByPerson(proposal)
  );
}
