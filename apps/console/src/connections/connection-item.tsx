import { useMutation } from '@tanstack/react-query';
import type { McpConnection } from 'nest-assistant/client';
import { useId, useState } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { ActionButton } from '../ui/action-button';
import { CalmNotice } from '../ui/calm-notice';
import { ErrorNotice } from '../ui/error-notice';
import { TimeAgo } from '../ui/time-ago';
import { DisconnectDialog } from './disconnect-dialog';
import { goToAuthorization } from './go-to-authorization';
import { useConnectionTexts } from './texts';
import { CONNECTION_TONES } from './tones';
import { refreshConnections } from './use-connections';

export function ConnectionItem({ connection }: { connection: McpConnection }) {
  const texts = useConnectionTexts();
  const { client, queries } = useChatStore();
  const { serverId, displayName, status, scope, missingScope, connectedAt } = connection;
  const hintId = useId();
  const [isDisconnecting, setDisconnecting] = useState(false);
  const authorize = useMutation({
    mutationFn: () =>
      goToAuthorization((request) => client.mcpConnections.authorize(serverId, request)),
  });
  const save = useMutation({
    mutationFn: (allowBackgroundUse: boolean) =>
      client.mcpConnections.save(serverId, { allowBackgroundUse }),
    onSettled: () => refreshConnections(queries),
  });

  const exists = status !== 'not-connected';
  return (
    <li className="area-item">
      <div className="area-item-head">
        <h2>{displayName}</h2>
        <span className="badge" data-tone={CONNECTION_TONES[status]}>
          {texts.status[status]}
        </span>
      </div>
      {connectedAt && (
        <p className="area-facts">
          <TimeAgo at={connectedAt} />
          {scope && <span>{texts.scope(scope)}</span>}
        </p>
      )}
      {missingScope && <CalmNotice>{texts.missingScope(missingScope)}</CalmNotice>}
      {exists && (
        <div className="connection-background">
          <label>
            <input
              className="input"
              type="checkbox"
              aria-describedby={hintId}
              checked={save.isPending ? save.variables : connection.allowBackgroundUse}
              onChange={(event) => {
                if (!save.isPending) save.mutate(event.target.checked);
              }}
            />
            {texts.background}
          </label>
          <p id={hintId} className="field-note">
            {texts.backgroundHint}
          </p>
        </div>
      )}
      <ErrorNotice error={authorize.error ?? save.error} />
      <div className="actions">
        {(status !== 'connected' || missingScope) && (
          <ActionButton className="primary" isBusy={authorize.isPending} onPress={authorize.mutate}>
            {exists ? texts.reconnect : texts.connect}
          </ActionButton>
        )}
        {exists && (
          <ActionButton onPress={() => setDisconnecting(true)}>{texts.disconnect}</ActionButton>
        )}
      </div>
      {isDisconnecting && (
        <DisconnectDialog connection={connection} onClose={() => setDisconnecting(false)} />
      )}
    </li>
  );
}
