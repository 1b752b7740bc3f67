import { useQuery } from '@tanstack/react-query';
import { useChatStore } from '../../chat/state/chat-context';
import { isUnderWay, POLL_UNDER_WAY_MS, useWorkPollMs, WORK } from '../../shell/agent-work';

/** One proposal, which stays up to date whatever becomes of it. */
export function useProposal(id: string, { enabled = true } = {}) {
  const { client } = useChatStore();
  const pollMs = useWorkPollMs();
  return useQuery({
    queryKey: [WORK, 'proposal', id],
    queryFn: ({ signal }) => client.approvals.get(id, { signal }),
    enabled,
    refetchInterval: ({ state: { data } }) =>
      data && isUnderWay(data) ? POLL_UNDER_WAY_MS : pollMs,
    gcTime: 0,
  });
}
