import { Injectable } from '@nestjs/common';
import type { Agent } from '../../agents/index.js';
import { ProposalsRepository } from '../../approvals/index.js';
import type { TurnTotals } from '../../engine/index.js';
import {
  Audit,
  originOf,
  People,
  type SubjectReference,
  systemOrigin,
} from '../../governance/index.js';
import {
  allOf,
  allRows,
  atMost,
  type Caller,
  type Condition,
  Database,
  type Filter,
  Maintenance,
  NOW,
  otherThan,
  type Write,
} from '../../platform/index.js';
import {
  consultationDetailsOf,
  type ConsultationFacts,
  type ToolCall,
  ToolCallsRepository,
} from '../../tools/index.js';
import type { AuditDetails, AuditEventType, Consultation, Page, PageQuery } from '../../wire.js';
import { ConsultationEntity, CONSULTATIONS } from './tables.js';

const LOST_PER_SWEEP = 500;

export interface Begun {
  facts: ConsultationFacts;
  threadId: string;
  asker: Caller;
  askingCall: ToolCall;
  agent: Agent;
  subject: SubjectReference;
}

export function consultationEvent(
  audit: Audit,
  type: AuditEventType,
  { facts, threadId, asker, askingCall, agent, subject }: Begun,
  more: AuditDetails,
): Write {
  return audit.event(type, originOf(asker, agent.id), {
    ...consultationDetailsOf(facts),
    conversationId: threadId,
    invocationId: askingCall.id,
    agentVersion: agent.version,
    subjectType: subject.type,
    subjectId: subject.id,
    ...more,
  });
}

/** Its lock makes an erasure wait until the statement has committed. */
function isOnRecord(id: string): Condition {
  return CONSULTATIONS.where({ id }).lockFor('KEY SHARE').exists();
}

const IS_LOST = CONSULTATIONS.matches({ outcome: 'running', deadlineAt: atMost(NOW) });

@Injectable()
export class ConsultationsRepository {
  constructor(
    private readonly database: Database,
    private readonly calls: ToolCallsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly audit: Audit,
    private readonly people: People,
    maintenance: Maintenance,
  ) {
    database.register(ConsultationEntity);
    maintenance.register('Closing lost consultations', () => this.closeLost());
  }

  /** It has not been erased, and the call that asked still waits for the answer. */
  isStillWanted({ facts, askingCall }: Begun): Condition {
    return allOf(isOnRecord(facts.id), this.calls.isStillHeld(askingCall));
  }

  /** False if its asker or its subject has been erased meanwhile. */
  async end(
    begun: Begun,
    outcome: Consultation['outcome'],
    totals: TurnTotals,
    code: string | null,
  ): Promise<boolean> {
    const { id } = begun.facts;
    const guard = CONSULTATIONS.where({ id, outcome: 'running' })
      .update({ ...totals, outcome })
      .asGuard();
    const details = { status: outcome, code: code ?? undefined };
    const event = consultationEvent(this.audit, 'ConsultationEnded', begun, details);
    if (await this.database.commitPatiently(guard, [event])) return true;
    // The guard also fails when an attempt has committed, and its answer was lost.
    return this.database.holds(isOnRecord(id));
  }

  async pageOf(
    { id: threadId, tenantId }: { id: string; tenantId: string },
    page: Required<PageQuery>,
  ): Promise<Page<Consultation>> {
    const all = CONSULTATIONS.where({ threadId });
    const computed = {
      isLost: IS_LOST,
      proposalCount: this.proposals.countOfConsultation(CONSULTATIONS.c.id),
    };
    const { rows, total } = await this.database.read({
      rows: allRows(all.orderBy('-startedAt', 'id').page(page).select('*', computed)),
      total: all.count(),
    });
    const nameOf = await this.people.namesOf(
      tenantId,
      rows.map(({ askerId }) => askerId),
    );
    const items = rows.map(({ inputTokens, outputTokens, toolCalls, ...row }): Consultation => ({
      id: row.id,
      askerId: row.askerId,
      askerName: nameOf(row.askerId),
      askingAgentId: row.askingAgentId,
      outcome: row.isLost ? 'failed' : row.outcome,
      usage: { inputTokens, outputTokens, toolCalls },
      proposalCount: row.proposalCount,
      source: row.source,
      dataVersion: row.dataVersion,
      createdAt: row.startedAt.toISOString(),
    }));
    return { items, total };
  }

  /** One that is under way gets its end in the audit. */
  async delete(which: Filter<ConsultationEntity>): Promise<void> {
    const running = CONSULTATIONS.where({ ...which, outcome: 'running' }).select();
    for (const consultation of await this.database.rows(running))
      await this.cutShort(consultation, 'cancelled');
    const ended = CONSULTATIONS.where({ ...which, outcome: otherThan('running' as const) });
    await this.database.rows(ended.delete().alone());
  }

  private async closeLost(): Promise<void> {
    const lost = CONSULTATIONS.where({}, IS_LOST).orderBy('deadlineAt').limit(LOST_PER_SWEEP);
    for (const consultation of await this.database.rows(lost.select()))
      await this.cutShort(consultation, 'failed');
  }

  /** For one whose own node will not end it. An erasure cancels and deletes it, and one whose node died has failed. */
  private async cutShort(found: ConsultationEntity, status: 'cancelled' | 'failed'): Promise<void> {
    const running = CONSULTATIONS.where({ id: found.id, outcome: 'running' });
    const change = status === 'cancelled' ? running.delete() : running.update({ outcome: status });
    const details = { ...consultationDetailsOf(found), conversationId: found.threadId, status };
    await this.database.commit(change.asGuard(), [
      this.audit.event('ConsultationEnded', systemOrigin(found.tenantId, found.agentId), details),
    ]);
  }
}
