import { Module } from '@nestjs/common';
import { AdminModule } from '../admin/admin.module.js';
import { AgentsModule } from '../agents/agents.module.js';
import { ApprovalsModule } from '../approvals/approvals.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { LedgersModule } from '../ledgers/ledgers.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { TurnsModule } from '../turns/turns.module.js';
import { Rehearsals } from './rehearsals.service.js';
import { ReplayStarts } from './replay-starts.service.js';
import { ReplayWork } from './replay-work.repository.js';
import { ReplayWorker } from './replay-worker.service.js';
import { ReplaysController } from './replays.controller.js';
import { ReplaysRepository } from './replays.repository.js';

@Module({
  imports: [
    CoreModule,
    AdminModule,
    AgentsModule,
    ApprovalsModule,
    AuditModule,
    LedgersModule,
    ToolsModule,
    TurnsModule,
  ],
  controllers: [ReplaysController],
  providers: [Rehearsals, ReplaysRepository, ReplayStarts, ReplayWork, ReplayWorker],
})
export class ReplaysModule {}
