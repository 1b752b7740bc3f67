import type { AdminAgent } from 'nest-assistant/client';
import { LoadState } from '../../ui/load-state';
import { History } from '../parts/history';
import { Page } from '../parts/layout';
import { useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';
import { AgentDiff } from './agent-diff';

export function VersionsTab({ agent: { id } }: { agent: AdminAgent }) {
  const texts = useAdminTexts().versions;
  const query = useAdminQuery(['versions', id], ({ admin }, options) =>
    admin.agentVersions(id, options),
  );
  return (
    <Page>
      <LoadState query={query} />
      {query.data && (
        <History versions={query.data} labelOf={({ change }) => texts.change[change]}>
          {(saved, before) => <AgentDiff before={before} after={saved} />}
        </History>
      )}
    </Page>
  );
}
