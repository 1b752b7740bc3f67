import { z } from 'zod';
import { approvalSchema } from './approval.js';
import {
  turnStatusSchema,
  toolCallPartSchema,
  questionSchema,
  messageSchema,
} from './conversation.js';
import { errorBodySchema } from './errors.js';
import { sourcePartSchema } from './knowledge.js';
import { actionRequestSchema } from './page-actions.js';
import { turnUsageSchema } from './usage.js';

/** The data of each event of a turn's stream, by the event's name. */
export type TurnEventData = z.infer<typeof turnEventDataSchema>;
export const turnEventDataSchema = z.object({
  'turn.started': z
    .object({
      turnId: z.string(),
      userMessageId: z.string(),
      assistantMessageId: z.string(),
      replaced: z
        .object({ messageIds: z.array(z.string()), kept: z.array(messageSchema) })
        .optional()
        .describe(
          'After a retry or an edit: the messages that leave the transcript, and what stays of those that made changes.',
        ),
    })
    .describe(
      'Opens the stream of a message, decision or answer. After a pause it repeats the ids, and the same message goes on.',
    ),
  'turn.snapshot': z
    .object({ turnId: z.string(), message: messageSchema })
    .describe(
      'Opens a stream that joins a turn, with the assistant message so far. A later one replaces it.',
    ),
  'message.delta': z.object({ messageId: z.string(), text: z.string() }),
  'message.thinking': z
    .object({ messageId: z.string() })
    .describe(
      'The model has begun to reason, which lasts until the next event. The reasoning itself is never sent.',
    ),
  'tool.started': toolCallPartSchema.pick({
    invocationId: true,
    toolId: true,
    toolVersion: true,
    displayName: true,
    argumentsPreview: true,
    grantSource: true,
  }),
  'tool.completed': toolCallPartSchema.pick({
    invocationId: true,
    status: true,
    resultCode: true,
    resultPreview: true,
    display: true,
  }),
  'approval.required': approvalSchema.describe(
    'Comes instead of `tool.completed` when the call has to wait. After a deferred one the turn goes on.',
  ),
  'approval.updated': approvalSchema.describe(
    "An approval has a new status, or an edit has made a new one. One that is `approved` puts its call back to `running`, with the approval's `argumentsPreview`.",
  ),
  'question.asked': questionSchema,
  'question.answered': z.object({ questionId: z.string(), choice: z.string() }),
  'action.requested': actionRequestSchema.describe(
    "Follows the `tool.started` of a page's action. The turn then waits for the page.",
  ),
  'source.cited': sourcePartSchema
    .omit({ type: true })
    .describe('Follows the text that first cites a passage as `[number]`.'),
  'turn.completed': z.object({
    turnId: z.string(),
    status: turnStatusSchema,
    usage: turnUsageSchema,
    errorCode: z.string().nullable(),
  }),
  error: errorBodySchema.describe("Ends the stream when the turn's end could not be recorded."),
});

/** Later releases add events: ignore those that you do not know. */
export type TurnEvent = {
  [Type in keyof TurnEventData]: { type: Type; data: TurnEventData[Type] };
}[keyof TurnEventData];
export const turnEventSchema = z.union(
  Object.entries(turnEventDataSchema.shape).map(([type, data]) =>
    z.object({ type: z.literal(type), data }),
  ),
);
