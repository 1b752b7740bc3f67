import type { AdminAgent, AgentChange, AgentFields } from 'nest-assistant/client';
import { History, useVersions } from '../parts/history';
import { Page } from '../parts/layout';
import { saveOver } from '../parts/save-over';
import { useEdit } from '../parts/use-edit';
import { useAdminTexts } from '../texts';
import { AgentDiff, WholeAgent } from './agent-diff';
import { useSettingsEdit } from './settings-tab';

/** The agent stays on or off, and keeps what its code has fixed since. */
function changeTo(saved: AgentFields, agent: AdminAgent): Partial<AgentChange> {
  const { displayName, description, instructions, chatProfile, autonomy } = saved;
  const ofChat = {
    canChat: saved.canChat ?? null,
    suggestions: saved.suggestions ?? (agent.suggestions && []),
    pageActions: saved.pageActions ?? (agent.pageActions && []),
  };
  return {
    displayName,
    description,
    instructions,
    chatProfile,
    autonomy,
    toolSelectors: saved.toolSelectors,
    mcpServerIds: saved.mcpServerIds,
    requiredPolicy: agent.code?.requiredPolicy ?? saved.requiredPolicy,
    run: saved.run,
    ...(agent.code ? {} : ofChat),
  };
}

export function VersionsTab({ agent }: { agent: AdminAgent }) {
  const { id, version } = agent;
  const texts = useAdminTexts().versions;
  const versions = useVersions(['versions', id], ({ admin }, options) =>
    admin.agentVersions(id, options),
  );
  const settings = useSettingsEdit(agent);
  const run = useEdit([`agent:${id}`, 'run'], {}, version);
  const hasUnsaved = Object.keys({ ...settings.changes, ...run.changes }).length > 0;
  const unsaved = { ...settings.values, run: agent.run && { ...agent.run, ...run.changes } };
  return (
    <Page>
      <History
        versions={versions}
        current={version}
        labelOf={({ change }) => texts.change[change]}
        whole={(saved) => <WholeAgent agent={saved} />}
        compare={(before, saved) => <AgentDiff before={before} after={saved} />}
        lossOf={(saved) => hasUnsaved && <AgentDiff before={unsaved} after={saved} />}
        restore={async (client, saved) => {
          await saveOver(client, [`agent:${id}`, version], (guard) =>
            client.admin.saveAgent(id, { ...changeTo(saved, agent), ...guard }),
          );
          settings.discard();
          run.discard();
        }}
      />
    </Page>
  );
}
