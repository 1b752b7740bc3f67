import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/index.js';
import { AssistantError, DomainEvents, Lifecycle, Settings, sparseLog } from '../platform/index.js';
import type { TurnEnd } from './store/tables.js';
import { TURN_LEASE_MS, TurnsRepository } from './store/turns.repository.js';
import { AGENT_STOPPED, CANCELLED, type Turn } from './turn.js';

/** A lease outlasts one renewal that is missed. */
const WATCH_INTERVAL_MS = TURN_LEASE_MS / 3;
/** After a failure, so that a lease which has lapsed in an outage is renewed before anyone closes its turn. */
const RENEW_AGAIN_MS = 500;

const SHUT_DOWN: TurnEnd = { status: 'cancelled', errorCode: 'assistant-shutting-down' };

/** The turns that run in this process. */
@Injectable()
export class ActiveTurns {
  private readonly running = new Map<Turn, Promise<void>>();
  private readonly unstored = new Set<Turn>();
  private readonly logFailure = sparseLog('Renewing the leases of turns');
  private watch?: NodeJS.Timeout;
  private isGraceOver = false;

  constructor(
    private readonly turns: TurnsRepository,
    private readonly agents: Agents,
    private readonly settings: Settings,
    private readonly lifecycle: Lifecycle,
    events: DomainEvents,
  ) {
    lifecycle.on('drain', () => this.drain());
    lifecycle.on('close', () => this.untilIdle());
    events.on('cancelRequested', ({ turnId }) => this.cancel(turnId));
    events.on('agentStopped', ({ agentId }) => {
      for (const turn of [...this.running.keys(), ...this.unstored])
        if (turn.identity.agentId === agentId) turn.stop(AGENT_STOPPED);
    });
  }

  expectOpenForWork(): void {
    if (this.lifecycle.closing.aborted) throw new AssistantError('assistant-shutting-down');
  }

  /** `run` must not reject. It starts once the turn can be found here. */
  track(turn: Turn, run: () => Promise<void>): Promise<void> {
    if (this.isGraceOver) turn.stop(SHUT_DOWN);
    this.obeyKillSwitch(turn);
    const running = Promise.resolve()
      .then(run)
      .finally(() => this.running.delete(turn));
    this.running.set(turn, running);
    this.keepWatch();
    return running;
  }

  /** For a turn without a row, which only its agent's kill switch can stop from outside. */
  trackUnstored<T>(turn: Turn, run: () => Promise<T>): Promise<T> {
    this.unstored.add(turn);
    this.obeyKillSwitch(turn);
    return run().finally(() => this.unstored.delete(turn));
  }

  /** The turn that runs here in this conversation, until it has sent its final event. */
  findIn(conversationId: string): Turn | undefined {
    return [...this.running.keys()].findLast(
      ({ identity }) => identity.conversationId === conversationId,
    );
  }

  /** A turn that was stopped still has to store its answer, and to finish a change that it has begun. */
  async untilStopped(conversationId: string): Promise<void> {
    const turn = this.findIn(conversationId);
    if (turn?.signal.aborted) await this.running.get(turn);
  }

  runsHere(turnId: string): boolean {
    return [...this.running.keys()].some(({ identity }) => identity.id === turnId);
  }

  cancel(turnId: string): void {
    for (const turn of this.running.keys()) if (turn.identity.id === turnId) turn.stop(CANCELLED);
  }

  async untilIdle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running.values());
  }

  /** The kill switch may have been used while the turn was being started, before it was listed here. */
  private obeyKillSwitch(turn: Turn): void {
    if (this.agents.isStopped(turn.identity.agentId)) turn.stop(AGENT_STOPPED);
  }

  private async drain(): Promise<void> {
    const grace = setTimeout(() => {
      this.isGraceOver = true;
      for (const turn of this.running.keys()) turn.stop(SHUT_DOWN);
    }, this.settings.limits.shutdownGraceMs);
    await this.untilIdle();
    clearTimeout(grace);
    clearTimeout(this.watch);
    this.isGraceOver = true;
  }

  /**
   * One statement for all turns here shows that this node is alive, and finds a cancel whose signal from
   * another node was lost. A short turn is over before it is due.
   */
  private keepWatch(waitMs = WATCH_INTERVAL_MS): void {
    this.watch ??= setTimeout(() => {
      void this.checkIn().then((hasReached) => {
        this.watch = undefined;
        if (this.running.size > 0) this.keepWatch(hasReached ? WATCH_INTERVAL_MS : RENEW_AGAIN_MS);
      });
    }, waitMs).unref();
  }

  private async checkIn(): Promise<boolean> {
    const settledBefore = performance.now() - WATCH_INTERVAL_MS / 2;
    const watched = [...this.running.keys()].filter(({ startedAt }) => startedAt < settledBefore);
    if (watched.length === 0) return true;
    try {
      const stopped = new Set(
        await this.turns.renewAndFindStopped(watched.map(({ identity }) => identity.id)),
      );
      for (const turn of watched) if (stopped.has(turn.identity.id)) turn.stop(CANCELLED);
      return true;
    } catch (error) {
      this.logFailure(error);
      return false;
    }
  }
}
