import { z } from 'zod';
import type { AgentFields, RunChange, ScheduleSettings } from './admin.js';

/** Unsaved changes to what decides an agent's tools. Whatever is left out is as it was saved. */
export interface RunToolsDraft extends Partial<
  Pick<AgentFields, 'toolSelectors' | 'mcpServerIds' | 'autonomy'>
> {
  run?: Pick<RunChange, 'accountability' | 'grants' | 'delegateFromInitiator'>;
}

/** A tool that the agent selects, and whether its runs get it. */
export type RunTool = z.infer<typeof runToolSchema>;
export const runToolSchema = z.object({
  id: z.string(),
  displayName: z.string().optional().describe("In the reader's language, if the tool has one."),
  offered: z.enum(['always', 'sometimes', 'never']),
  reason: z.enum([
    'granted',
    'service-account',
    'trigger-only',
    'responsible-person',
    'initiator',
    'only-reads',
    'no-rights',
    'account-not-found',
    'policy',
    'needs-request',
    'filtered',
  ]),
});

export type ScheduleTiming = Pick<ScheduleSettings, 'cron' | 'timeZone'>;

export interface SchedulesDraft {
  schedules: ScheduleTiming[];
}

/** The number of fields is wrong, or the field that is named, or no date fits them all. */
export type CronFault = z.infer<typeof cronFaultSchema>;
export const cronFaultSchema = z.enum([
  'field-count',
  'second',
  'minute',
  'hour',
  'day-of-month',
  'month',
  'day-of-week',
  'never',
]);

export type SchedulePreview = z.infer<typeof schedulePreviewSchema>;
export const schedulePreviewSchema = z.object({
  cron: z.string(),
  timeZone: z.string(),
  fault: cronFaultSchema.nullable(),
  nextTimes: z.array(z.string()).describe('The next three, or none if there is a fault.'),
  runsPerDay: z.number().describe('For each subject, on a day on which it fires.'),
});

export type SchedulesPreview = z.infer<typeof schedulesPreviewSchema>;
export const schedulesPreviewSchema = z.object({
  schedules: z.array(schedulePreviewSchema),
  codeRunsPerDay: z.number().describe("What the code's schedules add, from the same budget."),
});
