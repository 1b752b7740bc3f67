import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ConversationsModule } from '../conversations/conversations.module.js';
import { CoreModule } from '../core/core.module.js';
import { LedgersModule } from '../ledgers/ledgers.module.js';
import { ModelsModule } from '../models/models.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { QuestionsModule } from '../questions/questions.module.js';
import { SubjectsModule } from '../subjects/subjects.module.js';
import { ThreadsModule } from '../threads/threads.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { ActiveTurns } from './active-turns.service.js';
import { Briefings } from './briefings.service.js';
import { ConsultingStep } from './consulting-step.service.js';
import { ModelStep } from './model-step.service.js';
import { Situation } from './prompt/situation.service.js';
import { Referrals } from './referrals.service.js';
import { Resumptions } from './resumptions.service.js';
import { RunLeases } from './run-leases.repository.js';
import { SituationsRepository } from './situations.repository.js';
import { ToolStep } from './tool-step.service.js';
import { TurnCloser } from './turn-closer.service.js';
import { TurnEngine } from './turn-engine.service.js';
import { TurnFeed } from './turn-feed.service.js';
import { TurnRecorder } from './turn-recorder.service.js';
import { TurnsRepository } from './turns.repository.js';

const shared = [
  ActiveTurns,
  Briefings,
  ConsultingStep,
  RunLeases,
  Situation,
  SituationsRepository,
  TurnCloser,
  TurnEngine,
  TurnsRepository,
];

@Module({
  imports: [
    CoreModule,
    AgentsModule,
    ApprovalsModule,
    AuditModule,
    ConversationsModule,
    LedgersModule,
    ModelsModule,
    NotificationsModule,
    QuestionsModule,
    SubjectsModule,
    ThreadsModule,
    ToolsModule,
  ],
  providers: [...shared, ModelStep, Referrals, Resumptions, ToolStep, TurnFeed, TurnRecorder],
  exports: shared,
})
export class TurnsModule {}
