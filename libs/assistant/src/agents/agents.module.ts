import { Module } from '@nestjs/common';
import { ApprovalPoliciesModule } from '../approval-policies/approval-policies.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { ModelsModule } from '../models/models.module.js';
import { SubjectsModule } from '../subjects/subjects.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { AgentResolver } from './agent-resolver.service.js';
import { AgentsRepository } from './agents.repository.js';
import { Agents } from './agents.service.js';
import { ChatProfiles } from './chat-profiles.service.js';
import { CodeAgents } from './code-agents.service.js';
import { ApplicationContexts } from './configuration/application-context.service.js';
import { ConfigurationRepository } from './configuration/configuration.repository.js';
import { LiveConfiguration } from './configuration/live-configuration.service.js';
import { InstructionComposer } from './instructions/instruction-composer.service.js';
import { PreferencesController } from './preferences/preferences.controller.js';
import { PreferencesRepository } from './preferences/preferences.repository.js';
import { RunChecks } from './run/run-checks.service.js';
import { ServiceAccounts } from './run/service-accounts.service.js';

const shared = [
  AgentResolver,
  Agents,
  AgentsRepository,
  ApplicationContexts,
  LiveConfiguration,
  ChatProfiles,
  CodeAgents,
  InstructionComposer,
  PreferencesRepository,
  ServiceAccounts,
];

@Module({
  imports: [
    CoreModule,
    ApprovalPoliciesModule,
    AuditModule,
    ModelsModule,
    SubjectsModule,
    ToolsModule,
  ],
  controllers: [PreferencesController],
  providers: [...shared, ConfigurationRepository, RunChecks],
  exports: shared,
})
export class AgentsModule {}
