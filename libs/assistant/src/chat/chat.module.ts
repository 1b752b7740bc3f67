import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { ApprovalsModule } from '../approvals/index.js';
import { ConsultationsModule } from '../consultations/index.js';
import { ConversationsModule } from '../conversations/index.js';
import { EngineModule } from '../engine/index.js';
import { FilesModule } from '../files/index.js';
import { GovernanceModule } from '../governance/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { MemoriesModule } from '../memories/index.js';
import { PlatformModule } from '../platform/index.js';
import { RunsModule } from '../runs/index.js';
import { ToolsModule } from '../tools/index.js';
import { ChannelCallers } from './channels/channel-callers.service.js';
import { ConversationMessages } from './channels/conversation-messages.service.js';
import { ConversationTurns } from './channels/conversation-turns.service.js';
import { Proposals } from './channels/proposals.service.js';
import { ChatDecisions } from './chat-decisions.service.js';
import { ChatMessages } from './chat-messages.service.js';
import { Chats } from './chats.service.js';
import { ConversationsController } from './conversations.controller.js';
import { OutcomeMessages } from './outcome-messages.service.js';
import { PageActionsController } from './page-actions.controller.js';
import { PageAnswers } from './page-answers.service.js';
import { PersonTurns } from './person-turns.service.js';
import { Replacements } from './replacing/replacements.service.js';
import { StatusController } from './status.controller.js';
import { ConversationPagesRepository } from './store/conversation-pages.repository.js';
import { PostMessage } from './store/post-message.transition.js';
import { ReplaceMessages } from './store/replace-messages.transition.js';
import { ReplacementsRepository } from './store/replacements.repository.js';
import { ResumeTurn } from './store/resume-turn.transition.js';
import { TurnInputsRepository } from './store/turn-inputs.repository.js';
import { TurnsController } from './turns.controller.js';
import { WaitingTurns } from './waiting-turns.service.js';

const shared = [
  ChatDecisions,
  ChatMessages,
  Chats,
  ConversationMessages,
  ConversationTurns,
  PageAnswers,
  Proposals,
];

@Module({
  imports: [
    AssistantHttpModule,
    PlatformModule,
    AgentsModule,
    ApprovalsModule,
    FilesModule,
    GovernanceModule,
    MemoriesModule,
    ConsultationsModule,
    ConversationsModule,
    RunsModule,
    ToolsModule,
    EngineModule,
  ],
  controllers: [ConversationsController, PageActionsController, StatusController, TurnsController],
  providers: [
    ...shared,
    ChannelCallers,
    OutcomeMessages,
    PersonTurns,
    Replacements,
    WaitingTurns,
    ConversationPagesRepository,
    TurnInputsRepository,
    ReplacementsRepository,
    PostMessage,
    ReplaceMessages,
    ResumeTurn,
  ],
  exports: shared,
})
export class ChatModule {}
