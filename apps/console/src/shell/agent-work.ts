import type { QueryClient } from '@tanstack/react-query';
import type { AssistantHub, Proposal } from 'nest-assistant/client';
import { conversationKey } from '../chat/state/conversation-cache';
import type { ChatStore } from '../chat/state/chat-store';
import { useIsLive } from '../chat/state/live-updates';
import { refetch } from '../chat/state/query-client';

/** Every query about proposals, runs and threads starts with this, and is kept fresh by it. */
export const WORK = 'work';

const BATCH_MS = 200;
const POLL_WITHOUT_HUB_MS = 5_000;
/** The hub tells a subject's members, and an approver need not be one. */
const POLL_WITH_HUB_MS = 30_000;

export const POLL_UNDER_WAY_MS = 1_000;

/** It is approved, and its outcome is about to come. */
export function isUnderWay({ status }: Proposal): boolean {
  return status === 'approved' || status === 'executing';
}

export function useWorkPollMs(): number {
  return useIsLive() ? POLL_WITH_HUB_MS : POLL_WITHOUT_HUB_MS;
}

export function refreshWork(queries: QueryClient): Promise<void> {
  return refetch(queries, [WORK]);
}

/** Events that come close together, as those of a bulk decision do, share one round of requests. */
export function followWork(hub: AssistantHub, store: ChatStore): void {
  const changedThreads = new Set<string>();
  let isStale = false;
  let isRefreshing = false;

  async function refresh() {
    isStale = true;
    if (isRefreshing) return;
    isRefreshing = true;
    while (isStale) {
      await new Promise((resolve) => setTimeout(resolve, BATCH_MS));
      const shown = [...changedThreads].filter((id) =>
        store.queries.getQueryState(conversationKey(id)),
      );
      changedThreads.clear();
      isStale = false;
      await Promise.all([refreshWork(store.queries), ...shown.map((id) => store.catchUp(id))]);
    }
    isRefreshing = false;
  }

  hub.on('connected', () => void refresh());
  // What a person's own chat proposes is in their inbox too.
  hub.on('ConversationChanged', () => void refresh());
  hub.on('InboxChanged', () => void refresh());
  hub.on('AgentWorkChanged', ({ conversationId }) => {
    changedThreads.add(conversationId);
    void refresh();
  });
}
