import { Injectable } from '@nestjs/common';
import { Lifecycle } from '../core/lifecycle.service.js';
import { logFailure } from '../core/log-failure.js';
import { CANCELLED, type Turn } from './turn.js';
import { TurnsRepository } from './turns.repository.js';

const WATCH_INTERVAL_MS = 500;

/** The turns that run in this process. */
@Injectable()
export class ActiveTurns {
  private readonly running = new Map<Turn, Promise<void>>();
  private watch?: NodeJS.Timeout;
  private isShuttingDown = false;

  constructor(
    private readonly turns: TurnsRepository,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('drain', () => this.stop());
    lifecycle.on('close', () => this.untilIdle());
  }

  /** `run` must not reject. */
  track(turn: Turn, run: () => Promise<void>): void {
    if (this.isShuttingDown) turn.stop(CANCELLED);
    this.running.set(
      turn,
      run().finally(() => this.running.delete(turn)),
    );
    this.watchForCancels();
  }

  /** The turn that runs here in this conversation, until it has sent its final event. */
  findIn(conversationId: string): Turn | undefined {
    return [...this.running.keys()].findLast(
      ({ identity }) => identity.conversationId === conversationId,
    );
  }

  cancel(turnId: string): void {
    for (const turn of this.running.keys()) if (turn.identity.id === turnId) turn.stop(CANCELLED);
  }

  async untilIdle(): Promise<void> {
    while (this.running.size > 0) await Promise.all(this.running.values());
  }

  private async stop(): Promise<void> {
    this.isShuttingDown = true;
    for (const turn of this.running.keys()) turn.stop(CANCELLED);
    await this.untilIdle();
    clearTimeout(this.watch);
  }

  /** A cancel that another node took is only in the database. One query covers all turns here. */
  private watchForCancels(): void {
    this.watch ??= setTimeout(() => {
      void this.stopCancelled().finally(() => {
        this.watch = undefined;
        if (this.running.size > 0) this.watchForCancels();
      });
    }, WATCH_INTERVAL_MS).unref();
  }

  private async stopCancelled(): Promise<void> {
    const settledBefore = performance.now() - WATCH_INTERVAL_MS / 2;
    const watched = [...this.running.keys()].filter(({ startedAt }) => startedAt < settledBefore);
    if (watched.length === 0) return;
    try {
      const stopped = new Set(
        await this.turns.findStopped(watched.map(({ identity }) => identity.id)),
      );
      for (const turn of watched) if (stopped.has(turn.identity.id)) turn.stop(CANCELLED);
    } catch (error) {
      logFailure('Looking for cancelled turns', error);
    }
  }
}
