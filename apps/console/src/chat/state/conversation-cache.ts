import type { QueryClient } from '@tanstack/react-query';
import type { Conversation } from 'nest-assistant/client';
import { refetch } from './query-client';

export const listKey = ['conversations'] as const;
const allConversationsKey = ['conversation'] as const;
export const conversationKey = (id: string) => [...allConversationsKey, id] as const;

/** The conversations and their list, as the components see them. */
export class ConversationCache {
  constructor(private readonly queries: QueryClient) {}

  ids(): string[] {
    const cached = this.queries.getQueryCache().findAll({ queryKey: allConversationsKey });
    return cached.map(({ queryKey }) => queryKey[1] as string);
  }

  get(id: string): Conversation | undefined {
    return this.queries.getQueryData(conversationKey(id));
  }

  add(conversation: Conversation): void {
    this.queries.setQueryData(conversationKey(conversation.id), conversation);
  }

  update(id: string, change: (conversation: Conversation) => Conversation): void {
    this.queries.setQueryData<Conversation>(conversationKey(id), (old) => old && change(old));
  }

  /** After every fetch of a conversation, and every event that is folded into one. */
  onChange(listener: (conversation: Conversation) => void): void {
    this.queries.getQueryCache().subscribe((event) => {
      if (event.type !== 'updated' || event.action.type !== 'success') return;
      const [kind, id] = event.query.queryKey as string[];
      const conversation = kind === allConversationsKey[0] && id && this.get(id);
      if (conversation) listener(conversation);
    });
  }

  remove(id: string): void {
    this.queries.removeQueries({ queryKey: conversationKey(id) });
  }

  cancelFetch(id: string): Promise<void> {
    return this.queries.cancelQueries({ queryKey: conversationKey(id) });
  }

  refresh(id: string): Promise<void> {
    return refetch(this.queries, conversationKey(id));
  }

  refreshList(): Promise<void> {
    return refetch(this.queries, listKey);
  }
}
