import { Transport, type AssistantClientOptions, type RequestOptions } from './transport.js';
import { EVENT_STREAM, openTurnStream, type TurnStream } from './turn-stream.js';
import type {
  AgentSummary,
  Approval,
  AssistantStatus,
  Conversation,
  ConversationSummary,
  CreateConversationRequest,
  DecisionRequest,
  Page,
  PageQuery,
  Preferences,
  SendMessageRequest,
} from './wire/index.js';

export interface OutgoingMessage extends Omit<SendMessageRequest, 'clientMessageId'> {
  /** Made up when absent. Pass your own to send again safely after a lost connection. */
  clientMessageId?: string;
}

export type Decision = Omit<DecisionRequest, 'expectedProposalHash'>;

/**
 * The assistant's routes, for browsers and Node.
 *
 * @example
 * const client = new AssistantClient({ baseUrl: '/api/assistant', token: () => session.token });
 * const { id } = await client.createConversation({ agentId: 'assistant' });
 * for await (const event of await client.send(id, { text: 'Hello' })) console.log(event);
 */
export class AssistantClient {
  private readonly transport: Transport;

  constructor(options: AssistantClientOptions) {
    this.transport = new Transport(options);
  }

  status(options?: RequestOptions): Promise<AssistantStatus> {
    return this.transport.json('GET', 'status', options);
  }

  agents(options?: RequestOptions): Promise<AgentSummary[]> {
    return this.transport.json('GET', 'agents', options);
  }

  /** The caller's chats, newest activity first. `search` matches titles. */
  listConversations(
    query: PageQuery & { search?: string } = {},
    options?: RequestOptions,
  ): Promise<Page<ConversationSummary>> {
    return this.transport.json('GET', 'conversations', { ...options, query: { ...query } });
  }

  createConversation(
    body: CreateConversationRequest,
    options?: RequestOptions,
  ): Promise<Conversation> {
    return this.transport.json('POST', 'conversations', { ...options, body });
  }

  /** With its newest messages, or with those before the `sequence` given as `before`. */
  getConversation(
    id: string,
    query: { before?: number } = {},
    options?: RequestOptions,
  ): Promise<Conversation> {
    return this.transport.json('GET', conversationPath(id), { ...options, query });
  }

  renameConversation(id: string, title: string, options?: RequestOptions): Promise<Conversation> {
    return this.transport.json('PATCH', conversationPath(id), { ...options, body: { title } });
  }

  deleteConversation(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('DELETE', conversationPath(id), options);
  }

  /** Starts a turn. Rejects when the message is refused; what happens later is in the stream. */
  send(id: string, message: OutgoingMessage, options?: RequestOptions): Promise<TurnStream> {
    const body: SendMessageRequest = {
      ...message,
      clientMessageId: message.clientMessageId ?? randomId(),
    };
    return this.stream(`${conversationPath(id)}/messages`, body, options);
  }

  /** Decides exactly the proposal that `approval` describes, and resumes its turn. */
  decide(
    id: string,
    approval: Pick<Approval, 'approvalId' | 'proposalHash'>,
    decision: Decision,
    options?: RequestOptions,
  ): Promise<TurnStream> {
    const body: DecisionRequest = { ...decision, expectedProposalHash: approval.proposalHash };
    const path = `${conversationPath(id)}/approvals/${encodeURIComponent(approval.approvalId)}`;
    return this.stream(`${path}/decide`, body, options);
  }

  /** Stops the turn that runs or waits, if there is one. */
  cancel(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('POST', `${conversationPath(id)}/cancel`, options);
  }

  getPreferences(options?: RequestOptions): Promise<Preferences> {
    return this.transport.json('GET', 'preferences', options);
  }

  setPreferences(preferences: Preferences, options?: RequestOptions): Promise<Preferences> {
    return this.transport.json('PUT', 'preferences', { ...options, body: preferences });
  }

  private async stream(path: string, body: object, options?: RequestOptions): Promise<TurnStream> {
    const call = { ...options, body, accept: `${EVENT_STREAM}, application/json` };
    return openTurnStream(await this.transport.request('POST', path, call), options?.signal);
  }
}

function conversationPath(id: string): string {
  return `conversations/${encodeURIComponent(id)}`;
}

/** Not `randomUUID`, which browsers withhold from pages served over plain HTTP. */
function randomId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
