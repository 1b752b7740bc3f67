import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { Agents } from '../agents/agents.service.js';
import { InstructionComposer } from '../agents/instructions/instruction-composer.service.js';
import { PreferencesRepository } from '../agents/preferences/preferences.repository.js';
import type { Change } from '../approvals/proposal-ledger.service.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import type { Caller } from '../core/actor.js';
import { Settings } from '../core/options/settings.service.js';
import { Database, type Results } from '../core/storage/database.service.js';
import type { Read } from '../core/storage/sql.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { ActiveTurns } from '../turns/active-turns.service.js';
import { applicationBlocks } from '../turns/prompt/application-messages.js';
import { replay, SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import type { Resumption } from '../turns/tool-step.service.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { TurnEngine } from '../turns/turn-engine.service.js';
import { Turn } from '../turns/turn.js';
import { TurnsRepository } from '../turns/turns.repository.js';
import type { TurnListener } from './chat-messages.service.js';
import { found } from './chats.service.js';

/** A chat as it was when someone came to end its wait. */
export interface Waiting {
  agentId: string;
  /** Closes the turn if it has waited too long. */
  expire(): Promise<void>;
  /** Commits `change` together with the turn's return to work. False if the guard no longer holds. */
  resume(
    agent: Agent,
    change: Change,
    resumption: Resumption,
    listener: TurnListener,
  ): Promise<boolean>;
}

/** What a decision and an answer have in common: they take up a paused turn, on any node. */
@Injectable()
export class WaitingTurns {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly preferences: PreferencesRepository,
    private readonly agents: Agents,
    private readonly composer: InstructionComposer,
    private readonly engine: TurnEngine,
    private readonly active: ActiveTurns,
    private readonly closer: TurnCloser,
    private readonly settings: Settings,
  ) {}

  /** Reads `awaited`, the proposal or question, on the same snapshot as the turn. */
  async read<Awaited extends Record<string, Read<unknown>>>(
    caller: Caller,
    conversationId: string,
    awaited: Awaited,
  ): Promise<[Waiting, Results<Awaited>]> {
    this.active.expectOpenForWork();
    const size = this.settings.limits.maxHistoryMessages + 1;
    const window = this.messages.windowUpTo(
      conversationId,
      size,
      this.turns.openAnswerIn(conversationId),
    );
    const own = {
      chat: this.conversations.readOwned(conversationId, caller.actor),
      open: this.turns.readOpen(conversationId),
      preferences: this.preferences.read(caller.actor),
      history: window.history,
      calls: this.calls.readForHistory(window.turnIds, SUMMARY_ARGUMENT_CHARS),
    };
    const results = (await this.database.read({ ...awaited, ...own })) as Results<typeof own> &
      Results<Awaited>;
    const { open, preferences, history, calls }: Results<typeof own> = results;
    const chat = found(results.chat);

    const expire = async (): Promise<void> => {
      if (open?.isOverdue && open.status !== 'running') await this.closer.closeOverdue(open);
    };
    const resume: Waiting['resume'] = async (agent, { guard, writes }, resumption, listener) => {
      const answer = history.at(-1);
      if (!open?.checkpoint || !answer)
        throw new Error('Something is pending that no turn waits for.');
      const { checkpoint, inputTokens, outputTokens, toolCalls, cost } = open;
      const turn = new Turn(
        { ...open, fence: open.fence + 1 },
        {
          ...listener,
          caller: { ...caller, locale: checkpoint.locale },
          agent,
          instructions: this.composer.compose(agent, preferences, checkpoint.locale),
          history: replay(history.slice(0, -1), calls),
          blocks: applicationBlocks(history),
        },
        {
          checkpoint,
          parts: answer.content.parts,
          totals: { inputTokens, outputTokens, toolCalls, cost },
          hasOutsideText: chat.hasOutsideText,
        },
      );
      const all = [
        ...writes,
        this.turns.resume(turn.identity),
        this.conversations.touch(turn.identity, 'running'),
      ];
      const isResumed = (await this.database.commit(guard, all)) !== undefined;
      // The guard may have met a kill switch that this node has not heard of.
      if (isResumed) this.engine.start(turn, resumption);
      else await this.agents.refresh();
      return isResumed;
    };
    return [{ agentId: chat.agentId, expire, resume }, results];
  }
}
