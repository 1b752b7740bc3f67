import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ConsultationsModule } from '../consultations/consultations.module.js';
import { ConversationsModule } from '../conversations/conversations.module.js';
import { CoreModule } from '../core/core.module.js';
import { InboxModule } from '../inbox/inbox.module.js';
import { LedgersModule } from '../ledgers/ledgers.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { QuestionsModule } from '../questions/questions.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { ThreadsModule } from '../threads/threads.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { TurnsModule } from '../turns/turns.module.js';
import { ChannelCallers } from './channels/channel-callers.service.js';
import { ConversationMessages } from './channels/conversation-messages.service.js';
import { ConversationTurns } from './channels/conversation-turns.service.js';
import { Proposals } from './channels/proposals.service.js';
import { ChatAnnouncer } from './chat-announcer.service.js';
import { ChatAnswers } from './chat-answers.service.js';
import { ChatDecisions } from './chat-decisions.service.js';
import { ChatMessages } from './chat-messages.service.js';
import { Chats } from './chats.service.js';
import { ConversationsController } from './conversations.controller.js';
import { OutcomeMessages } from './outcome-messages.service.js';
import { PersonDrivers } from './person-drivers.service.js';
import { RunResumer } from './run-resumer.service.js';
import { StatusController } from './status.controller.js';
import { TurnResumer } from './turn-resumer.service.js';
import { TurnsController } from './turns.controller.js';
import { WaitingTurns } from './waiting-turns.service.js';

const shared = [
  ChatAnswers,
  ChatDecisions,
  ChatMessages,
  Chats,
  ConversationMessages,
  ConversationTurns,
  Proposals,
];

@Module({
  imports: [
    CoreModule,
    AgentsModule,
    ApprovalsModule,
    AuditModule,
    ConsultationsModule,
    ConversationsModule,
    InboxModule,
    LedgersModule,
    NotificationsModule,
    QuestionsModule,
    RunsModule,
    ThreadsModule,
    ToolsModule,
    TurnsModule,
  ],
  controllers: [ConversationsController, StatusController, TurnsController],
  providers: [
    ...shared,
    ChannelCallers,
    ChatAnnouncer,
    OutcomeMessages,
    PersonDrivers,
    RunResumer,
    TurnResumer,
    WaitingTurns,
  ],
  exports: shared,
})
export class ChatModule {}
