import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ConversationsModule } from '../conversations/conversations.module.js';
import { CoreModule } from '../core/core.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { TurnsModule } from '../turns/turns.module.js';
import { ChatDecisions } from './chat-decisions.service.js';
import { ChatMessages } from './chat-messages.service.js';
import { Chats } from './chats.service.js';
import { ConversationsController } from './conversations.controller.js';
import { StatusController } from './status.controller.js';
import { TurnsController } from './turns.controller.js';

@Module({
  imports: [
    CoreModule,
    AgentsModule,
    ApprovalsModule,
    AuditModule,
    ConversationsModule,
    ToolsModule,
    TurnsModule,
  ],
  controllers: [ConversationsController, StatusController, TurnsController],
  providers: [Chats, ChatMessages, ChatDecisions],
})
export class ChatModule {}
