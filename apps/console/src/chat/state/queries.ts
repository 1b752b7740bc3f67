import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query';
import type { ConversationStatus, ConversationSummary, Page } from 'nest-assistant/client';
import { useEffect, useSyncExternalStore } from 'react';
import { useChatStore } from './chat-context';
import { conversationKey, listKey } from './conversation-cache';
import { useIsLive } from './live-updates';

const PAGE_SIZE = 30;
const POLL_WITHOUT_HUB_MS = 5_000;
/** A thread can start by itself, and a page may have missed the hub's word of it. */
const POLL_THREAD_MS = 30_000;

/** Without a stream, this is how the end of an answer and the expiry of a wait are noticed. */
const POLL_MS: Partial<Record<ConversationStatus, number>> = {
  running: 1_000,
  'waiting-for-page': 2_000,
  'waiting-for-approval': 15_000,
  'waiting-for-answer': 15_000,
};

/** Without an id, it asks nothing. */
export function useConversationQuery(id = '') {
  const store = useChatStore();
  const isLive = useIsLive();
  const isOpen = () => store.streams.isOpen(id);
  const isStreaming = useSyncExternalStore(store.streams.subscribe, isOpen, isOpen);
  const query = useQuery({
    queryKey: conversationKey(id),
    queryFn: ({ signal }) => store.load(id, signal),
    enabled: id !== '' && !isStreaming,
    refetchInterval: ({ state: { data } }) => {
      const interval = data && (POLL_MS[data.status] ?? (data.thread ? POLL_THREAD_MS : undefined));
      return isLive ? interval : Math.min(interval ?? Infinity, POLL_WITHOUT_HUB_MS);
    },
    // Longer than any turn, so that a stream never loses the conversation that it writes to.
    // On a server the timer for that would keep each request's cache for as long.
    gcTime: typeof window === 'object' ? 60 * 60_000 : Infinity,
  });

  // Each fetch that finds the turn still running is another chance to join it.
  const seenRunningAt = query.data?.status === 'running' && query.dataUpdatedAt;
  useEffect(() => {
    if (seenRunningAt) void store.join(id);
  }, [store, id, seenRunningAt]);

  return query;
}

export function useConversationList(search: string) {
  const { client } = useChatStore();
  const isLive = useIsLive();
  return useInfiniteQuery({
    queryKey: [...listKey, search],
    queryFn: ({ pageParam: page, signal }) =>
      client.listConversations({ search, page, itemsPerPage: PAGE_SIZE }, { signal }),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _pages, page) => (page * PAGE_SIZE < total ? page + 1 : null),
    select: ({ pages }) => distinct(pages),
    placeholderData: keepPreviousData,
    refetchInterval: !isLive && POLL_WITHOUT_HUB_MS,
  });
}

/** New activity shifts the pages, so one chat can turn up on two of them. */
function distinct(pages: Page<ConversationSummary>[]): ConversationSummary[] {
  const items = pages.flatMap((page) => page.items);
  return [...new Map(items.map((item) => [item.id, item])).values()];
}
