import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ConversationsModule } from '../conversations/conversations.module.js';
import { CoreModule } from '../core/core.module.js';
import { LedgersModule } from '../ledgers/ledgers.module.js';
import { ModelsModule } from '../models/models.module.js';
import { QuestionsModule } from '../questions/questions.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { ActiveTurns } from './active-turns.service.js';
import { ModelStep } from './model-step.service.js';
import { Situation } from './prompt/situation.service.js';
import { ToolStep } from './tool-step.service.js';
import { TurnCloser } from './turn-closer.service.js';
import { TurnEngine } from './turn-engine.service.js';
import { TurnFeed } from './turn-feed.service.js';
import { TurnRecorder } from './turn-recorder.service.js';
import { TurnsRepository } from './turns.repository.js';

const shared = [ActiveTurns, Situation, TurnCloser, TurnEngine, TurnsRepository];

@Module({
  imports: [
    CoreModule,
    AgentsModule,
    ApprovalsModule,
    AuditModule,
    ConversationsModule,
    LedgersModule,
    ModelsModule,
    QuestionsModule,
    ToolsModule,
  ],
  providers: [...shared, ModelStep, ToolStep, TurnFeed, TurnRecorder],
  exports: shared,
})
export class TurnsModule {}
