import { Injectable } from '@nestjs/common';
import { hashJson } from '../../core/hash.js';
import { Database } from '../../core/storage/database.service.js';
import { fromNow, GUARD_HELD, json, sql, type Sql, type Write } from '../../core/storage/sql.js';
import type { RunInput } from '../../runs/run-input.js';
import { PendingTriggerEntity } from './pending-trigger.entity.js';

export type PendingTrigger = PendingTriggerEntity;

@Injectable()
export class PendingTriggersRepository {
  constructor(private readonly database: Database) {
    database.register(PendingTriggerEntity);
  }

  /** It reads nothing, so it never makes a transaction of the host's wait for another. */
  insert(inputs: readonly RunInput[]): Write {
    const rows = inputs.map((input) => {
      const { tenantId = '', agentId, subject } = input;
      return {
        key: hashJson([tenantId, agentId, subject.type, subject.id]),
        input: JSON.stringify(input),
      };
    });
    return sql`
      INSERT INTO nhai.pending_triggers (thread_key, input, due_at, created_at)
      SELECT given.key, given.input::json, now(), now()
      FROM json_to_recordset(${json(rows)}) AS given (key text, input text) WHERE ${GUARD_HELD}`;
  }

  /** Leases the first input of each thread, if it is due. Those that keep failing come last. */
  claimFirsts(limit: number, leaseMs: number): Promise<PendingTrigger[]> {
    const firsts = sql`SELECT min(position) FROM nhai.pending_triggers GROUP BY thread_key`;
    return this.claim(firsts, limit, leaseMs);
  }

  async claimFirstOf(threadKey: string, leaseMs: number): Promise<PendingTrigger | undefined> {
    const first = sql`
      SELECT min(position) FROM nhai.pending_triggers WHERE thread_key = ${threadKey}`;
    return (await this.claim(first, 1, leaseMs))[0];
  }

  async postpone(position: string, delayMs: number): Promise<void> {
    await this.database.rows(sql`
      UPDATE nhai.pending_triggers SET failures = failures + 1, due_at = ${fromNow(delayMs)}
      WHERE position = ${position}`);
  }

  /** A condition. Its lock makes an erasure wait. */
  isStillPending(position: string): Sql {
    return sql`EXISTS (SELECT FROM nhai.pending_triggers WHERE position = ${position} FOR KEY SHARE)`;
  }

  /** A guard: it holds for whoever removes the row. */
  remove(position: string): Sql {
    return sql`DELETE FROM nhai.pending_triggers WHERE position = ${position} RETURNING position`;
  }

  private claim(positions: Sql, limit: number, leaseMs: number): Promise<PendingTrigger[]> {
    return this.database.rows(sql`
      WITH due AS MATERIALIZED (
        SELECT position FROM nhai.pending_triggers
        WHERE position IN (${positions}) AND due_at <= now()
        ORDER BY failures, position LIMIT ${limit} FOR UPDATE SKIP LOCKED)
      UPDATE nhai.pending_triggers SET due_at = ${fromNow(leaseMs)}
      WHERE position IN (SELECT position FROM due)
      RETURNING *`);
  }
}
