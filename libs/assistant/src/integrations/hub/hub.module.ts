import { Module } from '@nestjs/common';
import { ChatModule } from '../../chat/index.js';
import { ConversationsModule } from '../../conversations/index.js';
import { EngineModule } from '../../engine/index.js';
import { GovernanceModule } from '../../governance/index.js';
import { AssistantHttpModule } from '../../http/index.js';
import { PlatformModule } from '../../platform/index.js';
import { Cluster } from './cluster/cluster.service.js';
import { ConversationFeed } from './conversation-feed.service.js';
import { LostTurns } from './lost-turns.service.js';
import { Readers } from './readers.service.js';
import { TurnJoinsController } from './rejoin/turn-joins.controller.js';
import { TurnJoins } from './rejoin/turn-joins.service.js';
import { HubGateway } from './sockets/hub-gateway.service.js';
import { HubNews } from './sockets/hub-news.service.js';
import { HubServer } from './sockets/hub-server.service.js';

@Module({
  imports: [
    AssistantHttpModule,
    PlatformModule,
    ChatModule,
    ConversationsModule,
    GovernanceModule,
    EngineModule,
  ],
  controllers: [TurnJoinsController],
  providers: [
    Cluster,
    ConversationFeed,
    HubGateway,
    HubNews,
    HubServer,
    LostTurns,
    Readers,
    TurnJoins,
  ],
  exports: [TurnJoins],
})
export class HubModule {}
