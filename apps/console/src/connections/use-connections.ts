import { useQuery } from '@tanstack/react-query';
import { useChatStore } from '../chat/state/chat-context';

export const connectionsKey = ['mcp-connections'] as const;

export function useConnections() {
  const { client } = useChatStore();
  return useQuery({
    queryKey: connectionsKey,
    queryFn: ({ signal }) => client.mcpConnections.list({ signal }),
  });
}
