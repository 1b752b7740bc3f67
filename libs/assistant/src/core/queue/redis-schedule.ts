import { createRedisBackend, Queue, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { JOB_TEMPLATE, QUEUE, type Recurring, type Schedule, SCHEDULER } from './schedule.js';
import { sparseLog } from './sparse-log.js';

/** Redis may be away, or come back empty. The work gets done in both cases. */
export function scheduleOnRedis(connection: Redis, prefix: string, work: Recurring): Schedule {
  // The backend is passed to each, because BullMQ's default is shared with the host's queues.
  const queue = new Queue(QUEUE, { connection, prefix }, createRedisBackend);
  const workerOptions = { connection, prefix, concurrency: work.concurrency };
  const worker = new Worker(QUEUE, work.run, workerOptions, createRedisBackend);
  const log = sparseLog('The maintenance queue');
  const isAway = (): boolean => connection.status !== 'ready';
  const onError = (error: unknown): void => {
    if (!isAway()) log(error);
  };
  queue.on('error', onError);
  worker.on('error', onError);

  const schedule = (): Promise<unknown> =>
    queue.upsertJobScheduler(SCHEDULER, { every: work.everyMs }, JOB_TEMPLATE);
  const keepGoing = async (): Promise<void> => {
    if (isAway()) await work.run();
    else if (!(await queue.getJobScheduler(SCHEDULER))) await schedule();
  };
  const watchdog = setInterval(() => void keepGoing().catch(onError), work.everyMs).unref();

  return {
    async start() {
      await worker.waitUntilReady();
      await schedule();
    },
    async stop() {
      clearInterval(watchdog);
      // By force, since a polite close waits for an answer from Redis.
      await worker.close(true);
      await queue.close();
    },
  };
}
