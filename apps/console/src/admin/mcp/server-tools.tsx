import { CircleCheck, RefreshCw, Wrench } from 'lucide-react';
import type { McpServer } from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { ActionButton } from '../../ui/action-button';
import { CalmNotice } from '../../ui/calm-notice';
import { describeCode, Notice } from '../../ui/error-notice';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { TimeAgo } from '../../ui/time-ago';
import { Failure } from '../parts/failure';
import { Page, PAGE_SIZE, Pager } from '../parts/layout';
import { useAdminAction, useAdminQuery, useAgents } from '../queries';
import { useAdminTexts } from '../texts';
import { SharedConnection } from './shared-connection';
import { ToolItem } from './tool-item';

export function ServerTools({ server }: { server: McpServer }) {
  const texts = useAdminTexts().mcp;
  const allTexts = useTexts();
  const { id, failure, syncedAt } = server;
  const query = useAdminQuery(['server-tools', id], ({ admin }, options) =>
    admin.mcpServers.tools(id, options),
  );
  const test = useAdminAction(({ admin }) => admin.mcpServers.test(id));
  const sync = useAdminAction(({ admin }) => admin.mcpServers.sync(id));
  const users = useAgents()
    .data?.filter(({ mcpServerIds }) => mcpServerIds.includes(id))
    .map(({ displayName }) => displayName);
  const [page, setPage] = useState(1);
  const tools = query.data ?? [];
  // Each clears what the other has said.
  const run = (action: typeof test | typeof sync) => () => {
    test.reset();
    sync.reset();
    action.mutate();
  };
  return (
    <Page>
      {server.authMode === 'oauth' && <SharedConnection serverId={id} />}
      <div className="admin-toolbar">
        <p className="area-facts">
          {syncedAt && (
            <span>
              {texts.synced} <TimeAgo at={syncedAt} />
            </span>
          )}
        </p>
        <div className="actions">
          <ActionButton isBusy={test.isPending} onPress={run(test)}>
            {texts.test}
          </ActionButton>
          <ActionButton className="primary" isBusy={sync.isPending} onPress={run(sync)}>
            <RefreshCw className={sync.isPending ? 'spin' : ''} />
            {texts.sync}
          </ActionButton>
        </div>
      </div>
      <Failure error={test.error ?? sync.error} />
      {test.data?.ok && (
        <CalmNotice icon={CircleCheck}>{texts.works(test.data.toolCount)}</CalmNotice>
      )}
      {test.data?.message && !failure && (
        <Notice role="alert">{`${describeCode(allTexts, test.data.code)} ${test.data.message}`}</Notice>
      )}
      {failure && !sync.error && (
        <Notice role="alert">{`${texts.failure(failure.count)} ${describeCode(allTexts, failure.code)} ${failure.message}`}</Notice>
      )}
      <LoadState query={query} />
      {query.data?.length === 0 && (
        <Placeholder icon={Wrench} title={texts.noToolsTitle} text={texts.noToolsText} />
      )}
      {tools.length > 0 && (
        <>
          {users && (
            <p className="area-note">
              {users.length > 0 ? texts.usedBy(users.join(', ')) : texts.unused}
            </p>
          )}
          <ul className="area-list">
            {tools.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((tool) => (
              <ToolItem key={tool.remoteName} serverId={id} tool={tool} />
            ))}
          </ul>
          <Pager page={page} total={tools.length} onChange={setPage} />
        </>
      )}
    </Page>
  );
}
