import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/index.js';
import {
  decidedIn,
  DecisionRights,
  Decisions,
  isAwaitedByPerson,
  ProposalsRepository,
  type StoredProposal,
} from '../approvals/index.js';
import { LeftProposals } from '../consultations/index.js';
import { QuestionsRepository } from '../conversations/index.js';
import { approvalEvent, type TurnListener } from '../engine/index.js';
import { AssistantError, type Caller, invalidField, type LostRace } from '../platform/index.js';
import { ToolCallsRepository } from '../tools/index.js';
import type { DecisionRequest } from '../wire.js';
import { ResumeTurn, type Settled } from './store/resume-turn.transition.js';
import { retryOrRefuse, WaitingTurns } from './waiting-turns.service.js';

interface InlineDecision extends DecisionRequest {
  conversationId: string;
  approvalId: string;
}

interface Answer {
  conversationId: string;
  questionId: string;
  choice: string;
}

/** Takes what a paused turn waits for: the decision on its proposal, or the answer to its question. */
@Injectable()
export class ChatDecisions {
  constructor(
    private readonly waitingTurns: WaitingTurns,
    private readonly resumeTurn: ResumeTurn,
    private readonly questions: QuestionsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly agents: Agents,
    private readonly decisions: Decisions,
    private readonly leftProposals: LeftProposals,
    private readonly rights: DecisionRights,
  ) {}

  /** Gives the decided proposal once it is stored and the turn runs. A refusal comes before any event. */
  async decide(
    caller: Caller,
    decision: InlineDecision,
    listener: TurnListener,
  ): Promise<StoredProposal> {
    const attempt = () => this.tryToDecide(caller, decision, listener);
    return retryOrRefuse('assistant-approval-not-pending', attempt);
  }

  private async tryToDecide(
    caller: Caller,
    decision: InlineDecision,
    listener: TurnListener,
  ): Promise<StoredProposal | LostRace> {
    const { conversationId, approvalId } = decision;
    const asked = this.proposals.byId(approvalId);
    const waiting = await this.waitingTurns.read(caller, conversationId, listener, {
      proposal: asked.proposal,
      call: this.calls.read(asked.invocationId),
    });
    const { proposal, call } = waiting;
    const belongsTo = proposal ? [proposal.conversationId, decidedIn(proposal)] : [];
    if (!proposal || !call || !belongsTo.includes(conversationId))
      throw new AssistantError('assistant-approval-not-found');
    const agent = await this.agents.require(caller.actor, waiting.conversation.agentId);
    if (!isAwaitedByPerson(proposal)) throw new AssistantError('assistant-decide-in-inbox');
    // Whoever asked the consulted agent may reject or leave its proposal in their own chat, also without the right to approve.
    const isAskerDeclining =
      proposal.consultation?.chatId === conversationId && decision.decision !== 'approve';
    if (!isAskerDeclining) await this.rights.expectDecider(caller.actor, proposal);
    if (decidedIn(proposal) !== conversationId)
      throw new AssistantError('assistant-decide-in-conversation');
    if (proposal.hasExpired) await this.waitingTurns.expire(waiting);
    const decider = decision.decision === 'leave' ? this.leftProposals : this.decisions;
    const { verdict, ...settlement } = await decider.prepare({ caller, proposal, call }, decision);
    if (proposal.consultation && decision.decision !== 'reject') this.agents.expectWorking(agent);
    const { superseded, proposal: decided } = verdict;
    const resumption = { verdict, decider: caller.actor };
    // An edit makes a new proposal, which may need someone else's approval.
    const settled =
      superseded && decided.status === 'pending' && decided.mode === 'inline'
        ? await this.waitingTurns.keepWaiting(waiting, settlement, [
            approvalEvent('approval.updated', superseded),
            approvalEvent('approval.required', decided),
          ])
        : await this.waitingTurns.resume(waiting, agent, settlement, resumption);
    return settled.outcome === 'settled' ? decided : settled;
  }

  /** Resolves once the answer is stored and the turn runs. A refusal comes before any event. */
  async answer(caller: Caller, answer: Answer, listener: TurnListener): Promise<void> {
    const attempt = () => this.tryToAnswer(caller, answer, listener);
    await retryOrRefuse('assistant-question-not-pending', attempt);
  }

  private async tryToAnswer(
    caller: Caller,
    answer: Answer,
    listener: TurnListener,
  ): Promise<Settled> {
    const { conversationId, questionId } = answer;
    const waiting = await this.waitingTurns.read(caller, conversationId, listener, {
      question: this.questions.read(questionId, conversationId),
      call: this.calls.read(questionId),
    });
    const { question, call } = waiting;
    if (!question || !call) throw new AssistantError('assistant-question-not-found');
    const agent = await this.agents.require(caller.actor, call.agentId);
    if (call.thread && !call.thread.initiatorIds.includes(caller.actor.id))
      throw new AssistantError('assistant-question-forbidden');
    if (question.hasExpired) {
      await this.waitingTurns.expire(waiting);
      throw new AssistantError('assistant-question-expired');
    }
    if (question.status !== 'pending') throw new AssistantError('assistant-question-not-pending');
    this.agents.expectWorking(agent);
    const choice = answer.choice.trim();
    if (!question.choices.includes(choice)) {
      throw invalidField('choice', 'invalid', "The choice is not one of the question's.");
    }

    const settlement = this.resumeTurn.answering(caller, question, call, choice);
    const answered = { questionId, choice };
    if (waiting.open?.kind === 'run') {
      const event = { type: 'question.answered', data: answered } as const;
      return this.waitingTurns.resumeRun(waiting, waiting.open, settlement, [event]);
    }
    return this.waitingTurns.resume(waiting, agent, settlement, { answered });
  }
}
