import { Injectable } from '@nestjs/common';
import { logFailure, Maintenance } from '../../platform/index.js';
import type { ToolCall } from '../../tools/index.js';
import { Approvers } from '../rights/approvers.service.js';
import { CloseProposal } from '../store/close-proposal.transition.js';
import { type FoundProposal, ProposalsRepository } from '../store/proposals.repository.js';
import { RemindApprovers } from '../store/remind-approvers.transition.js';
import { isAwaitedByPerson } from '../store/tables.js';
import { WaitingRuns } from './waiting-runs.service.js';

const BATCH_SIZE = 100;

/** Reminds, escalates and expires proposals. Of one that a person's turn waits for, it only notifies that person. */
@Injectable()
export class ProposalDeadlines {
  constructor(
    private readonly proposals: ProposalsRepository,
    private readonly closeProposal: CloseProposal,
    private readonly approvers: Approvers,
    private readonly reminders: RemindApprovers,
    private readonly waitingRuns: WaitingRuns,
    maintenance: Maintenance,
  ) {
    maintenance.register('Attending to proposals that are due', () => this.attendToAll());
  }

  /** The proposal with its call. If it is overdue, it is first expired or escalated, as maintenance would. */
  async readCurrent(id: string): Promise<{ proposal: FoundProposal; call: ToolCall }> {
    const { proposal, call } = await this.proposals.requireWithCall(id);
    if (proposal.status !== 'pending' || !proposal.hasExpired || isAwaitedByPerson(proposal))
      return { proposal, call };
    await this.expire(proposal, call);
    return this.proposals.requireWithCall(id);
  }

  private async attendToAll(): Promise<void> {
    const tried: string[] = [];
    for (;;) {
      const ids = await this.proposals.findDueIds(tried, BATCH_SIZE);
      if (ids.length === 0) return;
      tried.push(...ids);
      for (const id of ids)
        await this.attendTo(id).catch((error: unknown) =>
          logFailure('Attending to a proposal', error),
        );
    }
  }

  private async attendTo(id: string): Promise<void> {
    const { proposal, call } = await this.proposals.requireWithCall(id);
    if (proposal.status !== 'pending') return;
    if (isAwaitedByPerson(proposal)) {
      if (!proposal.hasExpired) await this.reminders.tellOwner(proposal, call);
      return;
    }
    if (proposal.hasExpired) return this.expire(proposal, call);
    const { actorIds } = await this.approvers.toNotify(proposal);
    await this.reminders.remind(proposal, call, actorIds);
  }

  private async expire(proposal: FoundProposal, call: ToolCall): Promise<void> {
    const { id, escalateTo, onExpiry } = proposal.policy;
    const runs = this.waitingRuns.handler;
    if (escalateTo) {
      const policy = { ...escalateTo, escalatedFrom: id };
      const escalated = { ...proposal, policy, decisions: [] };
      const { actorIds: approverIds } = await this.approvers.toNotify(escalated);
      return this.reminders.escalate(proposal, escalated, call, approverIds);
    }
    if (onExpiry === 'fail-run' && proposal.mode === 'inline') return runs.fail(proposal);
    const requeue = runs.requeue(proposal);
    const { outcome } = await this.closeProposal.commit(proposal, call, 'expired', requeue);
    if (outcome === 'closed') runs.wake(proposal);
  }
}
