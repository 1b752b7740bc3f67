import { z } from 'zod';
import { changesShape } from './changes.js';
import { consultationRouteSchema, approvalConsultationSchema } from './consultations.js';
import type { PageQuery } from './page.js';
import { historyEntrySchema, storyShape } from './story.js';

export type ApprovalStatus = z.infer<typeof approvalStatusSchema>;
export const approvalStatusSchema = z.enum([
  'pending',
  'approved',
  'rejected',
  'expired',
  'withdrawn',
  'superseded',
  'stale',
  'executing',
  'awaiting-application',
  'executed',
  'execution-failed',
  'execution-unknown',
  'resolved',
]);

/** A proposal explained for people. What they approve is the hash, never this card. */
export type Presentation = z.infer<typeof presentationSchema>;
export const presentationSchema = z.object({
  toolDisplayName: z.string(),
  summary: z.string(),
  fields: z.array(z.object({ label: z.string(), value: z.string() })),
  isPartial: z
    .literal(true)
    .optional()
    .describe('The presenter gave more than a card holds. The last field says what is missing.'),
});

export type PlanStep = z.infer<typeof planStepSchema>;
export const planStepSchema = z.object({
  invocationId: z.string(),
  toolId: z.string(),
  displayName: z.string(),
  arguments: z.record(z.string(), z.unknown()).nullable(),
  presentation: presentationSchema.nullable(),
  ...changesShape,
});

export type Approval = z.infer<typeof approvalSchema>;
export const approvalSchema = z.object({
  approvalId: z.string(),
  invocationId: z.string().describe('The tool call that it is about. Of a plan, the first.'),
  proposalHash: z.string(),
  toolId: z.string().describe('`assistant.plan` for a plan.'),
  status: approvalStatusSchema,
  mode: z.enum(['inline', 'deferred']),
  arguments: z
    .record(z.string(), z.unknown())
    .nullable()
    .describe('`null` for a confidential or restricted tool.'),
  argumentsPreview: z.string(),
  expiresAt: z.string(),
  presentation: presentationSchema.nullable(),
  ...changesShape,
  steps: z.array(planStepSchema).optional().describe('Of a plan. They run in order, all or none.'),
  isUndoable: z.boolean().describe('Once it is executed, an undo can be asked for.'),
  undoOf: z.string().optional().describe('The id of the proposal that this one undoes.'),
  consultation: approvalConsultationSchema.optional(),
});

export interface DecisionRequest {
  /** `leave` hands what a consulted agent proposed to the subject's approvers. */
  decision: 'approve' | 'reject' | 'leave';
  expectedProposalHash: string;
  /** Why it is rejected, in at most 1,000 characters. The model is told. */
  reason?: string;
  /** With `approve`: all the arguments to run instead of the proposed ones. */
  arguments?: Record<string, unknown>;
  /** With `approve` on a plan: the invocation ids of the steps to leave out. */
  skip?: string[];
  /** What becomes of the resumed turn when the client goes away. The default is `cancel`. */
  onDisconnect?: 'cancel' | 'continue';
}

export type ProposalDecision = z.infer<typeof proposalDecisionSchema>;
export const proposalDecisionSchema = z.object({
  actorId: z.string(),
  decision: z.enum(['approve', 'reject']),
  at: z.string(),
});

/** An approval with its circumstances, as one reader may see it. */
export type Proposal = z.infer<typeof proposalSchema>;
export const proposalSchema = z.object({
  ...approvalSchema.shape,
  ...storyShape,
  displayName: z.string().describe("Its tool's name, in the reader's language."),
  conversationId: z
    .string()
    .nullable()
    .describe("`null` for an approver of what was proposed in someone else's chat."),
  agentId: z.string(),
  subjectType: z.string().nullable(),
  subjectId: z.string().nullable(),
  subjectDisplayName: z.string().nullable(),
  runId: z.string().nullable(),
  consultationId: z.string().nullable(),
  consultationRoute: consultationRouteSchema.nullable(),
  policyId: z.string(),
  approvalsNeeded: z.number().describe("The policy's quorum, whatever has been approved so far."),
  decisions: z.array(z.object({ ...proposalDecisionSchema.shape, actorName: z.string() })),
  canDecide: z.boolean(),
  canReject: z
    .boolean()
    .describe('Also true while its agent does not work, when it cannot be approved.'),
  canUndo: z.boolean().describe('It is executed and not undone, and the reader may ask for that.'),
  undoId: z.string().nullable().describe('The proposal that undoes it, if one is open or done.'),
  isStale: z
    .boolean()
    .describe(
      'It is pending, but its subject or its tool has changed, so approving it would not carry it out.',
    ),
  reasonCode: z
    .string()
    .nullable()
    .describe('Why the reader cannot decide it, while it is pending.'),
  resultCode: z.string().nullable().describe('Of its call, once that has ended without success.'),
  createdAt: z.string(),
});

/** How a form shows one argument. */
export type InputField = z.infer<typeof inputFieldSchema>;
export const inputFieldSchema = z.object({
  name: z
    .string()
    .describe(
      'Its key in the arguments. One inside another, or in the items of a list, is `outer.inner`.',
    ),
  label: z.string().describe("In the reader's language, and the card's where that shows it."),
  choices: z
    .array(z.object({ value: z.union([z.string(), z.number(), z.boolean()]), label: z.string() }))
    .optional()
    .describe('The values that it, or each of its items, can have.'),
  fixed: z
    .string()
    .optional()
    .describe(
      "It holds the subject's id, which an edit cannot change. This is the subject's name.",
    ),
});

export type ProposalInput = z.infer<typeof proposalInputSchema>;
export const proposalInputSchema = z.object({
  schema: z
    .record(z.string(), z.unknown())
    .nullable()
    .describe(
      "The JSON Schema of the tool's input. `null` if the reader cannot edit the proposal.",
    ),
  fields: z
    .array(inputFieldSchema)
    .optional()
    .describe("One for each of the schema's properties. Absent without a schema."),
  afterEdit: z
    .enum(['approved', 'others-decide', 'nobody-else'])
    .optional()
    .describe(
      "What an edit by this reader comes to under the proposal's present policy: it is approved, others have to approve it, or they would have to and there are too few of them. Absent without a schema.",
    ),
});

export interface InboxQuery extends PageQuery {
  subjectType?: string;
  subjectId?: string;
  agentId?: string;
  /**
   * `execution-unknown` lists what the caller may resolve, instead of what they may decide. `decided`
   * lists what they decided, asked for or could have decided, the latest first.
   */
  status?: 'pending' | 'execution-unknown' | 'decided';
}

export interface BulkDecision {
  decision: 'approve' | 'reject';
  reason?: string;
}

export interface BulkDecisionRequest extends BulkDecision {
  /** At most 50. */
  items: { approvalId: string; expectedProposalHash: string }[];
}

export type BulkOutcome = z.infer<typeof bulkOutcomeSchema>;
export const bulkOutcomeSchema = z.object({
  approvalId: z.string(),
  ok: z.boolean(),
  code: z.string().nullable().describe('The refusal, or `null`.'),
  decided: historyEntrySchema
    .optional()
    .describe(
      'If it was refused as no longer pending: the entry of its history that ended its wait.',
    ),
});

export interface ResolveRequest {
  action: 're-execute' | 'mark-resolved';
  reason?: string;
}
