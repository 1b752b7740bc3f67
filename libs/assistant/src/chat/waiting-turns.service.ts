import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { PreferencesRepository } from '../agents/preferences/preferences.repository.js';
import type { Change } from '../approvals/proposal-ledger.service.js';
import { found } from '../conversations/conversation.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import type { Caller } from '../core/actor.js';
import { Settings } from '../core/options/settings.service.js';
import { Database, type Results } from '../core/storage/database.service.js';
import type { Read, Write } from '../core/storage/sql.js';
import type { TurnEvent, TurnStatus } from '../core/wire.js';
import { RunsRepository } from '../runs/runs.repository.js';
import { ConversationAccess, type Seat } from '../threads/conversation-access.service.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { ActiveTurns } from '../turns/active-turns.service.js';
import { SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { completion } from '../turns/turn-feed.service.js';
import type { TurnListener } from '../turns/turn.js';
import { type OpenTurn, TurnsRepository } from '../turns/turns.repository.js';
import type { PersonTurn } from './person-drivers.service.js';

/** A conversation as it was when someone came to end the wait of its turn. */
export interface Waiting extends Pick<
  PersonTurn,
  'conversation' | 'preferences' | 'history' | 'calls'
> {
  visitor: Caller;
  seat: Seat | undefined;
  open: OpenTurn | undefined;
}

/** What a decision and an answer have in common: they take up a paused turn, on any node. */
@Injectable()
export class WaitingTurns {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly runs: RunsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly preferences: PreferencesRepository,
    private readonly agents: Agents,
    private readonly access: ConversationAccess,
    private readonly active: ActiveTurns,
    private readonly closer: TurnCloser,
    private readonly settings: Settings,
  ) {}

  /** Reads `awaited`, the proposal or question, on the same snapshot as the turn. */
  async read<Awaited extends Record<string, Read<unknown>>>(
    visitor: Caller,
    conversationId: string,
    awaited: Awaited,
  ): Promise<[Waiting, Results<Awaited>]> {
    this.active.expectOpenForWork();
    const size = this.settings.limits.maxHistoryMessages + 1;
    const window = this.messages.windowUpTo(
      conversationId,
      size,
      this.turns.openAnswerIn(conversationId),
      this.runs.isHistoryFor(this.turns.openActorIn(conversationId)),
    );
    const own = {
      conversation: this.conversations.readReachable(conversationId, visitor.actor),
      open: this.turns.readOpen(conversationId),
      preferences: this.preferences.read(visitor.actor),
      history: window.history,
      calls: this.calls.readForHistory(window.turnIds, SUMMARY_ARGUMENT_CHARS),
    };
    const results = (await this.database.read({ ...awaited, ...own })) as Results<typeof own> &
      Results<Awaited>;
    const { open, preferences, history, calls }: Results<typeof own> = results;
    const conversation = found(results.conversation);
    const seat = await this.access.requireSeat(visitor.actor, conversation, 'reader');
    return [{ visitor, conversation, seat, open, preferences, history, calls }, results];
  }

  /** Closes the turn if it has waited too long. */
  async expire({ open }: Waiting): Promise<void> {
    if (open?.isOverdue && open.status !== 'running') await this.closer.closeOverdue(open);
  }

  /** For a change after which the turn still waits. */
  async keepWaiting(
    waiting: Waiting,
    change: Change,
    told: TurnEvent[],
    listener: TurnListener,
  ): Promise<boolean> {
    if (!waiting.open || !(await this.commit(change, []))) return false;
    tell(waiting.open, told, 'waiting-for-approval', this.relayed(waiting, listener));
    return true;
  }

  /** False if the guard no longer holds. */
  async commit({ guard, writes }: Change, more: Write[]): Promise<boolean> {
    if (await this.database.commit(guard, [...writes, ...more])) return true;
    // The guard may have met a kill switch that this node has not heard of.
    await this.agents.refresh();
    return false;
  }

  /** For the visitor, who may see less than the turn tells. */
  relayed({ visitor, conversation }: Waiting, listener: TurnListener): TurnListener {
    return { ...listener, emit: this.access.relayTo(visitor.actor, conversation, listener.emit) };
  }
}

/** The whole stream of a request after which the turn does not go on here. */
export function tell(
  turn: OpenTurn,
  told: TurnEvent[],
  status: TurnStatus,
  listener: TurnListener,
): void {
  const { id: turnId, userMessageId, assistantMessageId } = turn;
  listener.emit({ type: 'turn.started', data: { turnId, userMessageId, assistantMessageId } });
  for (const event of told) listener.emit(event);
  listener.emit(completion(turnId, turn, { status, errorCode: null }));
}
