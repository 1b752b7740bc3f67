import { Navigate, Outlet, Route, Routes } from 'react-router';
import { useTexts } from '../i18n/texts';
import { AreaHeader } from '../ui/area-header';
import { AgentPage } from './agents/agent-page';
import { AgentsPage } from './agents/agents-page';
import { AuditPage } from './audit-page';
import { ContextPage } from './context-page';
import { DocumentsPage } from './documents/documents-page';
import { ServerPage } from './mcp/server-page';
import { ServersPage } from './mcp/servers-page';
import { Tabs } from './parts/layout';
import { useAdminTexts } from './texts';
import { UsagePage } from './usage-page';
import './admin.css';

export default function AdminArea() {
  const texts = useAdminTexts();
  const title = useTexts().navigation.admin;
  const overview = (
    <>
      <AreaHeader title={title} tabs={<Tabs base="/admin" labels={texts.tabs} />} />
      <Outlet />
    </>
  );
  return (
    <Routes>
      <Route element={overview}>
        <Route path="agents" element={<AgentsPage />} />
        <Route path="context" element={<ContextPage />} />
        <Route path="documents" element={<DocumentsPage />} />
        <Route path="mcp-servers" element={<ServersPage />} />
        <Route path="usage" element={<UsagePage />} />
        <Route path="audit" element={<AuditPage />} />
      </Route>
      <Route path="agents/:id/:tab?" element={<AgentPage />} />
      <Route path="mcp-servers/:id/:tab?" element={<ServerPage />} />
      <Route path="*" element={<Navigate to="/admin/agents" replace />} />
    </Routes>
  );
}
