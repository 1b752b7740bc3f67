import { QueryClient, type QueryKey } from '@tanstack/react-query';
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

/** Fetches again what may have changed. */
export async function refetch(queries: QueryClient, queryKey: QueryKey): Promise<void> {
  // Cancelling the fetch of a further page would undo a person's "Show more".
  const paging = queries
    .getQueryCache()
    .findAll({ queryKey, fetchStatus: 'fetching' })
    .flatMap(({ state, promise }) => (state.fetchMeta?.fetchMore && promise ? [promise] : []));
  if (paging.length > 0) await Promise.allSettled(paging);
  // Invalidating alone would settle for a first load that is under way, and already out of date.
  await queries.cancelQueries({ queryKey });
  await queries.invalidateQueries({ queryKey });
}

function isRefusal(error: unknown): boolean {
  return error instanceof AssistantClientError && error.status >= 400 && error.status < 500;
}
