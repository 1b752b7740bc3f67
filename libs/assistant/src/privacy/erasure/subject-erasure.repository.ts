import { Injectable } from '@nestjs/common';
import { threadIdOf } from '../../conversations/thread-id.js';
import { Database } from '../../core/storage/database.service.js';
import { type Sql, sql, type Write } from '../../core/storage/sql.js';
import type { SubjectReference } from '../../subjects/subject.js';
import type { Scope } from './scope.js';

function isOn(tenantId: string, { type, id }: SubjectReference): Sql {
  return sql`tenant_id = ${tenantId} AND subject_type = ${type} AND subject_id = ${id}`;
}

/** `reference` is an expression for JSON. */
function refersTo({ type, id }: SubjectReference, reference: Sql): Sql {
  return sql`${reference} ->> 'type' = ${type} AND ${reference} ->> 'id' = ${id}`;
}

/** What goes when a subject is erased. */
@Injectable()
export class SubjectErasureRepository {
  constructor(private readonly database: Database) {}

  async scopeOf(tenantId: string, subject: SubjectReference): Promise<Scope> {
    // A consultation names its thread, which need not exist.
    const agents = await this.database.rows<{ id: string }>(sql`SELECT id FROM nhai.agents`);
    const threadIds = agents.map(({ id }) => threadIdOf(tenantId, id, subject));
    const threads = sql`SELECT id FROM nhai.conversations WHERE kind = 'thread' AND ${isOn(tenantId, subject)}`;
    return {
      tenantId,
      conversations: threads,
      consultations: sql`SELECT id FROM nhai.consultations WHERE thread_id = ANY (${threadIds})`,
      calls: sql`SELECT id FROM nhai.tool_calls WHERE conversation_id IN (${threads})
        UNION SELECT id FROM nhai.tool_calls
          WHERE turn_id IS NULL AND tenant_id = ${tenantId} AND ${refersTo(subject, sql`thread -> 'subject'`)}
        UNION SELECT invocation_id FROM nhai.proposals WHERE (${isOn(tenantId, subject)})
          OR (tenant_id = ${tenantId} AND ${refersTo(subject, sql`target`)})`,
      work: sql`SELECT id FROM nhai.turns WHERE conversation_id IN (${threads})
        UNION SELECT id FROM nhai.runs WHERE conversation_id IN (${threads})`,
    };
  }

  /** One that leaves the tenant to its subject is rejected, and deleted, when that is not found. */
  async deletePendingTriggers(tenantId: string, subject: SubjectReference): Promise<void> {
    await this.database.rows(sql`
      DELETE FROM nhai.pending_triggers
      WHERE ${refersTo(subject, sql`input -> 'subject'`)} AND coalesce(input ->> 'tenantId', '') = ${tenantId}`);
  }

  async deleteRest(tenantId: string, subject: SubjectReference, event: Write): Promise<void> {
    await this.database.commit(sql`SELECT`, [
      sql`DELETE FROM nhai.subject_members WHERE ${isOn(tenantId, subject)}`,
      sql`DELETE FROM nhai.outbox
        WHERE topic = 'feedback' AND coalesce(payload ->> 'tenantId', '') = ${tenantId}
          AND payload ->> 'subjectType' = ${subject.type} AND payload ->> 'subjectId' = ${subject.id}`,
      event,
    ]);
  }
}
