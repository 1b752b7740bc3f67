import { useMutation } from '@tanstack/react-query';
import type { McpConnection } from 'nest-assistant/client';
import { useChatStore } from '../chat/state/chat-context';
import { Dialog } from '../ui/dialog';
import { Form } from '../ui/form';
import { useConnectionTexts } from './texts';
import { refreshConnections } from './use-connections';

interface Props {
  connection: McpConnection;
  onClose: () => void;
}

export function DisconnectDialog({ connection, onClose }: Props) {
  const texts = useConnectionTexts();
  const { client, queries } = useChatStore();
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => client.mcpConnections.revoke(connection.serverId),
    onSuccess: () => refreshConnections(queries).then(onClose),
  });
  return (
    <Dialog title={texts.disconnectTitle(connection.displayName)} onClose={onClose}>
      <Form
        tone="danger"
        submitLabel={texts.disconnect}
        isPending={isPending}
        error={error}
        onSubmit={mutate}
        onCancel={onClose}
      >
        <p className="dialog-text">{texts.disconnectText}</p>
      </Form>
    </Dialog>
  );
}
