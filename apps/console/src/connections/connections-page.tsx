import { Plug } from 'lucide-react';
import { useTexts } from '../i18n/texts';
import { AreaHeader } from '../ui/area-header';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { AuthorizationReturn } from './authorization-return';
import { ConnectionItem } from './connection-item';
import { useConnectionTexts } from './texts';
import { useConnections } from './use-connections';
import './connections.css';

export default function ConnectionsPage() {
  const texts = useConnectionTexts();
  const query = useConnections();
  const connections = query.data ?? [];
  return (
    <>
      <AreaHeader title={useTexts().navigation.connections} />
      <div className="area-scroll">
        <div className="area-column">
          {connections.length > 0 && <p className="area-note">{texts.intro}</p>}
          <AuthorizationReturn />
          <LoadState query={query} />
          {connections.length > 0 && (
            <ul className="area-list">
              {connections.map((connection) => (
                <ConnectionItem key={connection.serverId} connection={connection} />
              ))}
            </ul>
          )}
          {query.isSuccess && connections.length === 0 && (
            <Placeholder icon={Plug} title={texts.emptyTitle} text={texts.emptyText} />
          )}
        </div>
      </div>
    </>
  );
}
