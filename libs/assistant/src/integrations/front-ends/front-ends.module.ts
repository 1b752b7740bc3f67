import { Module } from '@nestjs/common';
import { AgentsModule } from '../../agents/index.js';
import { ChatModule } from '../../chat/index.js';
import { ConversationsModule } from '../../conversations/index.js';
import { EngineModule } from '../../engine/index.js';
import { FilesModule } from '../../files/index.js';
import { AssistantHttpModule } from '../../http/index.js';
import { PlatformModule } from '../../platform/index.js';
import { FrontEndChats } from './front-end-chats.service.js';
import { FrontEndTurns } from './front-end-turns.service.js';

/** What AG-UI and the AI SDK's stream have in common. */
@Module({
  imports: [
    AssistantHttpModule,
    PlatformModule,
    AgentsModule,
    ChatModule,
    ConversationsModule,
    EngineModule,
    FilesModule,
  ],
  providers: [FrontEndChats, FrontEndTurns],
  exports: [FrontEndChats, FrontEndTurns],
})
export class FrontEndsModule {}
