import { z } from 'zod';

export interface RetentionOptions {
  /**
   * After how many days things are deleted. What has no age here is kept.
   *
   * @example
   * retention: { conversationDays: 365, auditDays: 2555, categoryDays: { 'health-data': 30 } }
   */
  retention?: {
    /** For chats and threads, counted from the last thing that happened in them. */
    conversationDays?: number | undefined;
    auditDays?: number | undefined;
    /** For tool calls, by their tool's `retentionCategory`. */
    categoryDays?: Record<string, number | undefined>;
  };
}

const MAX_DAYS = 36_500;
const NOT_DAYS = `must be a whole number of days, from 1 to ${MAX_DAYS}`;
const days = z.int(NOT_DAYS).min(1, NOT_DAYS).max(MAX_DAYS, NOT_DAYS).optional();

export const retentionSchema = z
  .strictObject({
    conversationDays: days,
    auditDays: days,
    categoryDays: z.record(z.string(), days).optional(),
  })
  .optional();
