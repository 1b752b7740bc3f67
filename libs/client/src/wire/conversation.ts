import type { Approval } from './approval.js';
import type { ThreadDetails } from './threads.js';

export type ConversationStatus = 'idle' | 'running' | 'waiting-for-approval' | 'waiting-for-answer';

/** How a turn ended, or what it waits for. Only a run's is ever `queued`, for a worker to go on. */
export type TurnStatus =
  'completed' | 'waiting-for-approval' | 'waiting-for-answer' | 'queued' | 'cancelled' | 'failed';

export type ToolCallStatus =
  | 'running'
  | 'succeeded'
  | 'failed'
  | 'awaiting-approval'
  | 'rejected'
  | 'not-executed'
  | 'unknown';

export type GrantSource = 'initiator' | 'accountable' | 'agent';

export interface TextPart {
  type: 'text';
  text: string;
}

export interface ToolCallPart {
  type: 'tool-call';
  invocationId: string;
  toolId: string;
  toolVersion: number;
  displayName: string;
  /** At most 2,000 characters of JSON, or `[redacted]`. */
  argumentsPreview: string;
  status: ToolCallStatus;
  resultPreview: string | null;
  resultCode: string | null;
  /** In a thread: whose rights authorized it. */
  grantSource?: GrantSource;
}

/** Follows the tool call that it is about. An edited call has several, oldest first. */
export interface ApprovalPart extends Approval {
  type: 'approval';
}

export interface Question {
  questionId: string;
  question: string;
  choices: string[];
  expiresAt: string;
}

/** It can be answered while its message's status is `waiting-for-answer` and it has no `choice`. */
export interface QuestionPart extends Question {
  type: 'question';
  choice: string | null;
}

/** Later releases add part types: ignore those that you do not know. */
export type Part = TextPart | ToolCallPart | ApprovalPart | QuestionPart;

export interface Message {
  id: string;
  /** Its place in the conversation, from 1. */
  sequence: number;
  role: 'user' | 'assistant' | 'application';
  createdAt: string;
  parts: Part[];
  /** Of a user message. */
  authorKind?: 'person' | 'trigger';
  authorActorId?: string;
  /** Of an assistant message: its turn's. */
  status?: TurnStatus | 'running';
  errorCode?: string;
  /** Of an application message. `link` is a path or an http(s) URL. */
  title?: string;
  sender?: string;
  link?: string;
}

/** A conversation as a list shows it. */
export interface ConversationSummary {
  id: string;
  kind: 'chat' | 'thread';
  agentId: string;
  agentVersion: number;
  /** `null` until the first message gives it one. */
  title: string | null;
  createdAt: string;
  updatedAt: string;
  status: ConversationStatus;
}

export interface Conversation extends ConversationSummary {
  /** At most 100, oldest first. */
  messages: Message[];
  hasOlderMessages: boolean;
  /** The inline one that its turn waits for. */
  pendingApproval: Approval | null;
  thread?: ThreadDetails;
}

export interface CreateConversationRequest {
  agentId: string;
  title?: string;
}

/** What the person is looking at. Excess is trimmed, and what is malformed is left out. */
export interface ClientContext {
  route: string;
  title?: string;
  entities?: { type: string; id: string; label?: string }[];
}

export interface SendMessageRequest {
  text: string;
  /** Chosen by the client, so that sending the same message again is refused, not repeated. */
  clientMessageId: string;
  clientContext?: ClientContext;
  /** What becomes of the turn when the client goes away. The default is `cancel`. */
  onDisconnect?: 'cancel' | 'continue';
}

export interface AnswerRequest {
  /** One of the question's choices. */
  choice: string;
  /** What becomes of the resumed turn when the client goes away. The default is `cancel`. */
  onDisconnect?: 'cancel' | 'continue';
}
