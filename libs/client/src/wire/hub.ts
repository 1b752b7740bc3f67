import type { ConversationStatus, Message } from './conversation.js';
import type { TurnEvent } from './events.js';

export interface ConversationChanged {
  conversationId: string;
  status: ConversationStatus;
  updatedAt: string;
}

/**
 * An event of a turn, or a message that a person or the application added. `sequence` starts at 1
 * and rises by one with each event of a turn, across its pauses. It is 0 for an added message, and
 * for the end of a turn whose node has died.
 */
export type ConversationEvent = { conversationId: string; sequence: number } & (
  TurnEvent | { type: 'message.added'; data: Message }
);

/** Something about an agent's work on a subject has changed. It carries no content. */
export interface AgentWorkChanged {
  conversationId: string;
  subjectType: string;
  subjectId: string;
  reason: 'run' | 'proposal' | 'feedback';
  runId?: string;
  approvalId?: string;
}

/** What the hub sends. Later releases add events: ignore those that you do not know. */
export interface HubEvents {
  ConversationChanged: (event: ConversationChanged) => void;
  ConversationRemoved: (event: { conversationId: string }) => void;
  ConversationEvent: (event: ConversationEvent) => void;
  AgentWorkChanged: (event: AgentWorkChanged) => void;
  /** A proposal from a chat or an MCP client has come, changed or gone. */
  InboxChanged: (event: Record<string, never>) => void;
  /** Signals between nodes were lost, so what was read before may be out of date. */
  EventsMissed: (event: Record<string, never>) => void;
}

type ConversationRequest = (
  request: { conversationId: string },
  acknowledge: (answer: { ok: boolean }) => void,
) => void;

/** What a socket may send. */
export interface HubRequests {
  WatchConversation: ConversationRequest;
  UnwatchConversation: ConversationRequest;
}
