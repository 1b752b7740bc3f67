import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { ConsultationsModule } from '../consultations/consultations.module.js';
import { CoreModule } from '../core/core.module.js';
import { LedgersModule } from '../ledgers/ledgers.module.js';
import { ThreadsModule } from '../threads/threads.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { ClientCalls } from './client-calls.service.js';
import { McpEndpoint } from './mcp-endpoint.service.js';
import { McpController } from './mcp.controller.js';
import { ResourceMetadata } from './resource-metadata.service.js';

/** The application as an MCP server. */
@Module({
  imports: [
    CoreModule,
    AgentsModule,
    ApprovalsModule,
    ConsultationsModule,
    LedgersModule,
    ThreadsModule,
    ToolsModule,
  ],
  controllers: [McpController],
  providers: [ClientCalls, McpEndpoint, ResourceMetadata],
})
export class McpServerModule {}
