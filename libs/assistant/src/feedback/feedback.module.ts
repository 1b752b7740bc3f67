import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { ApprovalsModule } from '../approvals/index.js';
import { ConversationsModule } from '../conversations/index.js';
import { EngineModule } from '../engine/index.js';
import { GovernanceModule } from '../governance/index.js';
import { AssistantHttpModule } from '../http/index.js';
import { PlatformModule } from '../platform/index.js';
import { ToolsModule } from '../tools/index.js';
import { AdminFeedbackController } from './admin-feedback.controller.js';
import { FeedbackController } from './feedback.controller.js';
import { Feedbacks } from './feedbacks.service.js';
import { RatingsController } from './ratings.controller.js';
import { Ratings } from './ratings.service.js';
import { Rehearsals } from './replays/rehearsals.service.js';
import { ReplayWorker } from './replays/replay-worker.service.js';
import { ReplaysController } from './replays/replays.controller.js';
import { ReportsController } from './reports.controller.js';
import { AuditLogRepository } from './store/audit-log.repository.js';
import { FeedbackOutbox } from './store/feedback-outbox.js';
import { FeedbackRecords } from './store/feedback-records.js';
import { FeedbackRepository } from './store/feedback.repository.js';
import { RatingsRepository } from './store/ratings.repository.js';
import { ReplaysRepository } from './store/replays.repository.js';
import { ReportsRepository } from './store/reports.repository.js';
import { FeedbackAndInputs } from './store/story-sources.js';
import { UsageRepository } from './store/usage.repository.js';

@Module({
  imports: [
    AssistantHttpModule,
    PlatformModule,
    AgentsModule,
    ApprovalsModule,
    ConversationsModule,
    GovernanceModule,
    EngineModule,
    ToolsModule,
  ],
  controllers: [
    AdminFeedbackController,
    FeedbackController,
    RatingsController,
    ReplaysController,
    ReportsController,
  ],
  providers: [
    AuditLogRepository,
    FeedbackAndInputs,
    FeedbackOutbox,
    FeedbackRecords,
    FeedbackRepository,
    Feedbacks,
    Ratings,
    RatingsRepository,
    Rehearsals,
    ReplaysRepository,
    ReplayWorker,
    ReportsRepository,
    UsageRepository,
  ],
})
export class FeedbackModule {}
