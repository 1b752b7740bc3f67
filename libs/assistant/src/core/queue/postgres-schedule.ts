import { createPostgresBackend, type PostgresPoolConfig, Queue, Worker } from 'bullmq';
import type { StorageSettings } from '../options/option-schemas.js';
import { poolConfig } from '../storage/data-source.js';
import { queueSchemaOf } from '../storage/migrator.js';
import { JOB_TEMPLATE, QUEUE, type Recurring, type Schedule, SCHEDULER } from './schedule.js';
import { sparseLog } from './sparse-log.js';

export function scheduleOnPostgres(storage: StorageSettings, work: Recurring): Schedule {
  const pool = poolConfig({ ...storage, url: storage.directUrl ?? storage.url, poolSize: 2 });
  const connection = { ...pool, schema: queueSchemaOf(storage.schema) } as PostgresPoolConfig;
  // The backend is passed to each, because BullMQ's default is shared with the host's queues.
  const queue = new Queue(QUEUE, { connection }, createPostgresBackend);
  const workerOptions = { connection, concurrency: work.concurrency };
  const worker = new Worker(QUEUE, work.run, workerOptions, createPostgresBackend);
  const log = sparseLog('The maintenance queue');
  queue.on('error', log);
  worker.on('error', log);

  return {
    async start() {
      await worker.waitUntilReady();
      await queue.upsertJobScheduler(SCHEDULER, { every: work.everyMs }, JOB_TEMPLATE);
    },
    async stop() {
      await worker.close();
      await queue.close();
    },
  };
}
