import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { Decisions } from '../approvals/decisions.service.js';
import type { Proposal } from '../approvals/proposal.entity.js';
import { ProposalsRepository } from '../approvals/proposals.repository.js';
import type { Caller } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import type { DecisionRequest } from '../core/wire.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import type { TurnListener } from './chat-messages.service.js';
import { WaitingTurns } from './waiting-turns.service.js';

export interface InlineDecision extends DecisionRequest {
  conversationId: string;
  approvalId: string;
}

/** Resumes a turn that waits for its owner's decision. */
@Injectable()
export class ChatDecisions {
  constructor(
    private readonly waitingTurns: WaitingTurns,
    private readonly calls: ToolCallsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly agents: Agents,
    private readonly decisions: Decisions,
  ) {}

  /** Gives the decided proposal once it is stored and the turn runs. A refusal comes before any event. */
  async decide(
    caller: Caller,
    decision: InlineDecision,
    listener: TurnListener,
  ): Promise<Proposal> {
    const attempt = (): Promise<Proposal | undefined> =>
      this.tryToResume(caller, decision, listener);
    // Whoever loses the race reads again, and so learns what came first.
    const decided = (await attempt()) ?? (await attempt());
    if (decided === undefined) throw new AssistantError('assistant-approval-not-pending');
    return decided;
  }

  private async tryToResume(
    caller: Caller,
    decision: InlineDecision,
    listener: TurnListener,
  ): Promise<Proposal | undefined> {
    const { conversationId, approvalId } = decision;
    const asked = this.proposals.byId(approvalId, conversationId);
    const [waiting, { proposal, call }] = await this.waitingTurns.read(caller, conversationId, {
      proposal: asked.proposal,
      call: this.calls.read(asked.invocationId),
    });
    if (!proposal || !call) throw new AssistantError('assistant-approval-not-found');
    const agent = await this.agents.require(caller.actor, waiting.agentId);
    if (proposal.hasExpired) await waiting.expire();
    const { verdict, ...change } = await this.decisions.prepare(
      { caller, agent, proposal, call },
      decision,
    );
    return (await waiting.resume(agent, change, { verdict }, listener))
      ? verdict.proposal
      : undefined;
  }
}
