import { Plug, Plus } from 'lucide-react';
import type { McpServerFields } from 'nest-assistant/client';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { ActionButton } from '../../ui/action-button';
import { fieldErrorsOf } from '../../ui/field';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { ActionDialog } from '../parts/action-dialog';
import { TextField } from '../parts/fields';
import { idFrom } from '../parts/id-from';
import { Page } from '../parts/layout';
import { useEdit, useForgetEdits } from '../parts/use-edit';
import { useAdminAction, useServers } from '../queries';
import { useAdminTexts } from '../texts';
import { ServerFields } from './server-fields';

export function ServersPage() {
  const { mcp: texts, states } = useAdminTexts();
  const query = useServers();
  const [isCreating, setCreating] = useState(false);
  return (
    <Page>
      <div className="admin-toolbar">
        <p className="area-note">{texts.intro}</p>
        <ActionButton onPress={() => setCreating(true)}>
          <Plus />
          {texts.new}
        </ActionButton>
      </div>
      <LoadState query={query} />
      {query.data?.length === 0 ? (
        <Placeholder icon={Plug} title={texts.emptyTitle} text={texts.emptyText} />
      ) : (
        query.data && (
          <ul className="area-list">
            {query.data.map(({ id, displayName, url, authMode, isEnabled, failure }) => (
              <li key={id} className="area-item admin-row">
                <div className="area-item-head">
                  <h2>
                    <Link to={`/admin/mcp-servers/${id}/tools`}>{displayName}</Link>
                  </h2>
                  {failure && (
                    <span className="badge" data-tone="danger">
                      {texts.failing}
                    </span>
                  )}
                  <span className="badge" data-tone={isEnabled ? 'success' : undefined}>
                    {isEnabled ? states.active : states.off}
                  </span>
                </div>
                <p className="area-facts">
                  <span>{url}</span>
                  <span>
                    {texts.authMode}: {texts.auth[authMode]}
                  </span>
                </p>
              </li>
            ))}
          </ul>
        )
      )}
      {isCreating && <NewServerDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

const NEW_SERVER: McpServerFields & { id: string } = {
  id: '',
  displayName: '',
  url: '',
  authMode: 'none',
  headerName: null,
  oauthConnections: 'either',
  oauthClientId: null,
  oauthScope: null,
  requiredPolicy: null,
  isEnabled: true,
};

function NewServerDialog({ onClose }: { onClose: () => void }) {
  const { mcp: texts, common } = useAdminTexts();
  const navigate = useNavigate();
  const { values, set, discard } = useEdit(['application', 'new-server'], NEW_SERVER, 0);
  const [secret, setSecret] = useState<string>();
  const id = values.id || idFrom(values.displayName);
  const action = useAdminAction(({ mcpServers }) => mcpServers.create({ ...values, id, secret }));
  const errors = fieldErrorsOf(action.error);
  const forgetEdits = useForgetEdits();
  const onSuccess = () => {
    // Someone else may have deleted a server that had this id.
    forgetEdits(`server:${id}`);
    discard();
    void navigate(`/admin/mcp-servers/${id}/tools`);
  };
  return (
    <ActionDialog
      title={texts.new}
      submitLabel={texts.connect}
      action={action}
      onSubmit={() => action.mutate(undefined, { onSuccess })}
      onClose={onClose}
    >
      <ServerFields values={values} set={set} errors={errors} secret={secret} onSecret={setSecret}>
        <TextField
          label={common.id}
          hint={common.idHint}
          errors={errors.id}
          placeholder={id}
          value={values.id}
          onChange={(typed) => set({ id: typed })}
        />
      </ServerFields>
    </ActionDialog>
  );
}
