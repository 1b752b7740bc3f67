import { Injectable } from '@nestjs/common';
import { createPostgresBackend, type PostgresPoolConfig, Queue, Worker } from 'bullmq';
import { Lifecycle } from '../lifecycle.service.js';
import { logFailure } from '../log-failure.js';
import { Settings } from '../options/settings.service.js';
import { poolConfig } from '../storage/data-source.js';
import { Database } from '../storage/database.service.js';
import { queueSchemaOf } from '../storage/migrator.js';
import { withoutContent } from '../storage/storage-error.js';

const QUEUE = 'nest-assistant-maintenance';

/**
 * Finds whatever a crash or a missed signal left undone. One node sweeps per interval. A task is
 * made of guarded transitions, so it does no harm when two sweeps overlap.
 */
@Injectable()
export class Maintenance {
  private readonly tasks = new Map<string, () => Promise<void>>();
  private readonly busy = new Set<string>();
  private parts: { close(): Promise<void> }[] = [];

  constructor(
    private readonly database: Database,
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
    const pool = poolConfig({ ...storage, url: storage.directUrl ?? storage.url, poolSize: 2 });
    const connection = { ...pool, schema: queueSchemaOf(storage.schema) } as PostgresPoolConfig;
    // The backend is passed to each, because BullMQ's default is shared with the host's queues.
    const queue = new Queue(QUEUE, { connection }, createPostgresBackend);
    const workerOptions = { connection, concurrency: this.tasks.size + 1 };
    const worker = new Worker(
      QUEUE,
      () => this.sweepWhatIsIdle(),
      workerOptions,
      createPostgresBackend,
    );
    const onError = (error: unknown): void => {
      logFailure('The maintenance queue', withoutContent(error));
    };
    queue.on('error', onError);
    worker.on('error', onError);
    this.parts = [worker, queue];
    await worker.waitUntilReady();
    await queue.upsertJobScheduler(
      'sweep',
      { every: this.settings.limits.maintenanceIntervalMs },
      { opts: { removeOnComplete: true, removeOnFail: true } },
    );
  }

  private async stop(): Promise<void> {
    for (const part of this.parts.splice(0)) await part.close();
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
        this.busy.add(name);
        return this.run(name, task).finally(() => this.busy.delete(name));
      }),
    );
  }

  private run(name: string, task: () => Promise<void>): Promise<void> {
    return task().catch((error: unknown) => {
      logFailure(name, error);
    });
  }
}
