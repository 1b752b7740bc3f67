import type { AssistantHub } from './assistant-hub.js';
import { randomId } from './random-id.js';
import { ReconnectingHub } from './reconnecting-hub.js';
import { AdminRoutes } from './routes/admin-routes.js';
import { ApprovalRoutes, type SeenApproval } from './routes/approval-routes.js';
import { FileRoutes } from './routes/file-routes.js';
import { KnowledgeRoutes } from './routes/knowledge-routes.js';
import { McpConnectionRoutes } from './routes/mcp-connection-routes.js';
import { MemoryRoutes } from './routes/memory-routes.js';
import { RunRoutes } from './routes/run-routes.js';
import { SubjectRoutes } from './routes/subject-routes.js';
import { ThreadRoutes } from './routes/thread-routes.js';
import { TriggerRoutes } from './routes/trigger-routes.js';
import type { DictionaryQuery, ServedDictionary } from './texts/served-dictionary.js';
import { path, Transport, type AssistantClientOptions, type RequestOptions } from './transport.js';
import { EVENT_STREAM, openTurnStream, type TurnStream } from './turn-stream.js';
import type {
  ActionRequest,
  ActionResultRequest,
  AgentSummary,
  AnswerRequest,
  AssistantStatus,
  Conversation,
  ConversationsQuery,
  ConversationSummary,
  CreateConversationRequest,
  DecisionRequest,
  MessagesQuery,
  Page,
  Preferences,
  Question,
  Rating,
  RatingRequest,
  RenameConversationRequest,
  RetryAnswerRequest,
  SendMessageRequest,
} from './wire/index.js';

export interface OutgoingMessage extends Omit<SendMessageRequest, 'clientMessageId'> {
  /** Made up when absent. Pass your own to send again safely after a lost connection. */
  clientMessageId?: string;
}

export type Decision = Omit<DecisionRequest, 'expectedProposalHash'>;

/** A browser's `PushSubscription`, or what its `toJSON()` gives. */
interface BrowserSubscription {
  endpoint?: string;
  keys?: Record<string, string>;
}

const TURN_OR_REFUSAL = `${EVENT_STREAM}, application/json`;

/**
 * The assistant's routes, for browsers and Node.
 *
 * @example
 * const client = new AssistantClient({ baseUrl: '/api/assistant', token: () => session.token });
 * const { id } = await client.createConversation({ agentId: 'assistant' });
 * for await (const event of await client.send(id, { text: 'Hello' })) console.log(event);
 */
export class AssistantClient {
  readonly files: FileRoutes;
  readonly knowledge: KnowledgeRoutes;
  readonly memories: MemoryRoutes;
  readonly threads: ThreadRoutes;
  readonly runs: RunRoutes;
  readonly approvals: ApprovalRoutes;
  readonly subjects: SubjectRoutes;
  readonly triggers: TriggerRoutes;
  readonly admin: AdminRoutes;
  readonly mcpConnections: McpConnectionRoutes;
  private readonly transport: Transport;

  constructor(options: AssistantClientOptions) {
    this.transport = new Transport(options);
    this.files = new FileRoutes(this.transport);
    this.knowledge = new KnowledgeRoutes(this.transport);
    this.memories = new MemoryRoutes(this.transport);
    this.threads = new ThreadRoutes(this.transport);
    this.runs = new RunRoutes(this.transport);
    this.approvals = new ApprovalRoutes(this.transport);
    this.subjects = new SubjectRoutes(this.transport);
    this.triggers = new TriggerRoutes(this.transport);
    this.admin = new AdminRoutes(this.transport);
    this.mcpConnections = new McpConnectionRoutes(this.transport);
  }

  status(options?: RequestOptions): Promise<AssistantStatus> {
    return this.transport.json('GET', 'status', options);
  }

  agents(options?: RequestOptions): Promise<AgentSummary[]> {
    return this.transport.json('GET', 'agents', options);
  }

  /** The caller's chats, newest activity first. `search` matches titles and messages. */
  listConversations(
    query: ConversationsQuery = {},
    options?: RequestOptions,
  ): Promise<Page<ConversationSummary>> {
    return this.transport.json('GET', 'conversations', { ...options, query });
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
    query: MessagesQuery = {},
    options?: RequestOptions,
  ): Promise<Conversation> {
    return this.transport.json('GET', path`conversations/${id}`, { ...options, query });
  }

  renameConversation(id: string, title: string, options?: RequestOptions): Promise<Conversation> {
    const body: RenameConversationRequest = { title };
    return this.transport.json('PATCH', path`conversations/${id}`, { ...options, body });
  }

  deleteConversation(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('DELETE', path`conversations/${id}`, options);
  }

