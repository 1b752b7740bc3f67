import { Injectable } from '@nestjs/common';
import { Lifecycle } from '../lifecycle.service.js';
import { logFailure } from '../log-failure.js';
import { Settings } from '../options/settings.service.js';
import { RedisConnections } from '../redis/redis-connections.service.js';
import { Database } from '../storage/database.service.js';
import { scheduleOnPostgres } from './postgres-schedule.js';
import { scheduleOnRedis } from './redis-schedule.js';
import type { Recurring, Schedule } from './schedule.js';

/**
 * Finds whatever a crash or a missed signal left undone. One node sweeps per interval. A task is
 * made of guarded transitions, so it does no harm when two sweeps overlap.
 */
@Injectable()
export class Maintenance {
  private readonly tasks = new Map<string, () => Promise<void>>();
  private readonly busy = new Map<string, Promise<void>>();
  private schedule?: Schedule;

  constructor(
    private readonly database: Database,
    private readonly redis: RedisConnections,
    private readonly settings: Settings,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('start', () => this.start());
    lifecycle.on('drain', () => this.stop());
  }

  register(name: string, task: () => Promise<void>): void {
    this.tasks.set(name, task);
  }

  private async start(): Promise<void> {
    const { storage } = this.database;
    if (storage === undefined) return;
    const { shared } = this.redis;
    const sweeps: Recurring = {
      everyMs: this.settings.limits.maintenanceIntervalMs,
      concurrency: this.tasks.size + 1,
      run: () => this.sweepWhatIsIdle(),
    };
    this.schedule = shared
      ? scheduleOnRedis(shared.client, shared.namespace, sweeps)
      : scheduleOnPostgres(storage, sweeps);
    await this.schedule.start();
  }

  private async stop(): Promise<void> {
    await this.schedule?.stop();
    await Promise.all(this.busy.values());
  }

  /** Runs every task to its end, also one that is already under way. */
  async sweep(): Promise<void> {
    await Promise.all([...this.tasks].map(([name, task]) => this.run(name, task)));
  }

  /** A task that waits for a slow tool or sink takes one of the worker's slots, and never more. */
  private async sweepWhatIsIdle(): Promise<void> {
    const idle = [...this.tasks].filter(([name]) => !this.busy.has(name));
    await Promise.all(
      idle.map(([name, task]) => {
        const running = this.run(name, task).finally(() => this.busy.delete(name));
        this.busy.set(name, running);
        return running;
      }),
    );
  }

  private run(name: string, task: () => Promise<void>): Promise<void> {
    return task().catch((error: unknown) => {
      logFailure(name, error);
    });
  }
}
