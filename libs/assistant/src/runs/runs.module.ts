import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { ApprovalsModule } from '../approvals/index.js';
import { ConversationsModule } from '../conversations/index.js';
import { EngineModule } from '../engine/index.js';
import { GovernanceModule } from '../governance/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { PlatformModule } from '../platform/index.js';
import { ToolsModule } from '../tools/index.js';
import { HandOffs } from './hand-offs.service.js';
import { InlineProposals } from './inline-proposals.service.js';
import { SubjectWork } from './overview/subject-work.service.js';
import { WorkOverview } from './overview/work-overview.service.js';
import { RunPreviewsController } from './previews/run-previews.controller.js';
import { RunTools } from './previews/run-tools.service.js';
import { RunCancels } from './run-cancels.service.js';
import { RunIntake } from './run-intake.service.js';
import { RunJobs } from './run-jobs.service.js';
import { RunJournals } from './run-journals.service.js';
import { RunTranscripts } from './run-transcripts.service.js';
import { RunViews } from './run-views.service.js';
import { RunWorker } from './run-worker.service.js';
import { Runner } from './runner.service.js';
import { ScheduleFirings } from './schedules/schedule-firings.service.js';
import { Schedules } from './schedules/schedules.service.js';
import { CancelRun } from './store/cancel-run.transition.js';
import { DeferFirings } from './store/defer-firings.transition.js';
import { PendingTriggersRepository } from './store/pending-triggers.repository.js';
import { QueueRun } from './store/queue-run.transition.js';
import { RunRecords } from './store/run-records.js';
import { RunsRepository } from './store/runs.repository.js';
import { SchedulesRepository } from './store/schedules.repository.js';
import { StartRun } from './store/start-run.transition.js';
import { ThreadsController } from './threads.controller.js';
import { Threads } from './threads.service.js';
import { AgentRuns } from './triggers/agent-runs.service.js';
import { Firings } from './triggers/firings.service.js';
import { PendingTriggers } from './triggers/pending/pending-triggers.service.js';
import { TriggerRegistry } from './triggers/trigger-registry.service.js';
import { WebhooksController } from './triggers/webhooks/webhooks.controller.js';
import { Webhooks } from './triggers/webhooks/webhooks.service.js';

const shared = [
  AgentRuns,
  RunIntake,
  RunsRepository,
  RunWorker,
  SubjectWork,
  Threads,
  TriggerRegistry,
];

@Module({
  imports: [
    AssistantHttpModule,
    PlatformModule,
    AgentsModule,
    ApprovalsModule,
    GovernanceModule,
    ConversationsModule,
    ToolsModule,
    EngineModule,
  ],
  controllers: [RunPreviewsController, ThreadsController, WebhooksController],
  providers: [
    RunViews,
    ...shared,
    CancelRun,
    DeferFirings,
    Firings,
    HandOffs,
    InlineProposals,
    PendingTriggers,
    PendingTriggersRepository,
    QueueRun,
    RunCancels,
    RunJobs,
    RunJournals,
    Runner,
    RunRecords,
    RunTools,
    RunTranscripts,
    ScheduleFirings,
    Schedules,
    SchedulesRepository,
    StartRun,
    Webhooks,
    WorkOverview,
  ],
  exports: shared,
})
export class RunsModule {}
