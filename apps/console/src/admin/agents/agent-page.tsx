import type { AdminAgent } from 'nest-assistant/client';
import type { ComponentType } from 'react';
import { Link, Navigate, useParams } from 'react-router';
import { AreaHeader } from '../../ui/area-header';
import { ConsultationsTab } from '../consultations/consultations-tab';
import { FeedbackTab } from '../feedback/feedback-tab';
import { ReplayTab } from '../feedback/replay-tab';
import { Missing, Tabs } from '../parts/layout';
import { useAgents } from '../queries';
import { useAdminTexts } from '../texts';
import { RunTab } from './run-tab';
import { SettingsTab } from './settings-tab';
import { StateControls } from './state-controls';
import { VersionsTab } from './versions-tab';

const TABS: Record<string, ComponentType<{ agent: AdminAgent }> | undefined> = {
  settings: SettingsTab,
  runs: RunTab,
  consultations: ConsultationsTab,
  feedback: FeedbackTab,
  replay: ReplayTab,
  versions: VersionsTab,
};

export function AgentPage() {
  const texts = useAdminTexts();
  const { id = '', tab = '' } = useParams();
  const query = useAgents();
  const agent = query.data?.find((each) => each.id === id);
  const trail = <Link to="/admin/agents">{texts.tabs.agents}</Link>;
  if (agent === undefined) return <Missing id={id} query={query} trail={trail} />;
  const base = `/admin/agents/${id}`;
  const Tab = Object.hasOwn(TABS, tab) && TABS[tab];
  if (!Tab) return <Navigate to={`${base}/settings`} replace />;
  return (
    <StateControls key={id} agent={agent}>
      {(controls, notices) => (
        <>
          <AreaHeader
            title={agent.displayName}
            trail={[trail]}
            actions={controls}
            tabs={<Tabs base={base} labels={texts.agents.tabs} />}
          />
          {notices}
          <Tab agent={agent} />
        </>
      )}
    </StateControls>
  );
}
