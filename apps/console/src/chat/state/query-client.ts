import { QueryClient } from '@tanstack/react-query';
import { AssistantClientError } from 'nest-assistant/client';

export function createQueryClient(): QueryClient {
  return new QueryClient({
    // A browser that thinks it is offline may still reach the host, so a request is always tried.
    defaultOptions: {
      queries: {
        networkMode: 'always',
        refetchOnReconnect: true,
        retry: (failures, error) => failures < 1 && !isRefusal(error),
      },
      mutations: { networkMode: 'always' },
    },
  });
}

function isRefusal(error: unknown): boolean {
  return error instanceof AssistantClientError && error.status >= 400 && error.status < 500;
}
