import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import type { ConversationStatus, ConversationSummary, Page } from 'nest-assistant/client';
import { useSyncExternalStore } from 'react';
import { useChatStore } from './chat-context';
import { conversationKey, listKey } from './chat-store';

const PAGE_SIZE = 30;
const LIST_POLL_MS = 5_000;

/** Without a stream, this is how the end of an answer and the expiry of a proposal are noticed. */
const POLL_MS: Partial<Record<ConversationStatus, number>> = {
  running: 1_000,
  'waiting-for-approval': 15_000,
};

export function useConversation(id: string) {
  const store = useChatStore();
  const isStreaming = useSyncExternalStore(store.subscribe, () => store.isStreaming(id));
  return useQuery({
    queryKey: conversationKey(id),
    queryFn: ({ signal }) => store.load(id, signal),
    enabled: !isStreaming,
    refetchInterval: ({ state }) => state.data && POLL_MS[state.data.status],
    // Longer than any turn, so that a stream never loses the conversation that it writes to.
    gcTime: 60 * 60_000,
  });
}

export function useConversationList(search: string) {
  const { client } = useChatStore();
  return useInfiniteQuery({
    queryKey: [...listKey, search],
    queryFn: ({ pageParam: page, signal }) =>
      client.listConversations({ search, page, itemsPerPage: PAGE_SIZE }, { signal }),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _pages, page) => (page * PAGE_SIZE < total ? page + 1 : null),
    select: ({ pages }) => distinct(pages),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) =>
      distinct(state.data?.pages ?? []).some(({ status }) => status === 'running') && LIST_POLL_MS,
  });
}

/** New activity shifts the pages, so one chat can turn up on two of them. */
function distinct(pages: Page<ConversationSummary>[]): ConversationSummary[] {
  const items = pages.flatMap((page) => page.items);
  return [...new Map(items.map((item) => [item.id, item])).values()];
}
