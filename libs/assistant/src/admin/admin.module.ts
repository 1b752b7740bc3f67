import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { ModelsModule } from '../models/models.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { AgentConfiguration } from './agent-configuration.service.js';
import { AgentChanges } from './agents/agent-changes.repository.js';
import { AgentChoices } from './agents/agent-choices.service.js';
import { AgentEditor } from './agents/agent-editor.service.js';
import { AgentRecords } from './agents/agent-records.service.js';
import { AgentStatesRepository } from './agents/agent-states.repository.js';
import { AgentStates } from './agents/agent-states.service.js';
import { AdminAgentsController } from './agents/agents.controller.js';
import { ContextEditor } from './context/context-editor.service.js';
import { ContextController } from './context/context.controller.js';
import { ContextRepository } from './context/context.repository.js';
import { ReportsController } from './reports/reports.controller.js';
import { ReportsRepository } from './reports/reports.repository.js';
import { ToolProblems } from './tools/tool-problems.service.js';
import { ToolRefusalsRepository } from './tools/tool-refusals.repository.js';
import { AdminToolsController } from './tools/tools.controller.js';

@Module({
  imports: [CoreModule, AgentsModule, AuditModule, ModelsModule, ToolsModule],
  controllers: [AdminAgentsController, AdminToolsController, ContextController, ReportsController],
  providers: [
    AgentChanges,
    AgentChoices,
    AgentConfiguration,
    AgentEditor,
    AgentRecords,
    AgentStates,
    AgentStatesRepository,
    ContextEditor,
    ContextRepository,
    ReportsRepository,
    ToolProblems,
    ToolRefusalsRepository,
  ],
  exports: [AgentConfiguration],
})
export class AdminModule {}
