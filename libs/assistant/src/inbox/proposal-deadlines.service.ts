import { Injectable } from '@nestjs/common';
import type { RecordedPolicy } from '../approval-policies/approval-policy.js';
import { Approvers } from '../approvals/approvers.service.js';
import { ProposalLedger } from '../approvals/proposal-ledger.service.js';
import { ProposalLists } from '../approvals/proposal-lists.repository.js';
import { isAwaitedByPerson, subjectOfProposal } from '../approvals/proposal.entity.js';
import { type FoundProposal, ProposalsRepository } from '../approvals/proposals.repository.js';
import { systemOrigin } from '../audit/audit.service.js';
import { AssistantError } from '../core/assistant-error.js';
import { asId } from '../core/ids.js';
import { logFailure } from '../core/log-failure.js';
import { Maintenance } from '../core/queue/maintenance.service.js';
import { Database } from '../core/storage/database.service.js';
import { RunNotices } from '../runs/run-notices.service.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { failed } from '../turns/turn.js';
import { TurnsRepository } from '../turns/turns.repository.js';
import { WaitingRuns } from './waiting-runs.service.js';

const BATCH_SIZE = 100;

/** Reminds, escalates and expires the proposals that no person's turn waits for. */
@Injectable()
export class ProposalDeadlines {
  constructor(
    private readonly database: Database,
    private readonly proposals: ProposalsRepository,
    private readonly lists: ProposalLists,
    private readonly ledger: ProposalLedger,
    private readonly approvers: Approvers,
    private readonly calls: ToolCallsRepository,
    private readonly turns: TurnsRepository,
    private readonly closer: TurnCloser,
    private readonly waitingRuns: WaitingRuns,
    private readonly notices: RunNotices,
    maintenance: Maintenance,
  ) {
    maintenance.register('Attending to proposals that are due', () => this.attendToAll());
  }

  /** With its call, and after an expiry that maintenance has yet to get to. */
  async readCurrent(id: string): Promise<{ proposal: FoundProposal; call: ToolCall }> {
    const { proposal, call } = await this.read(id);
    if (proposal.status !== 'pending' || !proposal.hasExpired || isAwaitedByPerson(proposal))
      return { proposal, call };
    await this.expire(proposal, call);
    return this.read(id);
  }

  private async read(id: string): Promise<{ proposal: FoundProposal; call: ToolCall }> {
    const asked = this.proposals.byId(id);
    const { proposal, call } = await this.database.read({
      proposal: asked.proposal,
      call: this.calls.read(asked.invocationId),
    });
    if (!proposal || !call) throw new AssistantError('assistant-approval-not-found');
    return { proposal, call };
  }

  private async attendToAll(): Promise<void> {
    const tried: string[] = [];
    for (;;) {
      const ids = await this.lists.findDueIds(tried, BATCH_SIZE);
      if (ids.length === 0) return;
      tried.push(...ids);
      for (const id of ids)
        await this.attendTo(id).catch((error: unknown) =>
          logFailure('Attending to a proposal', error),
        );
    }
  }

  private async attendTo(id: string): Promise<void> {
    const { proposal, call } = await this.read(id);
    if (proposal.status !== 'pending') return;
    if (proposal.hasExpired) return this.expire(proposal, call);
    const approverIds = await this.approvers.toNotify(proposal);
    await this.database.commit(this.proposals.remind(id), [
      this.calls.setApprovers(withApprovers(call, approverIds)),
      ...this.ledger.askApprovers('proposal-reminder', { ...call, approverIds }),
    ]);
  }

  private async expire(proposal: FoundProposal, call: ToolCall): Promise<void> {
    const { escalateTo, onExpiry } = proposal.policy;
    if (escalateTo)
      return this.escalate(proposal, call, { ...escalateTo, escalatedFrom: proposal.policy.id });
    if (onExpiry === 'fail-run' && proposal.mode === 'inline') return this.failRun(proposal);
    const { guard, writes } = this.ledger.close(
      proposal,
      call,
      'expired',
      systemOrigin(call.tenantId, call.agentId),
    );
    const isClosed = await this.database.commit(guard, [
      ...writes,
      ...this.waitingRuns.requeue(proposal),
    ]);
    if (isClosed) this.waitingRuns.wake(proposal);
  }

  private async escalate(
    proposal: FoundProposal,
    call: ToolCall,
    policy: RecordedPolicy,
  ): Promise<void> {
    const escalated = { ...proposal, policy, decisions: [] };
    const approverIds = await this.approvers.toNotify(escalated);
    await this.database.commit(this.proposals.escalate(proposal, policy), [
      this.calls.setApprovers(withApprovers(call, approverIds)),
      this.ledger.event(
        'ApprovalEscalated',
        systemOrigin(call.tenantId, call.agentId),
        escalated,
        call,
      ),
      ...this.ledger.askApprovers('proposal-escalated', { ...call, approverIds }),
    ]);
  }

  private async failRun(proposal: FoundProposal): Promise<void> {
    const { turn } = await this.database.read({
      turn: this.turns.readOpen(asId(proposal.conversationId ?? '')),
    });
    const subject = subjectOfProposal(proposal);
    if (turn?.id !== proposal.runId || turn.status !== 'waiting-for-approval' || !subject) return;
    const notices = await this.notices.ofFailure(
      { ...turn, initiatorIds: proposal.initiatorIds },
      subject,
    );
    await this.closer.closeWaiting(turn, 'expired', failed('assistant-approval-expired'), {
      notices,
    });
  }
}

/** Whoever was asked before still hears how it ends. */
function withApprovers(call: ToolCall, approverIds: string[]): ToolCall {
  return { ...call, approverIds: [...new Set([...(call.approverIds ?? []), ...approverIds])] };
}
