import { useQuery, type QueryClient } from '@tanstack/react-query';
import { useChatStore } from '../chat/state/chat-context';

export const connectionsKey = ['mcp-connections'] as const;

export function useConnections() {
  const { client } = useChatStore();
  return useQuery({
    queryKey: connectionsKey,
    queryFn: ({ signal }) => client.mcpConnections.list({ signal }),
  });
}

export async function refreshConnections(queries: QueryClient): Promise<void> {
  // Invalidating alone would settle for a first load that is under way, and already out of date.
  await queries.cancelQueries({ queryKey: connectionsKey });
  await queries.invalidateQueries({ queryKey: connectionsKey });
}
