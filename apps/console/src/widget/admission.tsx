import type { ReactNode } from 'react';
import type { EnabledStatus } from '../shell/gate';
import { NoEntry } from '../shell/no-entry';
import { useStatus } from '../shell/use-status';
import { Skeleton } from '../ui/skeleton';

/** Shows the chat to whoever may use it. A later failure never takes it away. */
export function Admission({ children }: { children: (status: EnabledStatus) => ReactNode }) {
  const query = useStatus();
  if (query.data?.enabled) return children(query.data);
  if (!query.isPending) return <NoEntry query={query} />;
  return (
    <div className="chat-column chat-loading">
      <Skeleton lines={5} />
    </div>
  );
}
