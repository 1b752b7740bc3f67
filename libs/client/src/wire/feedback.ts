import { z } from 'zod';
import type { PeriodQuery } from './admin.js';
import { approvalStatusSchema, presentationSchema } from './approval.js';
import type { Rating } from './ratings.js';
import { turnUsageSchema } from './usage.js';

export type FeedbackCategory = z.infer<typeof feedbackCategorySchema>;
export const feedbackCategorySchema = z.enum([
  'incorrect',
  'wrong-value',
  'not-needed',
  'not-now',
  'already-done',
  'not-allowed',
  'other',
]);

export interface FeedbackRequest {
  category: FeedbackCategory;
  /** At most 1,000 characters. */
  text?: string;
}

/** One person's word on one proposal. */
export type Feedback = z.infer<typeof feedbackSchema>;
export const feedbackSchema = z.object({
  id: z.string().describe('Another each time that it is replaced.'),
  approvalId: z.string(),
  actorId: z.string(),
  actorName: z.string(),
  category: feedbackCategorySchema,
  text: z.string().nullable(),
  at: z.string(),
  tenantId: z.string().nullable(),
  scopeKey: z.string().describe('`global`, `tenant:<id>` or `division:<id>`.'),
  agentId: z.string(),
  agentVersion: z.number(),
  toolId: z.string(),
  subjectType: z.string().nullable(),
  subjectId: z.string().nullable(),
});

/**
 * A rating of an answer, as a sink gets it. It is also a `Feedback`, whose `approvalId` is the id of
 * the message, whose `toolId` is `assistant.answer`, and whose `category` is `other`.
 */
export interface RatingFeedback extends Feedback {
  conversationId: string;
  messageId: string;
  /** `null` when the person has taken their rating back. */
  value: Rating['value'] | null;
}

export type FeedbackItem = z.infer<typeof feedbackItemSchema>;
export const feedbackItemSchema = z.object({
  ...feedbackSchema.shape,
  category: feedbackCategorySchema
    .nullable()
    .describe('`null` when the person gave only the `reason`.'),
  displayName: z.string().describe("Its tool's name, in the reader's language."),
  status: approvalStatusSchema,
  reason: z.string().nullable().describe('What its decider said when rejecting it.'),
  reasonBy: z.string().nullable().describe('The id of whoever gave the `reason`.'),
  presentation: presentationSchema
    .nullable()
    .describe('`null` for a confidential or restricted tool.'),
  proposedAt: z.string(),
});

export type FeedbackExportLine = z.infer<typeof feedbackExportLineSchema>;
export const feedbackExportLineSchema = z.object({
  ...feedbackItemSchema.shape,
  arguments: z
    .record(z.string(), z.unknown())
    .nullable()
    .describe('`null` for a confidential or restricted tool.'),
});

export interface FeedbackQuery extends PeriodQuery {
  scopeKey?: string;
  toolId?: string;
  category?: FeedbackCategory;
  agentVersion?: number;
}

export type FeedbackSummary = z.infer<typeof feedbackSummarySchema>;
export const feedbackSummarySchema = z.object({
  from: z.string(),
  to: z.string(),
  items: z.array(
    z.object({
      toolId: z.string(),
      displayName: z.string(),
      agentVersion: z.number(),
      approved: z.number(),
      rejected: z.number(),
      expired: z.number(),
      withdrawn: z.number(),
      edited: z.number(),
      rejectionRate: z.number().nullable(),
      categories: z.partialRecord(feedbackCategorySchema, z.number()),
      people: z.number().describe('The different people who gave feedback.'),
    }),
  ),
  ratings: z
    .array(
      z.object({
        agentVersion: z.number().describe('The one that gave the answers.'),
        up: z.number(),
        down: z.number(),
        people: z.number().describe('The different people who rated.'),
      }),
    )
    .describe('Of answers, by when they were rated. None with a `toolId`.'),
});

/** What is left out is as the agent has it now. */
export interface ReplayRequest extends PeriodQuery {
  instructions?: string;
  chatProfile?: string;
  /** The newest 50 decided proposals unless given, and at most 500. */
  limit?: number;
}

export type ReplayOutcome = z.infer<typeof replayOutcomeSchema>;
export const replayOutcomeSchema = z.enum([
  'repeated',
  'avoided',
  'kept',
  'changed',
  'lost',
  'inconclusive',
]);

export type ReplayCase = z.infer<typeof replayCaseSchema>;
export const replayCaseSchema = z.object({
  approvalId: z.string(),
  toolId: z.string(),
  decision: z.enum(['approved', 'rejected']),
  outcome: replayOutcomeSchema.nullable().describe('`null` until it has been replayed.'),
  reasonCode: z.string().nullable().describe('Why it is inconclusive.'),
  argumentsPreview: z
    .string()
    .nullable()
    .describe('Of the proposal, once the replay has completed.'),
  changedArguments: z
    .array(z.string())
    .nullable()
    .describe(
      'If the draft called the same tool otherwise: the names of the arguments that it gave other values.',
    ),
});

export type ReplaySummary = z.infer<typeof replaySummarySchema>;
export const replaySummarySchema = z.object({
  id: z.string(),
  status: z.enum(['queued', 'running', 'completed']),
  done: z.number(),
  total: z.number(),
  usage: z.object({ ...turnUsageSchema.shape, cost: z.number() }),
  counts: z.record(replayOutcomeSchema, z.number()),
  chatProfile: z.string(),
  instructionsHash: z.string(),
  createdAt: z.string(),
});

export type Replay = z.infer<typeof replaySchema>;
export const replaySchema = z.object({
  ...replaySummarySchema.shape,
  cases: z.array(replayCaseSchema),
});

export interface BulkFeedbackRequest extends FeedbackRequest {
  approvalIds: readonly string[];
}

export interface FeedbackExportQuery extends FeedbackQuery {
  limit?: number;
}
