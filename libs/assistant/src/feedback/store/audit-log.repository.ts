import { Injectable } from '@nestjs/common';
import { Agents } from '../../agents/index.js';
import { CONVERSATIONS_VIEW as CONVERSATIONS } from '../../conversations/index.js';
import {
  AUDIT_VIEW as EVENTS,
  type Period,
  storedNameOf,
  toAuditEvent,
  visibleTo,
  within,
} from '../../governance/index.js';
import { type Actor, allRows, Database, expression } from '../../platform/index.js';
import type { AuditEvent, AuditQuery, Page, PageQuery, ThreadKey } from '../../wire.js';
import { fitsFilters } from './audit-filters.js';

const { tenantId, actorId, details, occurredAt } = EVENTS.c;
const { agentId, subjectType, subjectId } = CONVERSATIONS.c;

const THREAD = expression<ThreadKey | null>`(${CONVERSATIONS.where({
  id: expression<string>`(${details} ->> 'conversationId')::uuid`,
  kind: 'thread',
  tenantId,
}).select([], {
  key: expression`json_build_object('agentId', ${agentId}, 'subjectType', ${subjectType}, 'subjectId', ${subjectId})`,
})})`;

/** What administrators read of the audit. It is above `governance` because it joins threads and proposals. */
@Injectable()
export class AuditLogRepository {
  constructor(
    private readonly database: Database,
    private readonly agents: Agents,
  ) {}

  /** Newest first. */
  async list(
    reader: Actor,
    period: Period,
    asked: AuditQuery & Required<PageQuery>,
  ): Promise<Page<AuditEvent>> {
    const events = EVENTS.where(
      {},
      visibleTo(reader),
      within(occurredAt, period),
      fitsFilters(reader, asked, this.agents.all),
    );
    const lookedUp = { actorName: storedNameOf(tenantId, actorId), thread: THREAD };
    const { rows, total } = await this.database.read({
      rows: allRows(events.orderBy('-occurredAt', '-position').page(asked).select('*', lookedUp)),
      total: events.count(),
    });
    const items = rows.map((row) => ({
      ...toAuditEvent(row),
      actorName: row.actorName ?? undefined,
      thread: row.thread ?? undefined,
    }));
    return { items, total };
  }
}
