import { useQuery, type QueryClient } from '@tanstack/react-query';
import { useChatStore } from '../chat/state/chat-context';
import { refetch } from '../chat/state/query-client';

export const connectionsKey = ['mcp-connections'] as const;

export function useConnections() {
  const { client } = useChatStore();
  return useQuery({
    queryKey: connectionsKey,
    queryFn: ({ signal }) => client.mcpConnections.list({ signal }),
  });
}

export function refreshConnections(queries: QueryClient): Promise<void> {
  return refetch(queries, connectionsKey);
}
