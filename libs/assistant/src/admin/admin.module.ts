import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalPoliciesModule } from '../approval-policies/approval-policies.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { ModelsModule } from '../models/models.module.js';
import { SubjectSetsModule } from '../subjects/subject-sets.module.js';
import { SubjectsModule } from '../subjects/subjects.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { AgentConfiguration } from './agent-configuration.service.js';
import { AgentChanges } from './agents/agent-changes.repository.js';
import { AgentChoices } from './agents/agent-choices.service.js';
import { AgentEditor } from './agents/agent-editor.service.js';
import { AgentRecords } from './agents/agent-records.service.js';
import { AgentStatesRepository } from './agents/agent-states.repository.js';
import { AgentStates } from './agents/agent-states.service.js';
import { AdminAgentsController } from './agents/agents.controller.js';
import { AdminChoicesController } from './agents/choices.controller.js';
import { PolicyChoices } from './agents/policy-choices.service.js';
import { RunChoices } from './agents/run-choices.service.js';
import { ContextEditor } from './context/context-editor.service.js';
import { ContextController } from './context/context.controller.js';
import { ContextRepository } from './context/context.repository.js';
import { ReportsController } from './reports/reports.controller.js';
import { ReportsRepository } from './reports/reports.repository.js';
import { ToolProblems } from './tools/tool-problems.service.js';
import { ToolRefusalsRepository } from './tools/tool-refusals.repository.js';
import { AdminToolsController } from './tools/tools.controller.js';

@Module({
  imports: [
    CoreModule,
    AgentsModule,
    ApprovalPoliciesModule,
    AuditModule,
    ModelsModule,
    SubjectSetsModule,
    SubjectsModule,
    ToolsModule,
  ],
  controllers: [
    AdminAgentsController,
    AdminChoicesController,
    AdminToolsController,
    ContextController,
    ReportsController,
  ],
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
    PolicyChoices,
    ReportsRepository,
    RunChoices,
    ToolProblems,
    ToolRefusalsRepository,
  ],
  exports: [AgentConfiguration, AgentChoices, AgentRecords, PolicyChoices],
})
export class AdminModule {}
