import type { McpServer, McpServerFields } from 'nest-assistant/client';
import { useState } from 'react';
import { Link, Navigate, useNavigate, useParams } from 'react-router';
import { AreaHeader } from '../../ui/area-header';
import { fieldErrorsOf } from '../../ui/field';
import { ConfirmButton } from '../parts/action-dialog';
import { EditPage } from '../parts/edit-page';
import { CheckField } from '../parts/fields';
import { Missing, Tabs } from '../parts/layout';
import { saveOver } from '../parts/save-over';
import { useEdit, useForgetEdits } from '../parts/use-edit';
import { useAdminAction, useServers } from '../queries';
import { useAdminTexts } from '../texts';
import { ServerDiff } from './server-diff';
import { ServerFields } from './server-fields';
import { ServerTools } from './server-tools';

export function ServerPage() {
  const texts = useAdminTexts();
  const { id = '', tab } = useParams();
  const query = useServers();
  const server = query.data?.find((each) => each.id === id);
  const trail = <Link to="/admin/mcp-servers">{texts.tabs['mcp-servers']}</Link>;
  if (server === undefined) return <Missing id={id} query={query} trail={trail} />;
  const base = `/admin/mcp-servers/${id}`;
  if (tab !== 'tools' && tab !== 'settings') return <Navigate to={`${base}/tools`} replace />;
  return (
    <>
      <AreaHeader
        title={server.displayName}
        trail={[trail]}
        tabs={<Tabs base={base} labels={texts.mcp.tabs} />}
      />
      {tab === 'tools' ? (
        <ServerTools key={id} server={server} />
      ) : (
        <ServerSettings key={id} server={server} />
      )}
    </>
  );
}

function ServerSettings({ server }: { server: McpServer }) {
  const { mcp: texts, common } = useAdminTexts();
  const navigate = useNavigate();
  const forgetEdits = useForgetEdits();
  const { id, version } = server;
  const edit = useEdit<McpServerFields>([`server:${id}`, 'settings'], server, version);
  const [secret, setSecret] = useState<string>();
  const action = useAdminAction((client, edited: number) =>
    saveOver(client, [`server:${id}`, edited], (guard) =>
      client.admin.mcpServers.save(id, { ...edit.changes, secret, ...guard }),
    ),
  );
  const deletion = (
    <div className="admin-toolbar">
      <ConfirmButton
        className="admin-danger"
        label={texts.delete}
        text={texts.deleteText}
        submitLabel={common.delete}
        act={async ({ admin }) => {
          await admin.mcpServers.delete(id, { expectedVersion: version });
          forgetEdits(`server:${id}`);
          await navigate('/admin/mcp-servers');
        }}
      />
    </div>
  );
  return (
    <EditPage
      edit={edit}
      action={action}
      compare={(theirs, mine) => <ServerDiff before={theirs} after={mine} />}
      extra={{ isChanged: secret !== undefined, discard: () => setSecret(undefined) }}
      after={deletion}
    >
      <div className="form">
        <CheckField
          label={texts.isEnabled}
          value={edit.values.isEnabled}
          onChange={(isEnabled) => edit.set({ isEnabled })}
        />
        <ServerFields
          saved={server}
          values={edit.values}
          set={edit.set}
          errors={fieldErrorsOf(action.error)}
          secret={secret}
          onSecret={setSecret}
        />
      </div>
    </EditPage>
  );
}
