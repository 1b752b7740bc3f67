import { Injectable } from '@nestjs/common';
import { type AuditEventEntity, toAuditEvent } from '../../audit/audit-event.entity.js';
import type { AuditEvent } from '../../audit/audit-event.js';
import { type Actor, tenantKey } from '../../core/actor.js';
import { Database } from '../../core/storage/database.service.js';
import { allRows, ALWAYS, firstRow, type Sql, sql } from '../../core/storage/sql.js';
import type { DailyUsage, Page } from '../../core/wire.js';
import type { Period } from './period.js';
import type { AuditQueryDto } from './reports.dto.js';

/** A filter that was not given lets every row through. */
function filter(comparison: Sql, value: string | Date | undefined): Sql {
  return value === undefined ? ALWAYS : sql`${comparison} ${value}`;
}

function within(column: Sql, { start, end }: Period): Sql {
  return sql`${filter(sql`${column} >=`, start)} AND ${filter(sql`${column} <`, end)}`;
}

/** An administrator with a tenant sees that tenant alone, and one without sees all. */
function visibleTo(reader: Actor): Sql {
  return tenantKey(reader) === '' ? ALWAYS : sql`tenant_id = ${tenantKey(reader)}`;
}

@Injectable()
export class ReportsRepository {
  constructor(private readonly database: Database) {}

  /** Days are those of UTC, as the budgets' are. The driver would give a `bigint` as text. */
  usage(reader: Actor, period: Period): Promise<DailyUsage[]> {
    return this.database.rows(sql`
      SELECT to_char(utc_day, 'YYYY-MM-DD') AS day, agent_id, count(*)::float8 AS turns,
        sum(tool_calls)::float8 AS tool_calls, sum(input_tokens)::float8 AS input_tokens,
        sum(output_tokens)::float8 AS output_tokens, round(sum(cost)::numeric, 10)::float8 AS cost
      FROM nhai.turns, date(started_at AT TIME ZONE 'UTC') AS utc_day
      WHERE ${visibleTo(reader)} AND ${within(sql`started_at`, period)}
      GROUP BY utc_day, agent_id ORDER BY utc_day, agent_id`);
  }

  async audit(reader: Actor, period: Period, query: AuditQueryDto): Promise<Page<AuditEvent>> {
    const { type, agentId, actorId, page, itemsPerPage } = query;
    const matches = sql`
      FROM nhai.audit_events
      WHERE ${visibleTo(reader)} AND ${within(sql`occurred_at`, period)}
        AND ${filter(sql`type =`, type)} AND ${filter(sql`agent_id =`, agentId)}
        AND ${filter(sql`actor_id =`, actorId)}`;
    const { rows, count } = await this.database.read({
      rows: allRows<AuditEventEntity>(sql`
        SELECT * ${matches} ORDER BY occurred_at DESC, position DESC
        LIMIT ${itemsPerPage} OFFSET ${(page - 1) * itemsPerPage}`),
      count: firstRow<{ total: number }>(sql`SELECT count(*) AS total ${matches}`),
    });
    return { items: rows.map(toAuditEvent), total: count?.total ?? 0 };
  }
}
