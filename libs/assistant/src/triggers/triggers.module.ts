import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/agents.module.js';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { RunsModule } from '../runs/runs.module.js';
import { SubjectsModule } from '../subjects/subjects.module.js';
import { AgentRuns } from './agent-runs.service.js';
import { Firings } from './firings.service.js';
import { PendingTriggersRepository } from './pending/pending-triggers.repository.js';
import { PendingTriggers } from './pending/pending-triggers.service.js';
import { TriggerRegistry } from './trigger-registry.service.js';
import { RawBodies } from './webhooks/raw-bodies.service.js';
import { WebhooksController } from './webhooks/webhooks.controller.js';
import { Webhooks } from './webhooks/webhooks.service.js';

const shared = [AgentRuns, PendingTriggers, TriggerRegistry];

@Module({
  imports: [CoreModule, AgentsModule, AuditModule, RunsModule, SubjectsModule],
  controllers: [WebhooksController],
  providers: [...shared, Firings, PendingTriggersRepository, RawBodies, Webhooks],
  exports: shared,
})
export class TriggersModule {}
