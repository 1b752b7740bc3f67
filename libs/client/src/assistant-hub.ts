import type { AssistantClientError } from './assistant-client-error.js';
import type { HubEvents } from './wire/index.js';

export interface AssistantHubEvents extends Omit<HubEvents, 'EventsMissed'> {
  /** Events may have been missed: after every connection, and when the server says that it lost some. */
  connected: () => void;
  /** The connection failed or was lost. Without `willRetry` the hub has closed itself. */
  disconnected: (event: { error: AssistantClientError; willRetry: boolean }) => void;
}

/** A connection to the hub that keeps itself up until it is closed. */
export interface AssistantHub {
  readonly isConnected: boolean;
  /** Gives the function that removes the listener. */
  on<Name extends keyof AssistantHubEvents>(
    name: Name,
    listener: AssistantHubEvents[Name],
  ): () => void;
  /**
   * Asks for a conversation's `ConversationEvent`s, on this connection and every later one. Resolves
   * once the server has answered: `false` when it refuses, or when the watch ends before that.
   */
  watch(conversationId: string): Promise<boolean>;
  unwatch(conversationId: string): void;
  close(): void;
}
