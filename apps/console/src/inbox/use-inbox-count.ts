import { useQuery } from '@tanstack/react-query';
import type { InboxQuery } from 'nest-assistant/client';
import { useChatStore } from '../chat/state/chat-context';
import { useWorkPollMs, WORK } from '../shell/agent-work';

export type InboxKind = NonNullable<InboxQuery['status']>;

export function useCountOf(status: InboxKind): number {
  const { client } = useChatStore();
  const { data } = useQuery({
    queryKey: [WORK, 'inbox-count', status],
    queryFn: ({ signal }) => client.approvals.inbox({ status, itemsPerPage: 1 }, { signal }),
    refetchInterval: useWorkPollMs(),
  });
  return data?.total ?? 0;
}

/** All that waits for the person: proposals to decide, and outcomes to resolve. */
export function useInboxCount(): number {
  return useCountOf('pending') + useCountOf('execution-unknown');
}
