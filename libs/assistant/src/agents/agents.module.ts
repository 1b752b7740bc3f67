import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { ModelsModule } from '../models/models.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { AgentsRepository } from './agents.repository.js';
import { Agents } from './agents.service.js';
import { ChatProfiles } from './chat-profiles.service.js';
import { CodeAgents } from './code-agents.service.js';
import { InstructionComposer } from './instructions/instruction-composer.service.js';
import { PreferencesController } from './preferences/preferences.controller.js';
import { PreferencesRepository } from './preferences/preferences.repository.js';

const shared = [Agents, ChatProfiles, CodeAgents, InstructionComposer, PreferencesRepository];

@Module({
  imports: [CoreModule, AuditModule, ModelsModule, ToolsModule],
  controllers: [PreferencesController],
  providers: [...shared, AgentsRepository],
  exports: shared,
})
export class AgentsModule {}
