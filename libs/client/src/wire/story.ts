// Who asked for a proposal, why, and what has become of it.
import { z } from 'zod';
import { openSet } from './open-set.js';

export type Person = z.infer<typeof personSchema>;
export const personSchema = z.object({
  id: z.string(),
  name: z.string().describe('The id, where no name is known or it has been erased.'),
});

export type CauseType =
  | 'message'
  | 'event'
  | 'webhook'
  | 'schedule'
  | 'application'
  | 'hand-off'
  | 'consultation'
  | 'mcp'
  | 'undo';

/** What set a proposal off. */
export type ProposalCause = z.infer<typeof proposalCauseSchema>;
export const proposalCauseSchema = z.object({
  type: openSet<CauseType>().describe('Later releases add types.'),
  name: z
    .string()
    .nullable()
    .describe('The id of the trigger that fired, or of the agent that handed over.'),
  text: z
    .string()
    .nullable()
    .describe('The start of the message. `null` if there is none, or the reader may not see it.'),
});

export type HistoryType =
  | 'proposed'
  | 'edited'
  | 'voted'
  | 'approved'
  | 'rejected'
  | 'escalated'
  | 'left'
  | 'expired'
  | 'withdrawn'
  | 'feedback'
  | 'executed'
  | 'failed'
  | 'stale'
  | 'unknown'
  | 'resolved'
  | 're-executed'
  | 'undone';

/** An argument that an edit changed. */
export type EditedField = z.infer<typeof editedFieldSchema>;
export const editedFieldSchema = z.object({
  label: z.string().describe("As the card has it, or else the argument's name."),
  before: z.string().nullable(),
  after: z.string().nullable(),
});

export type HistoryEntry = z.infer<typeof historyEntrySchema>;
export const historyEntrySchema = z.object({
  type: openSet<HistoryType>().describe(
    '`left` means left to the approvers. Later releases add types.',
  ),
  actorId: z.string().nullable().describe('`null` for what no person did, such as an expiry.'),
  actorName: z.string().nullable(),
  at: z.string(),
  reason: z
    .string()
    .nullable()
    .describe("A rejection's reason, a resolution's note, a feedback's text, or why it failed."),
  approvalId: z
    .string()
    .describe(
      'The revision that it is about. Of `edited` and `left` the new one, of `undone` the undo.',
    ),
  code: z.string().optional().describe("A failure's result code, or a feedback's category."),
  fields: z
    .array(editedFieldSchema)
    .optional()
    .describe('Of `edited`, where the reader may see the arguments.'),
  skipped: z
    .array(z.string())
    .optional()
    .describe('Of `edited`, for a plan: a line for each step that was left out.'),
});

export const storyShape = {
  initiators: z.array(personSchema).describe('Who asked for it, and who edited it.'),
  cause: proposalCauseSchema.nullable().describe('`null` once that is no longer known.'),
  agentReason: z
    .string()
    .nullable()
    .describe('What the agent said with its call, where the reader may see that.'),
  history: z.array(historyEntrySchema).describe('Oldest first, over all its revisions.'),
  editedBy: personSchema.nullable().describe("`null` if its arguments are the agent's own."),
  replacedBy: z
    .object({ approvalId: z.string(), how: z.enum(['edited', 'left']) })
    .nullable()
    .describe('Of one that is `superseded`: the next revision, and how that came about.'),
};
