import { Module } from '@nestjs/common';
import { AdminModule } from '../admin/admin.module.js';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalPoliciesModule } from '../approval-policies/approval-policies.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { ConversationsModule } from '../conversations/conversations.module.js';
import { CoreModule } from '../core/core.module.js';
import { LedgersModule } from '../ledgers/ledgers.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { SubjectsModule } from '../subjects/subjects.module.js';
import { ThreadsModule } from '../threads/threads.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { TriggersModule } from '../triggers/triggers.module.js';
import { TurnsModule } from '../turns/turns.module.js';
import { AdminConsultationsController } from './configuration/admin-consultations.controller.js';
import { ConsultationChanges } from './configuration/consultation-changes.repository.js';
import { ConsultationEditor } from './configuration/consultation-editor.service.js';
import { ConsultationRules } from './configuration/consultation-rules.service.js';
import { KnownConsultations } from './configuration/known-consultations.service.js';
import { ConsultationsController } from './consultations.controller.js';
import { ConsultationsRepository } from './consultations.repository.js';
import { Consultations } from './consultations.service.js';
import { ConsultedTurns } from './consulted-turns.service.js';
import { Leaves } from './leaves.service.js';
import { Requests } from './requests.service.js';
import { Routes } from './routes.service.js';
import { ThreadKnowledge } from './thread-knowledge.service.js';

const shared = [Consultations, Leaves];

@Module({
  imports: [
    CoreModule,
    AdminModule,
    AgentsModule,
    ApprovalPoliciesModule,
    ApprovalsModule,
    AuditModule,
    ConversationsModule,
    LedgersModule,
    RunsModule,
    SubjectsModule,
    ThreadsModule,
    ToolsModule,
    TriggersModule,
    TurnsModule,
  ],
  controllers: [AdminConsultationsController, ConsultationsController],
  providers: [
    ...shared,
    ConsultationChanges,
    ConsultationEditor,
    ConsultationRules,
    ConsultationsRepository,
    ConsultedTurns,
    KnownConsultations,
    Requests,
    Routes,
    ThreadKnowledge,
  ],
  exports: shared,
})
export class ConsultationsModule {}
