import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ConversationsModule } from '../conversations/conversations.module.js';
import { CoreModule } from '../core/core.module.js';
import { SubjectsModule } from '../subjects/subjects.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { ConversationAccess } from './conversation-access.service.js';
import { Mandates } from './mandates.service.js';
import { ThreadsRepository } from './threads.repository.js';
import { WorkingMemory } from './working-memory.service.js';

const shared = [ConversationAccess, Mandates, ThreadsRepository];

@Module({
  imports: [
    CoreModule,
    AgentsModule,
    AuditModule,
    ConversationsModule,
    SubjectsModule,
    ToolsModule,
  ],
  providers: [...shared, WorkingMemory],
  exports: shared,
})
export class ThreadsModule {}
