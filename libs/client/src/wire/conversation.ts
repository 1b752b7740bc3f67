import { z } from 'zod';
import { approvalSchema } from './approval.js';
import { filePartSchema } from './files.js';
import { sourcePartSchema } from './knowledge.js';
import { actionRequestSchema, type SendingPage } from './page-actions.js';
import type { PageQuery } from './page.js';
import { ratingSchema } from './ratings.js';
import { threadDetailsSchema } from './threads.js';

export type ConversationStatus = z.infer<typeof conversationStatusSchema>;
export const conversationStatusSchema = z.enum([
  'idle',
  'running',
  'waiting-for-approval',
  'waiting-for-answer',
  'waiting-for-page',
]);

/** How a turn ended, or what it waits for. Only a run's is ever `queued`, for a worker to go on. */
export type TurnStatus = z.infer<typeof turnStatusSchema>;
export const turnStatusSchema = z.enum([
  'completed',
  'waiting-for-approval',
  'waiting-for-answer',
  'waiting-for-page',
  'queued',
  'cancelled',
  'failed',
]);

export type ToolCallStatus = z.infer<typeof toolCallStatusSchema>;
export const toolCallStatusSchema = z.enum([
  'running',
  'succeeded',
  'failed',
  'awaiting-approval',
  'rejected',
  'not-executed',
  'unknown',
]);

export type GrantSource = z.infer<typeof grantSourceSchema>;
export const grantSourceSchema = z.enum(['initiator', 'accountable', 'agent']);

export type TextPart = z.infer<typeof textPartSchema>;
export const textPartSchema = z.object({
  type: z.literal('text'),
  text: z.string(),
});

export type ToolCallPart = z.infer<typeof toolCallPartSchema>;
export const toolCallPartSchema = z.object({
  type: z.literal('tool-call'),
  invocationId: z.string(),
  toolId: z.string(),
  toolVersion: z.number(),
  displayName: z.string(),
  argumentsPreview: z.string().describe('At most 2,000 characters of JSON, or `[redacted]`.'),
  status: toolCallStatusSchema,
  resultPreview: z.string().nullable(),
  resultCode: z.string().nullable(),
  display: z
    .unknown()
    .optional()
    .describe(
      'Of a tool that declares `display`, once it has succeeded: that part of its result, whole.',
    ),
  grantSource: grantSourceSchema.optional().describe('In a thread: whose rights authorized it.'),
});

/** Follows the tool call that it is about. An edited call has several, oldest first. */
export type ApprovalPart = z.infer<typeof approvalPartSchema>;
export const approvalPartSchema = z.object({
  ...approvalSchema.shape,
  type: z.literal('approval'),
});

export type Question = z.infer<typeof questionSchema>;
export const questionSchema = z.object({
  questionId: z.string(),
  question: z.string(),
  choices: z.array(z.string()),
  expiresAt: z.string(),
});

/** It can be answered while its message's status is `waiting-for-answer` and it has no `choice`. */
export type QuestionPart = z.infer<typeof questionPartSchema>;
export const questionPartSchema = z.object({
  ...questionSchema.shape,
  type: z.literal('question'),
  choice: z.string().nullable(),
});

/** Later releases add part types: ignore those that you do not know. */
export type Part = z.infer<typeof partSchema>;
export const partSchema = z.union([
  textPartSchema,
  toolCallPartSchema,
  approvalPartSchema,
  questionPartSchema,
  filePartSchema,
  sourcePartSchema,
]);

export type Message = z.infer<typeof messageSchema>;
export const messageSchema = z.object({
  id: z.string(),
  sequence: z.number().describe('Its place in the conversation, from 1.'),
  role: z.enum(['user', 'assistant', 'application']),
  createdAt: z.string(),
  parts: z.array(partSchema),
  authorKind: z.enum(['person', 'trigger']).optional().describe('Of a user message.'),
  authorActorId: z.string().optional(),
  authorName: z
    .string()
    .optional()
    .describe('In a fetched thread: who wrote it, or who started a run without a message.'),
  isUnanswered: z
    .literal(true)
    .optional()
    .describe(
      'Of a user message in a fetched thread: its turn or run failed or was cancelled, and no retry has taken it up.',
    ),
  status: z
    .enum([...turnStatusSchema.options, 'running'])
    .optional()
    .describe("Of an assistant message: its turn's."),
  errorCode: z.string().optional(),
  rating: ratingSchema.optional().describe("Of an assistant message: the reader's own."),
  isReplaced: z
    .literal(true)
    .optional()
    .describe(
      'Of an assistant message that a retry or an edit replaced. All that is left of it are the changes that it made.',
    ),
  isThinking: z
    .boolean()
    .optional()
    .describe('While the model reasons. Only a snapshot and `applyTurnEvent` set it.'),
  title: z
    .string()
    .optional()
    .describe('Of an application message. `link` is a path or an http(s) URL.'),
  sender: z.string().optional(),
  link: z.string().optional(),
});

