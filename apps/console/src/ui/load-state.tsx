import { ErrorNotice } from './error-notice';
import { Skeleton } from './skeleton';

interface Query {
  isPending: boolean;
  error: unknown;
  refetch: () => unknown;
}

/** Goes above what a query shows: that it is loading, or why it is missing or behind. */
export function LoadState({ query }: { query: Query }) {
  if (query.isPending) return <Skeleton lines={5} />;
  return <ErrorNotice error={query.error} onRetry={() => void query.refetch()} />;
}
