import type { JobSchedulerTemplateOptions } from 'bullmq';

export const QUEUE = 'nest-assistant-maintenance';
export const SCHEDULER = 'sweep';
export const JOB_TEMPLATE: { opts: JobSchedulerTemplateOptions } = {
  opts: { removeOnComplete: true, removeOnFail: true },
};

export interface Recurring {
  everyMs: number;
  concurrency: number;
  /** Must not reject. */
  run: () => Promise<void>;
}

/** Has one of the nodes run something at each interval. */
export interface Schedule {
  start(): Promise<void>;
  /** What is running may go on afterwards. */
  stop(): Promise<void>;
}
