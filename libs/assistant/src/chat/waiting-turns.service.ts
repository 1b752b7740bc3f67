import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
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
import { RunWorker } from '../runs/run-worker.service.js';
import { RunsRepository } from '../runs/runs.repository.js';
import { ConversationAccess, type Seat } from '../threads/conversation-access.service.js';
import { Mandates } from '../threads/mandates.service.js';

import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { ActiveTurns } from '../turns/active-turns.service.js';
import { SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import type { Resumption } from '../turns/resumptions.service.js';
import { RunLeases } from '../turns/run-leases.repository.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { TurnEngine } from '../turns/turn-engine.service.js';
import { completion } from '../turns/turn-feed.service.js';
import { totalsOf, Turn, type TurnListener } from '../turns/turn.js';
import { type OpenTurn, TurnsRepository } from '../turns/turns.repository.js';
import { PersonDrivers, type PersonTurn } from './person-drivers.service.js';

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
    private readonly leases: RunLeases,
    private readonly runs: RunsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly preferences: PreferencesRepository,
    private readonly agents: Agents,
    private readonly access: ConversationAccess,
    private readonly mandates: Mandates,
    private readonly drivers: PersonDrivers,
    private readonly engine: TurnEngine,
    private readonly worker: RunWorker,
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

  /** Commits `change` together with a person's turn's return to work. False if the guard no longer holds. */
  async resume(
    waiting: Waiting,
    agent: Agent,
    change: Change,
    resumption: Resumption,
    listener: TurnListener,
  ): Promise<boolean> {
    const { conversation, open, history, calls } = waiting;
    const answer = history.at(-1);
    if (!open?.checkpoint || !answer)
      throw new Error('Something is pending that no turn waits for.');
    const { checkpoint } = open;
    const person = await this.personOf(waiting, open, agent);
    const driver = this.drivers.of(
      {
        ...person,
        caller: { ...person.caller, locale: checkpoint.locale },
        conversation,
        agent,
        history: history.slice(0, -1),
        calls,
      },
      this.relayed(waiting, listener),
    );
    const turn = new Turn({ ...open, fence: open.fence + 1 }, driver, {
      checkpoint,
      parts: answer.content.parts,
      totals: totalsOf(open),
      hasOutsideText: conversation.hasOutsideText,
    });
    if (
      !(await this.commit(change, [
        this.turns.resume(turn.identity),
        this.conversations.touch(turn.identity, 'running'),
      ]))
    )
      return false;
    void this.engine.start(turn, resumption);
    return true;
  }

  /** The same for a run. If it cannot go on here and now, the listener hears `told`, and that it is queued. */
  async resumeRun(
    waiting: Waiting,
    run: OpenTurn,
    change: Change,
    told: TurnEvent[],
    listener: TurnListener,
  ): Promise<boolean> {
    if (
      !(await this.commit(change, [
        this.leases.requeue(run.id),
        this.conversations.touch(run, 'running'),
      ]))
    )
      return false;
    const { emit } = this.relayed(waiting, listener);
    if (!(await this.worker.continueFor(run.conversationId, { emit })))
      tell(run, told, 'queued', { emit });
    return true;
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

  private async commit({ guard, writes }: Change, more: Write[]): Promise<boolean> {
    if (await this.database.commit(guard, [...writes, ...more])) return true;
    // The guard may have met a kill switch that this node has not heard of.
    await this.agents.refresh();
    return false;
  }

  private relayed({ visitor, conversation }: Waiting, listener: TurnListener): TurnListener {
    return { ...listener, emit: this.access.relayTo(visitor.actor, conversation, listener.emit) };
  }

  /** A turn goes on with the rights of the person who began it, never with those of its approver. */
  private async personOf(
    { visitor, seat, preferences }: Waiting,
    { actorId, tenantId }: OpenTurn,
    agent: Agent,
  ): Promise<Pick<PersonTurn, 'caller' | 'hasNoRights' | 'preferences'>> {
    if (visitor.actor.id === actorId || !seat) return { caller: visitor, preferences };
    const known = await this.mandates.findInitiator(agent, actorId, tenantId, seat);
    const actor = known ?? {
      id: actorId,
      tenantId: tenantId || undefined,
      permissions: [],
      claims: {},
    };
    const own = await this.database.read({ preferences: this.preferences.read(actor) });
    return { caller: { ...visitor, actor }, hasNoRights: !known, ...own };
  }
}

function tell(turn: OpenTurn, told: TurnEvent[], status: TurnStatus, listener: TurnListener): void {
  const { id: turnId, userMessageId, assistantMessageId } = turn;
  listener.emit({ type: 'turn.started', data: { turnId, userMessageId, assistantMessageId } });
  for (const event of told) listener.emit(event);
  listener.emit(completion(turnId, turn, { status, errorCode: null }));
}
