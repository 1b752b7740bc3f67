import { useQuery } from '@tanstack/react-query';
import { useChatStore } from '../../chat/state/chat-context';
import { useTexts } from '../../i18n/texts';
import { useWorkPollMs, WORK } from '../../shell/agent-work';

/** One proposal, which stays up to date whatever becomes of it. */
export function useProposal(id: string) {
  const { client } = useChatStore();
  return useQuery({
    queryKey: [WORK, 'proposal', id, useTexts().locale],
    queryFn: ({ signal }) => client.approvals.get(id, { signal }),
    refetchInterval: useWorkPollMs(),
    gcTime: 0,
  });
}
