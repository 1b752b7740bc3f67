import { useQuery } from '@tanstack/react-query';
import { useStatus } from '../../shell/use-status';
import { useChatStore } from '../state/chat-context';

export function useMemories(enabled = true) {
  const { client, actorId } = useChatStore();
  return useQuery({
    queryKey: ['memories', actorId],
    queryFn: ({ signal }) => client.memories.list({ signal }),
    enabled,
  });
}

/** Memories outlive an agent's `memory`. Finding those takes a request, which `mayAsk` allows. */
export function useHasMemory(mayAsk = true): boolean {
  const agents = useStatus().data?.agents ?? [];
  const isKept = agents.some(({ hasMemory }) => hasMemory);
  const { data } = useMemories(mayAsk && !isKept);
  return isKept || Boolean(data?.items.length);
}
