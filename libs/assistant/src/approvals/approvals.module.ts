import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { ToolsModule } from '../tools/tools.module.js';
import { CallRecovery } from './call-recovery.service.js';
import { Decisions } from './decisions.service.js';
import { Presenters } from './presenters.service.js';
import { ProposalVerifier } from './proposal-verifier.service.js';
import { ProposalsRepository } from './proposals.repository.js';
import { ProposalLedger } from './proposal-ledger.service.js';

const shared = [Decisions, ProposalLedger, ProposalsRepository];

@Module({
  imports: [CoreModule, AgentsModule, AuditModule, NotificationsModule, ToolsModule],
  providers: [...shared, CallRecovery, Presenters, ProposalVerifier],
  exports: shared,
})
export class ApprovalsModule {}
