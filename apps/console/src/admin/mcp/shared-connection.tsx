import { useQuery } from '@tanstack/react-query';
import { useChatStore } from '../../chat/state/chat-context';
import { AuthorizationReturn } from '../../connections/authorization-return';
import { goToAuthorization } from '../../connections/go-to-authorization';
import { useConnectionTexts } from '../../connections/texts';
import { CONNECTION_TONES } from '../../connections/tones';
import { connectionsKey } from '../../connections/use-connections';
import { ActionButton } from '../../ui/action-button';
import { CalmNotice } from '../../ui/calm-notice';
import { LoadState } from '../../ui/load-state';
import { ConfirmButton } from '../parts/action-dialog';
import { Failure } from '../parts/failure';
import { useAdminAction } from '../queries';
import { useAdminTexts } from '../texts';

export function SharedConnection({ serverId }: { serverId: string }) {
  const texts = useAdminTexts().mcp;
  const { missingScope: sayMissing } = useConnectionTexts();
  const { client } = useChatStore();
  // Under the key of all connections, so that the end of a flow refreshes it.
  const query = useQuery({
    queryKey: [...connectionsKey, 'organisation', serverId],
    queryFn: ({ signal }) => client.admin.mcpServers.connection(serverId, { signal }),
  });
  const authorize = useAdminAction(({ admin }) =>
    goToAuthorization((request) => admin.mcpServers.authorize(serverId, request)),
  );
  const connection = query.data;
  return (
    <>
      <AuthorizationReturn />
      <LoadState query={query} />
      {connection && (
        <div className="area-list area-item">
          <div className="area-item-head">
            <h2>{texts.connection}</h2>
            <span className="badge" data-tone={CONNECTION_TONES[connection.status]}>
              {texts.connections[connection.status]}
            </span>
          </div>
          {connection.missingScope && (
            <CalmNotice>{sayMissing(connection.missingScope)}</CalmNotice>
          )}
          <Failure error={authorize.error} />
          <div className="actions">
            <ActionButton className="small" isBusy={authorize.isPending} onPress={authorize.mutate}>
              {texts.authorize}
            </ActionButton>
            {connection.status !== 'not-connected' && (
              <ConfirmButton
                className="small admin-danger"
                label={texts.revoke}
                text={texts.revokeText}
                submitLabel={texts.revoke}
                act={({ admin }) => admin.mcpServers.revoke(serverId).then(() => query.refetch())}
              />
            )}
          </div>
        </div>
      )}
    </>
  );
}
