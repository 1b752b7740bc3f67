import { Injectable } from '@nestjs/common';
import { ProposalsRepository, type StoredProposal } from '../../approvals/index.js';
import { Audit, originOf } from '../../governance/index.js';
import { type Caller, Database } from '../../platform/index.js';
import type { Feedback } from '../../wire.js';
import { FeedbackOutbox } from './feedback-outbox.js';
import { scopeKeyOf } from './scope.js';
import { FEEDBACK, FeedbackEntity } from './tables.js';

@Injectable()
export class FeedbackRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly outbox: FeedbackOutbox,
    proposals: ProposalsRepository,
  ) {
    database.register(FeedbackEntity);
    proposals.readFeedbackWith((approvalId, limit) =>
      FEEDBACK.where({ approvalId })
        .orderBy('-givenAt')
        .limit(limit)
        .select(['category', 'text', 'givenAt']),
    );
  }

  find(approvalId: string, actorId: string): Promise<FeedbackEntity | null> {
    return this.database.using(FeedbackEntity, (all) => all.findOneBy({ approvalId, actorId }));
  }

  /** Replaces what the same person said before, audits it, and queues it for the host's sinks. */
  async give(caller: Caller, row: FeedbackEntity, feedback: Feedback): Promise<void> {
    const { approvalId, agentId, agentVersion, toolId, category } = feedback;
    const details = { approvalId, agentVersion, toolId, category };
    const upsert = FEEDBACK.insert(row).onConflict(['approvalId', 'actorId'], row);
    await this.database.commit(upsert.asGuard(), [
      this.audit.event('FeedbackGiven', originOf(caller, agentId), details),
      ...this.outbox.send(feedback),
    ]);
  }
}

export type Circumstances = Pick<
  StoredProposal,
  'tenantId' | 'divisionId' | 'agentId' | 'agentVersion' | 'toolId' | 'subjectType' | 'subjectId'
>;

export function toFeedback<Category>(
  given: Omit<FeedbackEntity, 'category'> & { category: Category },
  proposal: Circumstances,
  actorName = given.actorId,
): Omit<Feedback, 'category'> & { category: Category } {
  const { id, approvalId, actorId, category, text, givenAt } = given;
  const { tenantId, divisionId, agentId, agentVersion, toolId, subjectType, subjectId } = proposal;
  return {
    id,
    approvalId,
    actorId,
    actorName,
    category,
    text,
    at: givenAt.toISOString(),
    tenantId: tenantId || null,
    scopeKey: scopeKeyOf(tenantId, divisionId),
    agentId,
    agentVersion,
    toolId,
    subjectType,
    subjectId,
  };
}
