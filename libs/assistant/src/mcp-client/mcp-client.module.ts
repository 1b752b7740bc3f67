import { Module } from '@nestjs/common';
import { AdminModule } from '../admin/admin.module.js';
import { AgentsModule } from '../agents/agents.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { OutboundModule } from '../outbound/outbound.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { McpHealthIndicator } from './mcp-health.indicator.js';
import { AccessTokens } from './oauth/access-tokens.service.js';
import { AuthorizationServers } from './oauth/authorization-servers.service.js';
import { CallbackController } from './oauth/callback.controller.js';
import { ConnectionsController } from './oauth/connections.controller.js';
import { ConnectionsRepository } from './oauth/connections.repository.js';
import { Connections } from './oauth/connections.service.js';
import { FlowRequests } from './oauth/flow-requests.service.js';
import { FlowsRepository } from './oauth/flows.repository.js';
import { Flows } from './oauth/flows.service.js';
import { SharedConnectionController } from './oauth/shared-connection.controller.js';
import { RemoteTools } from './remote-tools.service.js';
import { Credentials } from './remote/credentials.service.js';
import { RemoteRequests } from './remote/remote-requests.service.js';
import { SessionPool } from './remote/session-pool.service.js';
import { KeyRotation } from './secrets/key-rotation.repository.js';
import { Vault } from './secrets/vault.service.js';
import { McpServersController } from './servers/mcp-servers.controller.js';
import { McpServersRepository } from './servers/mcp-servers.repository.js';
import { McpToolsRepository } from './servers/mcp-tools.repository.js';
import { ServerEditor } from './servers/server-editor.service.js';
import { ToolEditor } from './servers/tool-editor.service.js';

/** Remote MCP servers, as sources of tools. */
@Module({
  imports: [CoreModule, AdminModule, AgentsModule, AuditModule, OutboundModule, ToolsModule],
  controllers: [
    CallbackController,
    ConnectionsController,
    McpServersController,
    SharedConnectionController,
  ],
  providers: [
    AccessTokens,
    AuthorizationServers,
    Connections,
    ConnectionsRepository,
    Credentials,
    FlowRequests,
    Flows,
    FlowsRepository,
    KeyRotation,
    McpHealthIndicator,
    McpServersRepository,
    McpToolsRepository,
    RemoteRequests,
    RemoteTools,
    ServerEditor,
    SessionPool,
    ToolEditor,
    Vault,
  ],
  exports: [Connections, McpHealthIndicator],
})
export class McpClientModule {}
