import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { ApprovalsModule } from '../approvals/index.js';
import { ConversationsModule } from '../conversations/index.js';
import { GovernanceModule } from '../governance/index.js';
import { ModelsModule } from '../models/index.js';
import { PlatformModule } from '../platform/index.js';
import { ToolsModule } from '../tools/index.js';
import { ActiveTurns } from './active-turns.service.js';
import { Briefings } from './briefings.service.js';
import { ModelStep } from './model-step.service.js';
import { PlanStep } from './plan-step.service.js';
import { Situation } from './prompt/situation.service.js';
import { Resumptions } from './resumptions.service.js';
import { ToolSearch } from './search/tool-search.service.js';
import { EndTurn } from './store/end-turn.transition.js';
import { HistoriesRepository } from './store/histories.repository.js';
import { LeaseRun } from './store/lease-run.transition.js';
import { PauseTurn } from './store/pause-turn.transition.js';
import { RecordCall } from './store/record-call.transition.js';
import { SituationsRepository } from './store/situations.repository.js';
import { StartTurn } from './store/start-turn.transition.js';
import { TurnRecords } from './store/turn-records.js';
import { TurnsRepository } from './store/turns.repository.js';
import { Summaries } from './summaries/summaries.service.js';
import { ToolStep } from './tool-step.service.js';
import { TurnCloser } from './turn-closer.service.js';
import { TurnEngine } from './turn-engine.service.js';
import { TurnImages } from './turn-images.service.js';
import { TurnRecorder } from './turn-recorder.service.js';

const shared = [
  ActiveTurns,
  Briefings,
  HistoriesRepository,
  LeaseRun,
  RecordCall,
  Resumptions,
  SituationsRepository,
  StartTurn,
  Summaries,
  ToolSearch,
  ToolStep,
  PlanStep,
  TurnCloser,
  TurnEngine,
  TurnRecorder,
  TurnsRepository,
];

@Module({
  imports: [
    PlatformModule,
    AgentsModule,
    ApprovalsModule,
    GovernanceModule,
    ConversationsModule,
    ModelsModule,
    ToolsModule,
  ],
  providers: [...shared, EndTurn, ModelStep, PauseTurn, Situation, TurnImages, TurnRecords],
  exports: shared,
})
export class EngineModule {}
