import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { AgentsRepository } from '../agents/agents.repository.js';
import { Agents } from '../agents/agents.service.js';
import { originOf } from '../audit/audit.service.js';
import type { Caller } from '../core/actor.js';
import { AssistantError, invalidField } from '../core/assistant-error.js';
import type { Sql } from '../core/storage/sql.js';
import type { DecisionRequest, FieldError } from '../core/wire.js';
import { fingerprintOf } from '../tools/calls/call-identity.js';
import { CallLedger } from '../tools/calls/call-ledger.service.js';
import type { Admitted } from '../tools/calls/tool-admission.service.js';
import { describeFaults } from '../tools/calls/tool-arguments.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { rejected, type ToolOutcome } from '../tools/calls/tool-outcome.js';
import { ToolOffers } from '../tools/catalog/tool-offers.service.js';
import { ToolInvoker } from '../tools/tool-invoker.service.js';
import type { Proposal } from './proposal.entity.js';
import { type FoundProposal, ProposalsRepository } from './proposals.repository.js';
import { type Change, ProposalLedger } from './proposal-ledger.service.js';

/** What a decision comes to, once its change is committed. */
export interface Verdict {
  /** As it is to run, if it is. */
  call: ToolCall;
  proposal: Proposal;
  /** The proposal that an edit replaced. */
  superseded?: Proposal;
  rejection?: ToolOutcome;
}

interface Case {
  caller: Caller;
  agent: Agent;
  proposal: FoundProposal;
  call: ToolCall;
}

@Injectable()
export class Decisions {
  constructor(
    private readonly repository: ProposalsRepository,
    private readonly proposals: ProposalLedger,
    private readonly calls: ToolCallsRepository,
    private readonly ledger: CallLedger,
    private readonly agents: Agents,
    private readonly agentRows: AgentsRepository,
    private readonly invoker: ToolInvoker,
    private readonly offers: ToolOffers,
  ) {}

  /** Throws the refusal, if there is one. The change's guard checks the same again, atomically. */
  async prepare(given: Case, request: DecisionRequest): Promise<Change & { verdict: Verdict }> {
    const { caller, proposal } = given;
    if (proposal.hasExpired) throw new AssistantError('assistant-approval-expired');
    if (proposal.status !== 'pending') throw new AssistantError('assistant-approval-not-pending');
    if (proposal.hash !== request.expectedProposalHash)
      throw new AssistantError('assistant-proposal-hash-mismatch');
    this.agents.expectWorking(given.agent);

    // What runs is what the person was shown, so the arguments are the proposal's.
    const call = { ...given.call, arguments: proposal.arguments, channel: caller.channel };
    const decided = { ...given, call, proposal: { ...proposal, decidedBy: caller.actor.id } };
    if (request.decision === 'reject') {
      if (request.arguments === undefined) return this.reject(decided, request.reason?.trim());
      throw invalidField(
        'arguments',
        'not-allowed',
        'Arguments go with an approval, not a rejection.',
      );
    }
    const edit = request.arguments && (await this.admitEdit(decided, request.arguments));
    const isChanged =
      edit && fingerprintOf({ ...call, arguments: edit.json }) !== fingerprintOf(call);
    return isChanged ? this.approveEdited(decided, edit) : this.approve(decided);
  }

  private reject(
    { caller, call, proposal: pending }: Case,
    reason?: string,
  ): Change & { verdict: Verdict } {
    const proposal: Proposal = { ...pending, status: 'rejected', reason: reason ?? null };
    const rejection = rejected(reason);
    const event = this.proposals.event(
      'ApprovalRejected',
      originOf(caller, call.agentId),
      proposal,
      call,
    );
    return {
      guard: this.guardFor(proposal),
      writes: [
        event,
        ...this.ledger.endWaiting(call, rejection),
        ...this.proposals.closedNotice(call),
      ],
      verdict: { call, proposal, rejection },
    };
  }

  private approve({
    caller,
    call: waiting,
    proposal: pending,
  }: Case): Change & { verdict: Verdict } {
    const proposal: Proposal = { ...pending, status: 'approved' };
    const call: ToolCall = { ...waiting, status: 'running', approvalId: proposal.id };
    const event = this.proposals.event(
      'ApprovalApproved',
      originOf(caller, call.agentId),
      proposal,
      call,
    );
    return {
      guard: this.guardFor(proposal),
      writes: [event, this.calls.accept(call), ...this.proposals.closedNotice(call)],
      verdict: { call, proposal },
    };
  }

  /** The owner of a chat needs no one else's say, so their edit is approved as it is proposed. */
  private async approveEdited(
    edited: Case,
    edit: Admitted,
  ): Promise<Change & { verdict: Verdict }> {
    const superseded: Proposal = { ...edited.proposal, status: 'superseded' };
    const { revision, decidedBy, expiresAt } = superseded;
    const call: ToolCall = {
      ...edited.call,
      status: 'running',
      arguments: edit.json,
      approvalId: randomUUID(),
    };
    const draft = await this.proposals.draft(call, edit);
    const proposal: Proposal = {
      ...draft,
      revision: revision + 1,
      status: 'approved',
      decidedBy,
      expiresAt,
    };
    const origin = originOf(edited.caller, call.agentId);
    return {
      guard: this.guardFor(superseded),
      writes: [
        this.proposals.event('ApprovalSuperseded', origin, superseded, call),
        this.repository.insert(proposal, expiresAt),
        this.proposals.event('ApprovalRequested', origin, proposal, call),
        this.proposals.event('ApprovalApproved', origin, proposal, call),
        this.calls.accept(call),
        ...this.proposals.closedNotice(edited.call),
      ],
      verdict: { call, proposal, superseded },
    };
  }

  private guardFor(decided: Proposal): Sql {
    return this.repository.decide(decided, this.agentRows.isWorking(decided.agentId));
  }

  private async admitEdit(
    { caller, agent, call, proposal }: Case,
    edit: object,
  ): Promise<Admitted> {
    const offered = await this.offers.offeredTo(agent, caller.actor);
    const admission = await this.invoker.readmit(call, edit, caller.actor, offered);
    if (admission.verdict === 'invalid') {
      const errors: Record<string, FieldError[]> = {};
      for (const { path, reason } of admission.faults)
        errors[path ? `arguments.${path}` : 'arguments'] = [reason];
      throw new AssistantError('assistant-validation', {
        message: describeFaults(admission.faults),
        errors,
      });
    }
    if (admission.verdict === 'stale') {
      throw invalidField(
        'arguments',
        'not-allowed',
        'The tool has changed since this was proposed.',
      );
    }
    if (admission.verdict === 'forbidden') {
      if (admission.isOutage) throw new AssistantError('assistant-storage-unavailable');
      throw invalidField(
        'arguments',
        'not-allowed',
        'You may not make the call with these arguments.',
      );
    }
    const { type = null, id = null } = admission.subject ?? {};
    if (type === proposal.subjectType && id === proposal.subjectId) return admission;
    throw invalidField(
      'arguments',
      'not-allowed',
      'An edit cannot change the object that the call is about.',
    );
  }
}
