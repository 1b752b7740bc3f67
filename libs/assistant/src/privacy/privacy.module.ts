import { Module } from '@nestjs/common';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { McpClientModule } from '../mcp-client/mcp-client.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { TurnsModule } from '../turns/turns.module.js';
import { AssistantPrivacy } from './assistant-privacy.service.js';
import { ActorErasureRepository } from './erasure/actor-erasure.repository.js';
import { Eraser } from './erasure/eraser.service.js';
import { ErasureRepository } from './erasure/erasure.repository.js';
import { SubjectErasureRepository } from './erasure/subject-erasure.repository.js';
import { ExportRepository } from './export/export.repository.js';
import { RetentionRepository } from './retention/retention.repository.js';
import { Retention } from './retention/retention.service.js';

/** Retention, export and erasure. It is the one module that knows every table. */
@Module({
  imports: [
    CoreModule,
    ApprovalsModule,
    AuditModule,
    McpClientModule,
    RunsModule,
    ToolsModule,
    TurnsModule,
  ],
  providers: [
    ActorErasureRepository,
    AssistantPrivacy,
    Eraser,
    ErasureRepository,
    ExportRepository,
    Retention,
    RetentionRepository,
    SubjectErasureRepository,
  ],
  exports: [AssistantPrivacy],
})
export class PrivacyModule {}
