import { Injectable } from '@nestjs/common';
import { Database } from '../core/storage/database.service.js';
import { fromNow, GUARD_HELD, json, type Sql, sql, type Write } from '../core/storage/sql.js';
import { AuditEventEntity } from './audit-event.entity.js';

export type NewAuditRow = Pick<
  AuditEventEntity,
  'type' | 'tenantId' | 'actorId' | 'agentId' | 'channel' | 'details'
>;

export interface Delivery {
  id: string;
  relayedTo: string[];
  isComplete: boolean;
}

@Injectable()
export class AuditRepository {
  constructor(private readonly database: Database) {
    database.register(AuditEventEntity);
  }

  /** The casts are for drivers that send typed parameters. */
  insert(row: NewAuditRow, each: Sql, isRelayed: boolean): Write {
    return sql`
      INSERT INTO nhai.audit_events
        (id, type, tenant_id, actor_id, agent_id, channel, details, occurred_at, relay_at)
      SELECT gen_random_uuid(), ${row.type}::text, ${row.tenantId}::text, ${row.actorId}::text,
        ${row.agentId}::text, ${row.channel}::text, ${json(row.details)}::jsonb || jsonb_strip_nulls(to_jsonb(more)),
        now(), ${isRelayed ? sql`now()` : sql`NULL`}
      FROM (${each}) more WHERE ${GUARD_HELD}`;
  }

  /** Takes due events for `leaseMs`, after which another node may take them. */
  claimDue(limit: number, leaseMs: number): Promise<AuditEventEntity[]> {
    return this.database.rows(sql`
      WITH claimed AS (
        UPDATE nhai.audit_events SET relay_at = ${fromNow(leaseMs)}
        WHERE id IN (
          SELECT id FROM nhai.audit_events WHERE relay_at <= now()
          ORDER BY relay_at LIMIT ${limit} FOR UPDATE SKIP LOCKED)
        RETURNING *)
      SELECT * FROM claimed ORDER BY occurred_at, position`);
  }

  async recordDeliveries(deliveries: Delivery[], retryAfterMs: number): Promise<void> {
    await this.database.rows(sql`
      UPDATE nhai.audit_events event
      SET relay_at = CASE WHEN NOT "isComplete" THEN ${fromNow(retryAfterMs)} END,
        relayed_to = CASE WHEN NOT "isComplete" THEN "relayedTo" END
      FROM json_to_recordset(${json(deliveries)})
        AS delivery (id uuid, "relayedTo" text[], "isComplete" boolean)
      WHERE event.id = delivery.id AND event.relay_at IS NOT NULL`);
  }
}
