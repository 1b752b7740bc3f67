import type { QueryClient } from '@tanstack/react-query';
import {
  addUserMessage,
  applyTurnEvent,
  AssistantClientError,
  type Approval,
  type AssistantClient,
  type Conversation,
  type Decision,
  type TurnStream,
} from 'nest-assistant/client';
import type { Drafts } from './drafts';
import { joinHistory } from './history';

export const listKey = ['conversations'] as const;
export const conversationKey = (id: string) => ['conversation', id] as const;

/**
 * Everything that changes a conversation. It outlives the components, so an answer keeps streaming
 * into the query cache while the person looks at another chat.
 */
export class ChatStore {
  private readonly openStreams = new Map<string, number>();
  private readonly unconfirmed = new Map<string, { text: string; clientMessageId: string }>();
  private readonly listeners = new Set<() => void>();

  constructor(
    readonly client: AssistantClient,
    readonly queries: QueryClient,
    readonly drafts: Drafts,
  ) {}

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** While this holds, only the stream may write the conversation: a fetch would lag behind it. */
  isStreaming(id: string): boolean {
    return (this.openStreams.get(id) ?? 0) > 0;
  }

  async load(id: string, signal: AbortSignal): Promise<Conversation> {
    const loaded = await this.client.getConversation(id, {}, { signal });
    const cached = this.queries.getQueryData<Conversation>(conversationKey(id));
    if (cached && cached.status !== loaded.status) void this.refreshList();
    return joinHistory(cached, loaded);
  }

  async loadOlder({ id, messages }: Conversation): Promise<void> {
    const older = await this.client.getConversation(id, { before: messages[0]?.sequence });
    this.update(id, (conversation) => joinHistory(older, conversation));
  }

  async create(agentId: string): Promise<string> {
    const conversation = await this.client.createConversation({ agentId });
    this.queries.setQueryData(conversationKey(conversation.id), conversation);
    return conversation.id;
  }

  async rename(id: string, newTitle: string): Promise<void> {
    const { title } = await this.client.renameConversation(id, newTitle);
    this.update(id, (conversation) => ({ ...conversation, title }));
    await this.refreshList();
  }

  async delete(id: string): Promise<void> {
    await this.client.deleteConversation(id);
    this.drafts.set(id, '');
    await this.refreshList();
    this.queries.removeQueries({ queryKey: conversationKey(id) });
  }

  /** Resolves once the server has the message. Sending it again after a failure never doubles it. */
  async send(id: string, text: string): Promise<void> {
    const last = this.unconfirmed.get(id);
    const message = last?.text === text ? last : { text, clientMessageId: newMessageId() };
    this.unconfirmed.set(id, message);
    try {
      await this.follow(id, async () => {
        const turn = await this.client.send(id, { ...message, onDisconnect: 'continue' });
        this.update(id, (conversation) => addUserMessage(conversation, { text }));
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
    return this.follow(id, () =>
      this.client.decide(id, approval, { ...decision, onDisconnect: 'continue' }),
    );
  }

  async stop(id: string): Promise<void> {
    await this.client.cancel(id);
    if (!this.isStreaming(id)) await this.refresh(id);
  }

  private async follow(id: string, open: () => Promise<TurnStream>): Promise<void> {
    this.countStream(id, 1);
    const finish = () => {
      this.countStream(id, -1);
      void this.refresh(id);
    };
    try {
      await this.queries.cancelQueries({ queryKey: conversationKey(id) });
      // A broken stream needs no error of its own: the turn goes on, and polling takes over.
      this.fold(id, await open()).then(finish, finish);
    } catch (error) {
      finish();
      throw error;
    }
  }

  private async fold(id: string, turn: TurnStream): Promise<void> {
    for await (const event of turn) {
      this.update(id, (conversation) => applyTurnEvent(conversation, event));
      if (event.type === 'turn.started') void this.refreshList();
    }
  }

  private countStream(id: string, change: 1 | -1): void {
    this.openStreams.set(id, (this.openStreams.get(id) ?? 0) + change);
    for (const listener of this.listeners) listener();
  }

  private update(id: string, change: (conversation: Conversation) => Conversation): void {
    this.queries.setQueryData<Conversation>(conversationKey(id), (old) => old && change(old));
  }

  private async refresh(id: string): Promise<void> {
    await Promise.all([
      this.queries.invalidateQueries({ queryKey: conversationKey(id) }),
      this.refreshList(),
    ]);
  }

  private async refreshList(): Promise<void> {
    // Invalidating alone would settle for a first load that is under way, and already out of date.
    await this.queries.cancelQueries({ queryKey: listKey });
    await this.queries.invalidateQueries({ queryKey: listKey });
  }
}

function newMessageId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
