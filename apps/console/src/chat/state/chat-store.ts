import type { QueryClient } from '@tanstack/react-query';
import {
  addUserMessage,
  applyTurnEvent,
  AssistantClientError,
  type Approval,
  type AssistantClient,
  type AssistantStatus,
  type ClientContext,
  type Conversation,
  type Decision,
  type Question,
} from 'nest-assistant/client';
import { ConversationCache } from './conversation-cache';
import type { Drafts } from './drafts';
import { joinHistory } from './history';
import { expectAccepted } from './receipt';
import { TurnStreams } from './turn-streams';

/** The host's page, when the chat is embedded in one. */
interface HostPage {
  context: () => ClientContext | undefined | Promise<ClientContext | undefined>;
  onTurnEnd: (conversationId: string) => void;
}

/**
 * Everything that changes a conversation. It outlives the components, so an answer keeps streaming
 * into the query cache while the person looks at another chat.
 */
export class ChatStore {
  readonly streams: TurnStreams;
  private readonly cache: ConversationCache;
  private readonly unconfirmed = new Map<string, { text: string; clientMessageId: string }>();
  /** The hub reports a deletion before the page has left the chat, which would flash an error. */
  private readonly deleting = new Set<string>();

  constructor(
    readonly client: AssistantClient,
    readonly queries: QueryClient,
    readonly drafts: Drafts,
    private readonly page?: HostPage,
  ) {
    this.cache = new ConversationCache(queries);
    this.streams = new TurnStreams(this.cache, page?.onTurnEnd);
  }

  async status(signal: AbortSignal): Promise<AssistantStatus> {
    const status = await this.client.status({ signal });
    if (status.enabled) this.drafts.belongTo(status.actor);
    return status;
  }

  async load(id: string, signal: AbortSignal): Promise<Conversation> {
    const loaded = await this.client.getConversation(id, {}, { signal });
    const cached = this.cache.get(id);
    if (cached && cached.status !== loaded.status) void this.cache.refreshList();
    return joinHistory(cached, loaded);
  }

  async loadOlder({ id, messages }: Conversation): Promise<void> {
    const older = await this.client.getConversation(id, { before: messages[0]?.sequence });
    this.cache.update(id, (conversation) => joinHistory(older, conversation));
  }

  async create(agentId: string): Promise<string> {
    const conversation = await this.client.createConversation({ agentId });
    this.cache.add(conversation);
    return conversation.id;
  }

  async rename(id: string, newTitle: string): Promise<void> {
    const { title } = await this.client.renameConversation(id, newTitle);
    this.cache.update(id, (conversation) => ({ ...conversation, title }));
    await this.cache.refreshList();
  }

  async delete(id: string): Promise<void> {
    this.deleting.add(id);
    try {
      await this.client.deleteConversation(id);
      this.drafts.set(id, '');
      await this.cache.refreshList();
      this.cache.remove(id);
    } finally {
      this.deleting.delete(id);
    }
  }

  /** Resolves once the server has the message. Sending it again after a failure never doubles it. */
  async send(id: string, text: string): Promise<void> {
    const last = this.unconfirmed.get(id);
    const message = last?.text === text ? last : { text, clientMessageId: newMessageId() };
    this.unconfirmed.set(id, message);
    try {
      await this.streams.follow(id, async () => {
        const clientContext = await this.pageContext();
        const turn = await this.client.send(id, {
          ...message,
          clientContext,
          onDisconnect: 'continue',
        });
        if (turn.receipt) {
          // The server has answered for this id, and would give the same receipt for it again.
          this.unconfirmed.delete(id);
          expectAccepted(turn.receipt);
          // No turn starts that would give a copy its id, so the stored message is fetched.
          void this.catchUp(id);
        } else {
          this.cache.update(id, (conversation) => addUserMessage(conversation, { text }));
        }
        return turn;
      });
    } catch (error) {
      const hasArrived =
        error instanceof AssistantClientError && error.code === 'assistant-message-duplicate';
      if (!hasArrived) throw error;
    }
    this.unconfirmed.delete(id);
  }

  decide(id: string, approval: Approval, decision: Decision): Promise<void> {
    return this.streams.follow(id, () =>
      this.client.decide(id, approval, { ...decision, onDisconnect: 'continue' }),
    );
  }

  answer(id: string, question: Question, choice: string): Promise<void> {
    return this.streams.follow(id, () =>
      this.client.answer(id, question, { choice, onDisconnect: 'continue' }),
    );
  }

  /** Follows a turn that began elsewhere, or before a reload. */
  join(id: string): Promise<void> {
    return this.streams.join(id, (signal) => this.client.join(id, { signal }));
  }

  async stop(id: string): Promise<void> {
    await this.client.cancel(id);
    if (!this.streams.isOpen(id)) await this.catchUp(id);
  }

  /** Fetches what has changed on the server: in one conversation, or in any. */
  async catchUp(changedId?: string): Promise<void> {
    const ids = (changedId ? [changedId] : this.cache.ids()).filter((id) => !this.deleting.has(id));
    await Promise.allSettled([
      this.cache.refreshList(),
      ...ids.map((id) =>
        this.streams.isOpen(id) ? this.addIncomingMessages(id) : this.cache.refresh(id),
      ),
    ]);
  }

  /** A fault in the page should not cost a person their message. */
  private async pageContext(): Promise<ClientContext | undefined> {
    try {
      return await this.page?.context();
    } catch (error) {
      console.error('The page context failed, so the message goes without it.', error);
      return undefined;
    }
  }

  /** What people, triggers and the application write during a turn is not in its stream. */
  private async addIncomingMessages(id: string): Promise<void> {
    const { messages } = await this.client.getConversation(id);
    for (const data of messages.filter(({ role }) => role !== 'assistant')) {
      const event = { conversationId: id, sequence: 0, type: 'message.added', data } as const;
      this.cache.update(id, (conversation) => applyTurnEvent(conversation, event));
    }
  }
}

function newMessageId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
