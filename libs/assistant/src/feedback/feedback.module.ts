import { Module } from '@nestjs/common';
import { AdminModule } from '../admin/admin.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { OutboxModule } from '../core/outbox/outbox.module.js';
import { InboxModule } from '../inbox/inbox.module.js';
import { AdminFeedbackController } from './admin-feedback.controller.js';
import { FeedbackExports } from './feedback-exports.service.js';
import { FeedbackReports } from './feedback-reports.repository.js';
import { FeedbackController } from './feedback.controller.js';
import { FeedbackRepository } from './feedback.repository.js';
import { Feedbacks } from './feedbacks.service.js';

@Module({
  imports: [CoreModule, AdminModule, ApprovalsModule, AuditModule, InboxModule, OutboxModule],
  controllers: [AdminFeedbackController, FeedbackController],
  providers: [FeedbackExports, FeedbackReports, FeedbackRepository, Feedbacks],
})
export class FeedbackModule {}