  /**
   * Starts a turn. Rejects when the message is refused; what happens later is in the stream. A busy
   * thread keeps the message for its next run, and the stream then has only a `receipt`.
   */
  send(id: string, message: OutgoingMessage, options?: RequestOptions): Promise<TurnStream> {
    const body: SendMessageRequest = {
      ...message,
      clientMessageId: message.clientMessageId ?? randomId(),
    };
    return this.stream(path`conversations/${id}/messages`, body, options);
  }

  /** Answers the last message again. The new answer takes the place of the old one. */
  retry(
    id: string,
    request: RetryAnswerRequest = {},
    options?: RequestOptions,
  ): Promise<TurnStream> {
    return this.stream(path`conversations/${id}/retry`, request, options);
  }

  /** Replaces the caller's earlier rating of this answer. */
  rate(
    id: string,
    messageId: string,
    body: RatingRequest,
    options?: RequestOptions,
  ): Promise<Rating> {
    const route = path`conversations/${id}/messages/${messageId}/rating`;
    return this.transport.json('PUT', route, { ...options, body });
  }

  removeRating(id: string, messageId: string, options?: RequestOptions): Promise<void> {
    const route = path`conversations/${id}/messages/${messageId}/rating`;
    return this.transport.withoutAnswer('DELETE', route, options);
  }

  /** Decides exactly the proposal that `approval` describes, and resumes its turn. */
  decide(
    id: string,
    approval: SeenApproval,
    decision: Decision,
    options?: RequestOptions,
  ): Promise<TurnStream> {
    const body: DecisionRequest = { ...decision, expectedProposalHash: approval.proposalHash };
    const route = path`conversations/${id}/approvals/${approval.approvalId}/decide`;
    return this.stream(route, body, options);
  }

  /** Answers with one of the question's choices, and resumes its turn. */
  answer(
    id: string,
    question: Pick<Question, 'questionId'>,
    answer: AnswerRequest,
    options?: RequestOptions,
  ): Promise<TurnStream> {
    const route = path`conversations/${id}/questions/${question.questionId}/answer`;
    return this.stream(route, answer, options);
  }

  /** Succeeds once for each action. Run the action only after it has. */
  claimAction(
    id: string,
    action: Pick<ActionRequest, 'invocationId'>,
    options?: RequestOptions,
  ): Promise<void> {
    const route = path`conversations/${id}/actions/${action.invocationId}/claim`;
    return this.transport.withoutAnswer('POST', route, options);
  }

  /** Says how the page's action went, and resumes its turn. */
  answerAction(
    id: string,
    action: Pick<ActionRequest, 'invocationId'>,
    result: ActionResultRequest,
    options?: RequestOptions,
  ): Promise<TurnStream> {
    const route = path`conversations/${id}/actions/${action.invocationId}/result`;
    return this.stream(route, result, options);
  }

  /**
   * Follows the turn in progress, from `turn.snapshot` on, or gives `null` when none runs. Leaving
   * this stream does not stop the turn.
   */
  async join(id: string, options?: RequestOptions): Promise<TurnStream | null> {
    const call = { ...options, accept: TURN_OR_REFUSAL };
    const response = await this.transport.request('GET', path`conversations/${id}/events`, call);
    return response.status === 204 ? null : openTurnStream(response, options?.signal);
  }

  /** Stops the turn that runs or waits, if there is one. */
  cancel(id: string, options?: RequestOptions): Promise<void> {
    return this.transport.withoutAnswer('POST', path`conversations/${id}/cancel`, options);
  }

  /** Connects in the background, and loads Socket.IO to do so. Close it when you are done. */
  openHub(): AssistantHub {
    return new ReconnectingHub(this.transport);
  }

  /** @internal The texts of the library's own screens. */
  dictionary(query: DictionaryQuery): Promise<ServedDictionary> {
    return this.transport.json('GET', 'dictionary', { query, isOpen: true });
  }

  getPreferences(options?: RequestOptions): Promise<Preferences> {
    return this.transport.json('GET', 'preferences', options);
  }

  setPreferences(preferences: Preferences, options?: RequestOptions): Promise<Preferences> {
    return this.transport.json('PUT', 'preferences', { ...options, body: preferences });
  }

  /** Sends the caller's notifications to this browser. The key to subscribe with is in `status()`. */
  subscribeToPush(subscription: BrowserSubscription, options?: RequestOptions): Promise<void> {
    const call = { ...options, body: subscription };
    return this.transport.withoutAnswer('PUT', 'push-subscriptions', call);
  }

  unsubscribeFromPush(subscription: BrowserSubscription, options?: RequestOptions): Promise<void> {
    const call = { ...options, body: subscription };
    return this.transport.withoutAnswer('DELETE', 'push-subscriptions', call);
  }

  private async stream(route: string, body: object, options?: RequestOptions): Promise<TurnStream> {
    const call = { ...options, body, accept: TURN_OR_REFUSAL };
    return openTurnStream(await this.transport.request('POST', route, call), options?.signal);
  }
}
