import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Origin } from '../governance/index.js';
import {
  type Actor,
  Database,
  DomainEvents,
  LOST_RACE,
  type LostRace,
  Maintenance,
  retryOnLostRace,
} from '../platform/index.js';
import type { TurnErrorCode, TurnEvent } from '../wire.js';
import { ActiveTurns } from './active-turns.service.js';
import { type Closing, EndTurn } from './store/end-turn.transition.js';
import type { TurnEnd } from './store/tables.js';
import { type OpenTurn, TurnsRepository } from './store/turns.repository.js';
import { approvalEvent, callCompletion, completion, publishEvent } from './turn-events.js';
import { CANCELLED, failed } from './turn.js';

const BATCH_SIZE = 100;
/** Lets an owner that is alive record its own time-out, with the text so far. */
const OWNER_GRACE_MS = 1000;
/** Lets an owner renew a lease that lapsed only because the database was away. */
const LAST_CHANCE_MS = 1500;
/** A cancel is tried again only if the turn paused or resumed between the read and the write, which is rare. */
const MAX_CANCEL_ATTEMPTS = 5;

/** Ends turns from the outside: on request, or because their deadline has passed or their node is lost. */
@Injectable()
export class TurnCloser {
  constructor(
    private readonly database: Database,
    private readonly turns: TurnsRepository,
    private readonly endTurn: EndTurn,
    private readonly active: ActiveTurns,
    private readonly events: DomainEvents,
    maintenance: Maintenance,
  ) {
    maintenance.register('Closing overdue turns', () => this.closeAllOverdue());
  }

  /** Whichever turn is open or, with `turnId`, only that one. */
  async cancel(
    origin: Origin,
    conversationId: string,
    { turnId, reason = null }: { turnId?: string; reason?: TurnErrorCode | null } = {},
  ): Promise<void> {
    const attempt = async (): Promise<undefined | LostRace> => {
      const { turn } = await this.database.read({ turn: this.turns.readOpen(conversationId) });
      if (turn === undefined || turn.id !== (turnId ?? turn.id)) return undefined;
      const end: TurnEnd = { status: 'cancelled', errorCode: reason };
      return (await this.tryToCancel(origin, turn, end)) ? undefined : LOST_RACE;
    };
    await retryOnLostRace<undefined>(MAX_CANCEL_ATTEMPTS, attempt, () => undefined);
  }

  /** False, as from the methods below, if the turn has moved on since it was read. */
  async closeOverdue(turn: OpenTurn): Promise<boolean> {
    if (turn.status === 'running') return this.closeRunning(turn);
    const errorCode =
      turn.status === 'waiting-for-answer'
        ? 'assistant-question-expired'
        : turn.status === 'waiting-for-page'
          ? 'assistant-page-unanswered'
          : 'assistant-approval-expired';
    return this.closeWaiting(turn, 'expired', { status: 'cancelled', errorCode });
  }

  /** For one that is queued, or whose owner is lost. */
  async closeUnowned(turn: OpenTurn, end: TurnEnd, closing: Closing = {}): Promise<boolean> {
    const { outcome } = await this.endTurn.closeUnowned(turn, end, closing);
    if (outcome !== 'closed') return false;
    // Only the lost owner knew the number of its last event, so this one goes out as 0.
    const sequence = turn.status === 'queued' ? (turn.checkpoint?.lastEvent ?? 0) + 1 : 0;
    publishEvent(this.events, turn, sequence, completion(turn.id, turn, end));
    return true;
  }

  /** Gives the proposal or question that the turn waits for this `status`. */
  async closeWaiting(
    turn: OpenTurn,
    status: 'expired' | 'withdrawn',
    end: TurnEnd,
    closing: Closing = {},
  ): Promise<boolean> {
    const closed = await this.endTurn.closeWaiting(turn, status, end, closing);
    if (closed.outcome !== 'closed') return false;

    const { awaited, action } = closed;
    let sequence = turn.checkpoint?.lastEvent ?? 0;
    const publish = (event: TurnEvent, toolId?: string): void =>
      publishEvent(this.events, turn, ++sequence, event, toolId);
    if (action) publish(callCompletion(action), action.toolId);
    if (awaited) {
      const consultation = turn.checkpoint?.consultation?.shown;
      publish(approvalEvent('approval.updated', awaited.proposal, consultation));
      for (const { invocationId: id, toolId } of awaited.proposal.steps ?? [awaited.proposal])
        publish(callCompletion({ ...awaited.call, id }), toolId);
    }
    publish(completion(turn.id, turn, end));
    return true;
  }

  /** Frees the slots that dead processes hold. True if there were any. */
  async closeOverdueOf(actor: Actor): Promise<boolean> {
    const overdue = await this.turns.findOverdueOf(actor);
    await this.closeEach(overdue);
    return overdue.some((turn) => turn.isDue || this.isLost(turn));
  }

  /** For a list of conversations, so that it shows none as busy with what cannot go on. True if it closed any. */
  async closeOver(open: Pick<OpenTurn, 'id' | 'isOver'>[]): Promise<boolean> {
    const ids = open.filter(({ isOver }) => isOver).map(({ id }) => id);
    return ids.length > 0 && (await this.closeEach(await this.turns.findOver(ids))) > 0;
  }

  /** Closes the turns of dead nodes and silent pages, and gives the time that may pass before there can be another. */
  async closeLost(): Promise<number> {
    const waitMs = await this.turns.untilFirstLapse();
    if (waitMs <= 0) await this.closeAllOverdue();
    return waitMs;
  }

  private async closeRunning(turn: OpenTurn): Promise<boolean> {
    const isLost = this.isLost(turn);
    if (!turn.isDue) {
      if (!isLost) return false;
      await sleep(LAST_CHANCE_MS);
    }
    if (turn.isCancelRequested) return this.closeUnowned(turn, CANCELLED);
    const errorCode = isLost ? 'assistant-server-lost' : 'assistant-turn-timeout';
    return this.closeUnowned(turn, failed(errorCode));
  }

  /** This node knows that it is alive, whatever has kept it from renewing a lease. */
  private isLost(turn: OpenTurn): boolean {
    return turn.isLost && !this.active.runsHere(turn.id);
  }

  /** Lost turns have their last chance together, and the others do not take a connection each. */
  private async closeEach(overdue: OpenTurn[]): Promise<number> {
    const lost = overdue.filter(({ isLost }) => isLost);
    const closed = await Promise.all(lost.map((turn) => this.closeOverdue(turn)));
    for (const turn of overdue) if (!turn.isLost) closed.push(await this.closeOverdue(turn));
    return closed.filter(Boolean).length;
  }

  private async tryToCancel(origin: Origin, turn: OpenTurn, end: TurnEnd): Promise<boolean> {
    if (turn.isOverdue && (turn.isDue || this.isLost(turn))) return this.closeOverdue(turn);
    if (turn.isDue || turn.status === 'queued') {
      if (!(await this.closeUnowned(turn, end, { origin }))) return false;
    } else if (turn.status !== 'running') {
      return this.closeWaiting(turn, 'withdrawn', end, { origin });
    } else if (!(await this.turns.requestCancel(turn, end.errorCode))) return false;
    this.events.publish('cancelRequested', { turnId: turn.id });
    return true;
  }

  private async closeAllOverdue(): Promise<void> {
    for (let closed = BATCH_SIZE; closed === BATCH_SIZE;) {
      closed = await this.closeEach(await this.turns.findOverdue(OWNER_GRACE_MS, BATCH_SIZE));
    }
  }
}
