import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { InstructionComposer } from '../agents/instructions/instruction-composer.service.js';
import { PreferencesRepository } from '../agents/preferences/preferences.repository.js';
import { Decisions } from '../approvals/decisions.service.js';
import { ProposalsRepository } from '../approvals/proposals.repository.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import type { Caller } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { Settings } from '../core/options/settings.service.js';
import { Database } from '../core/storage/database.service.js';
import type { DecisionRequest } from '../core/wire.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { replay, SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { TurnEngine } from '../turns/turn-engine.service.js';
import { Turn } from '../turns/turn.js';
import { TurnsRepository } from '../turns/turns.repository.js';
import type { TurnListener } from './chat-messages.service.js';
import { found } from './chats.service.js';

export interface InlineDecision extends DecisionRequest {
  conversationId: string;
  approvalId: string;
}

/** Resumes a turn that waits for its owner's decision. */
@Injectable()
export class ChatDecisions {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly preferences: PreferencesRepository,
    private readonly agents: Agents,
    private readonly composer: InstructionComposer,
    private readonly decisions: Decisions,
    private readonly engine: TurnEngine,
    private readonly closer: TurnCloser,
    private readonly settings: Settings,
  ) {}

  /** Resolves once the decision is stored and the turn runs. A refusal comes before any event. */
  async decide(caller: Caller, decision: InlineDecision, listener: TurnListener): Promise<void> {
    // Whoever loses the race reads again, and so learns what came first.
    if (await this.tryToResume(caller, decision, listener)) return;
    if (await this.tryToResume(caller, decision, listener)) return;
    throw new AssistantError('assistant-approval-not-pending');
  }

  private async tryToResume(
    caller: Caller,
    decision: InlineDecision,
    listener: TurnListener,
  ): Promise<boolean> {
    const { conversationId, approvalId } = decision;
    const { actor } = caller;
    const asked = this.proposals.byId(approvalId, conversationId);
    const window = this.messages.window(
      conversationId,
      this.settings.limits.maxHistoryMessages + 1,
    );
    const { proposal, call, open, ...state } = await this.database.read({
      chat: this.conversations.readOwned(conversationId, actor),
      proposal: asked.proposal,
      call: this.calls.read(asked.invocationId),
      open: this.turns.readOpen(conversationId),
      preferences: this.preferences.read(actor),
      history: window.history,
      calls: this.calls.readForHistory(window.turnIds, SUMMARY_ARGUMENT_CHARS),
    });
    const chat = found(state.chat);
    if (!proposal || !call) throw new AssistantError('assistant-approval-not-found');
    const agent = await this.agents.require(actor, chat.agentId);
    if (proposal.hasExpired && open?.id === call.turnId) await this.closer.closeOverdue(open);
    const { guard, writes, verdict } = await this.decisions.prepare(
      { caller, agent, proposal, call },
      decision,
    );

    const answer = state.history.pop();
    if (!open?.checkpoint || answer?.id !== open.assistantMessageId) {
      throw new Error('A pending proposal has no waiting turn.');
    }
    const { checkpoint, inputTokens, outputTokens, toolCalls, cost } = open;
    const turn = new Turn(
      { ...open, fence: open.fence + 1 },
      {
        ...listener,
        caller: { ...caller, locale: checkpoint.locale },
        agent,
        instructions: this.composer.compose(agent, state.preferences, checkpoint.locale),
        history: replay(state.history, state.calls),
      },
      {
        checkpoint,
        parts: answer.content.parts,
        totals: { inputTokens, outputTokens, toolCalls, cost },
        hasOutsideText: chat.hasOutsideText,
      },
    );
    writes.push(this.turns.resume(turn.identity), this.conversations.touch(conversationId));
    if (!(await this.database.commit(guard, writes))) return false;
    this.engine.start(turn, verdict);
    return true;
  }
}