/** The message in which a search has found its words. */
export type SearchMatch = z.infer<typeof searchMatchSchema>;
export const searchMatchSchema = z.object({
  messageId: z.string(),
  sequence: z.number(),
  snippet: z.string().describe('The text around the first word that was found.'),
  highlights: z
    .array(z.object({ start: z.number(), end: z.number() }))
    .describe('Where the words are in `snippet`, in UTF-16 code units.'),
});

/** A conversation as a list shows it. */
export type ConversationSummary = z.infer<typeof conversationSummarySchema>;
export const conversationSummarySchema = z.object({
  id: z.string(),
  kind: z.enum(['chat', 'thread']),
  agentId: z.string(),
  agentVersion: z.number(),
  title: z.string().nullable().describe('`null` until the first message gives it one.'),
  createdAt: z.string(),
  updatedAt: z.string(),
  status: conversationStatusSchema,
  match: searchMatchSchema.optional().describe('In a search, unless only the title matches.'),
});

export type Conversation = z.infer<typeof conversationSchema>;
export const conversationSchema = z.object({
  ...conversationSummarySchema.omit({ match: true }).shape,
  messages: z.array(messageSchema).describe('At most 100, oldest first.'),
  hasOlderMessages: z.boolean(),
  pendingApproval: approvalSchema.nullable().describe('The inline one that its turn waits for.'),
  pendingAction: actionRequestSchema.optional().describe('While its turn waits for a page.'),
  thread: threadDetailsSchema.optional(),
});

export interface CreateConversationRequest {
  agentId: string;
  title?: string;
}

/** What the person is looking at. Excess is trimmed, and what is malformed is left out. */
export type ClientContext = z.infer<typeof clientContextSchema>;
export const clientContextSchema = z.object({
  route: z.string().optional(),
  timeZone: z.string().optional().describe("The person's own, such as `Europe/Paris`."),
  title: z.string().optional(),
  entities: z
    .array(z.object({ type: z.string(), id: z.string(), label: z.string().optional() }))
    .optional(),
  notes: z
    .array(z.object({ description: z.string(), value: z.string() }))
    .optional()
    .describe(
      'Longer text about the page: 16,000 characters in all. The model is told of what was cut.',
    ),
});

export interface SendMessageRequest {
  /** It may be empty if there are files. */
  text: string;
  /** Of the sender's uploads to this conversation, at most 10. */
  fileIds?: string[];
  /** Chosen by the client, so that sending the same message again is refused, not repeated. */
  clientMessageId: string;
  /** One of the sender's own messages. This one takes its place, and that of all that followed. */
  replacesMessageId?: string;
  clientContext?: ClientContext;
  page?: SendingPage;
  /** What becomes of the turn when the client goes away. The default is `cancel`. */
  onDisconnect?: 'cancel' | 'continue';
}

export interface RetryAnswerRequest extends Pick<
  SendMessageRequest,
  'clientContext' | 'page' | 'onDisconnect'
> {
  /** The answer that the person sees. If another has taken its place, the retry is refused. */
  expectedMessageId?: string;
}

export interface AnswerRequest {
  /** One of the question's choices. */
  choice: string;
  /** What becomes of the resumed turn when the client goes away. The default is `cancel`. */
  onDisconnect?: 'cancel' | 'continue';
}

export interface ConversationsQuery extends PageQuery {
  search?: string;
}

export interface MessagesQuery {
  before?: number;
}

export interface RenameConversationRequest {
  title: string;
}
