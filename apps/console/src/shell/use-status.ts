import { useQuery } from '@tanstack/react-query';
import type { AgentSummary } from 'nest-assistant/client';
import { useChatStore } from '../chat/state/chat-context';

/** By default a mount asks nothing: the gate has it already, and a long list would ask for each of its rows. */
export function useStatus({ refetchOnMount = false } = {}) {
  const store = useChatStore();
  return useQuery({
    queryKey: ['status'],
    queryFn: ({ signal }) => store.status(signal),
    refetchOnMount,
    retryOnMount: refetchOnMount,
  });
}

/** An agent that is off or stopped is not in the status, and goes by its id. */
export function useAgent(id: string): Pick<AgentSummary, 'displayName' | 'description'> {
  const agents: AgentSummary[] = useStatus().data?.agents ?? [];
  return agents.find((agent) => agent.id === id) ?? { displayName: id, description: null };
}
