import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ChatModule } from '../chat/chat.module.js';
import { ConversationsModule } from '../conversations/conversations.module.js';
import { CoreModule } from '../core/core.module.js';
import { AgUiController } from './ag-ui.controller.js';
import { AgUiRuns } from './ag-ui-runs.service.js';
import { ParserBypass } from './parser-bypass.service.js';
import { StoredThreads } from './stored-threads.service.js';

@Module({
  imports: [CoreModule, AgentsModule, ChatModule, ConversationsModule],
  controllers: [AgUiController],
  providers: [AgUiRuns, ParserBypass, StoredThreads],
})
export class AgUiModule {}
