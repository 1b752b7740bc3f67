import { randomInt } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Actor, tenantKey } from '../core/actor.js';
import type { Limits } from '../core/options/limits.js';
import { Settings } from '../core/options/settings.service.js';
import { Database } from '../core/storage/database.service.js';
import {
  allRows,
  countOf,
  firstRow,
  fromNow,
  GUARD_HELD,
  insertWhere,
  json,
  type Read,
  sql,
  type Sql,
  type Write,
} from '../core/storage/sql.js';
import type { TurnErrorCode } from '../core/wire.js';
import type { EarlierRun } from './prompt/thread-blocks.js';
import {
  type Checkpoint,
  type TurnEnd,
  TurnEntity,
  type TurnIdentity,
  type TurnTotals,
} from './turn.entity.js';
import type { Pause, TurnProgress } from './turn.js';

export type TurnState = Pick<TurnEntity, 'id' | 'conversationId' | 'status' | 'errorCode'>;

export type OpenTurn = Pick<TurnEntity, keyof TurnEntity> & {
  /** Its deadline has passed. */
  isDue: boolean;
  /** That, and no worker is going to take it, so it is to be closed. */
  isOverdue: boolean;
};

export const FOR_A_WORKER = sql`(kind = 'run' AND status IN ('running', 'queued'))`;

const OPEN_COLUMNS = sql`*, coalesce(deadline_at <= now(), false) AS is_due,
  coalesce(deadline_at <= now(), false) AND NOT ${FOR_A_WORKER} AS is_overdue`;

/** In whole milliseconds, so that it is the same after a round trip through a `Date`. */
function expiryIn(lifetimeMs: number): Sql {
  return sql`date_trunc('milliseconds', ${fromNow(lifetimeMs)})`;
}

export function stillOwned({ id, fence }: TurnIdentity): Sql {
  return sql`id = ${id} AND fence = ${fence} AND status = 'running'`;
}

function runningFor(tenantId: string, actorId: string): Sql {
  return sql`tenant_id = ${tenantId} AND actor_id = ${actorId} AND status = 'running'`;
}

export function totalling({ inputTokens, outputTokens, toolCalls, cost }: TurnTotals): Sql {
  return sql`input_tokens = ${inputTokens}, output_tokens = ${outputTokens},
    tool_calls = ${toolCalls}, cost = ${cost}`;
}

/** A cancel that was requested with a reason keeps it. */
function ending({ status, errorCode, isFailurePermanent = false }: TurnEnd): Sql {
  const code = status === 'cancelled' ? sql`coalesce(${errorCode}, error_code)` : errorCode;
  const checkpoint =
    status === 'completed' ? null : sql`CASE WHEN kind = 'run' THEN checkpoint END`;
  return sql`status = ${status}, error_code = ${code}, checkpoint = ${checkpoint}, slot = NULL,
    is_failure_permanent = ${isFailurePermanent}, deadline_at = NULL, ended_at = now()`;
}

@Injectable()
export class TurnsRepository {
  private readonly limits: Limits;

  constructor(
    private readonly database: Database,
    settings: Settings,
  ) {
    database.register(TurnEntity);
    this.limits = settings.limits;
  }

  find(id: string): Promise<TurnEntity | null> {
    return this.database.withEntities((manager) => manager.findOneBy(TurnEntity, { id }));
  }

  readOpen(conversationId: string): Read<OpenTurn | undefined> {
    return firstRow(sql`
      SELECT ${OPEN_COLUMNS} FROM nhai.turns
      WHERE conversation_id = ${conversationId} AND ended_at IS NULL`);
  }

  readStates(turnIds: Sql): Read<TurnState[]> {
    return allRows(sql`
      SELECT id, conversation_id, status, error_code FROM nhai.turns WHERE id = ANY (ARRAY(${turnIds}))`);
  }

  readOpenStates(conversationIds: Sql): Read<TurnState[]> {
    return allRows(sql`
      SELECT id, conversation_id, status, error_code FROM nhai.turns
      WHERE conversation_id = ANY (ARRAY(${conversationIds})) AND ended_at IS NULL`);
  }

  /** A query for whose the open turn is. */
  openActorIn(conversationId: string): Sql {
    return sql`
      SELECT actor_id FROM nhai.turns
      WHERE conversation_id = ${conversationId} AND ended_at IS NULL`;
  }

  /** A query for the id of the assistant message that the open turn writes. */
  openAnswerIn(conversationId: string): Sql {
    return sql`
      SELECT assistant_message_id FROM nhai.turns
      WHERE conversation_id = ${conversationId} AND ended_at IS NULL`;
  }

  /** A query. */
  openIdIn(conversationId: string): Sql {
    return sql`SELECT id FROM nhai.turns WHERE conversation_id = ${conversationId} AND ended_at IS NULL`;
  }

  /** An expression for the conversation's status. */
  statusOf(conversationId: string): Sql {
    return sql`coalesce(
      (SELECT replace(status, 'queued', 'running') FROM nhai.turns
        WHERE conversation_id = ${conversationId} AND ended_at IS NULL),
      'idle')`;
  }

  /** A condition. */
  isOpenIn(conversationId: string | Sql): Sql {
    return sql`EXISTS (SELECT FROM nhai.turns open
      WHERE open.conversation_id = ${conversationId} AND open.ended_at IS NULL)`;
  }

  /** Newest first. `summaryOf` is given an expression for the id of a run's answer. */
  readCompletedRuns(
    conversationId: string,
    limit: number,
    summaryOf: (messageId: Sql) => Sql,
  ): Read<EarlierRun[]> {
    return allRows(sql`
      SELECT ended_at, ${summaryOf(sql`assistant_message_id`)} AS summary FROM nhai.turns
      WHERE conversation_id = ${conversationId} AND kind = 'run' AND status = 'completed'
      ORDER BY ended_at DESC LIMIT ${limit}`);
  }

  readRunningCount(actor: Actor): Read<number> {
    return countOf(sql`FROM nhai.turns WHERE ${runningFor(tenantKey(actor), actor.id)}`);
  }

  findOverdue(graceMs: number, limit: number): Promise<OpenTurn[]> {
    return this.database.rows(sql`
      SELECT ${OPEN_COLUMNS} FROM nhai.turns
      WHERE ended_at IS NULL AND NOT ${FOR_A_WORKER}
        AND deadline_at <= CASE status WHEN 'running' THEN ${fromNow(-graceMs)} ELSE now() END
      ORDER BY deadline_at LIMIT ${limit}`);
  }

  findOverdueOf(actor: Actor): Promise<OpenTurn[]> {
    return this.database.rows(sql`
      SELECT ${OPEN_COLUMNS} FROM nhai.turns
      WHERE ${runningFor(tenantKey(actor), actor.id)} AND deadline_at <= now()`);
  }

  /** Of these turns, those that someone has cancelled or closed. */
  async findStopped(ids: string[]): Promise<string[]> {
    const rows = await this.database.rows<{ id: string }>(sql`
      SELECT id FROM nhai.turns WHERE id = ANY (${ids}) AND (is_cancel_requested OR ended_at IS NOT NULL)`);
    return rows.map(({ id }) => id);
  }

  /**
   * A guard that holds if `condition` does, the conversation has no open turn and the actor has a
   * free slot. The search starts at a random slot, so that simultaneous turns rarely want the same.
   */
  begin(turn: TurnIdentity, condition: Sql): Sql {
    const slots = this.limits.maxConcurrentTurnsPerActor;
    const first = randomInt(slots);
    const freeSlot = sql`
      SELECT candidate
      FROM (SELECT generate_series(${first}::bigint, ${first + slots - 1}) % ${slots} AS candidate) slots
      WHERE candidate <> ALL (ARRAY(
        SELECT slot FROM nhai.turns WHERE ${runningFor(turn.tenantId, turn.actorId)} AND slot IS NOT NULL))
      LIMIT 1`;
    const row = {
      ...turn,
      status: 'running',
      slot: sql`(SELECT candidate FROM free)`,
      startedAt: sql`now()`,
      deadlineAt: fromNow(this.limits.turnTimeoutMs),
    };
    return sql`
      WITH free AS (${freeSlot})
      ${insertWhere('turns', row, sql`EXISTS (SELECT FROM free) AND ${condition}`)}
      ON CONFLICT DO NOTHING RETURNING id`;
  }

  /** A condition. Its lock keeps the turn from being closed until the statement has committed. */
  stillOwns(turn: TurnIdentity): Sql {
    return sql`EXISTS (
      SELECT FROM nhai.turns WHERE ${stillOwned(turn)} AND NOT is_cancel_requested
      FOR NO KEY UPDATE)`;
  }

  async isStillOwned(turn: TurnIdentity): Promise<boolean> {
    return (await this.database.rows(sql`SELECT WHERE ${this.stillOwns(turn)}`)).length > 0;
  }

  saveProgress({ id }: TurnIdentity, totals: TurnTotals, checkpoint?: Checkpoint): Write {
    const state = checkpoint ? sql`, checkpoint = ${json(checkpoint)}` : sql``;
    return sql`UPDATE nhai.turns SET ${totalling(totals)} ${state} WHERE id = ${id} AND ${GUARD_HELD}`;
  }

  /** A guard for a proposal that the turn does not wait for. It returns `expires_at`. */
  defer(turn: TurnIdentity, lifetimeMs: number): Sql {
    return sql`SELECT ${expiryIn(lifetimeMs)} AS expires_at WHERE ${this.stillOwns(turn)}`;
  }

  /**
   * A guard that returns `expires_at`. It fails for a turn that has been cancelled meanwhile. With
   * `lifetimeMs` the turn gets no deadline, because what it waits for has an expiry of its own.
   */
  pause(
    turn: TurnIdentity,
    status: Pause,
    { totals, checkpoint }: Pick<TurnProgress, 'totals' | 'checkpoint'>,
    condition: Sql,
    lifetimeMs?: number,
  ): Sql {
    const expiry = expiryIn(lifetimeMs ?? this.limits.approvalLifetimeMs);
    return sql`
      UPDATE nhai.turns SET status = ${status}, checkpoint = ${json(checkpoint)}, slot = NULL,
        deadline_at = ${lifetimeMs === undefined ? expiry : null}, ${totalling(totals)}
      WHERE ${stillOwned(turn)} AND NOT is_cancel_requested AND ${condition}
      RETURNING ${expiry} AS expires_at`;
  }

  /** It takes no slot: a decision is never refused for the number of running turns. */
  resume({ id, fence }: TurnIdentity): Write {
    return sql`
      UPDATE nhai.turns
      SET status = 'running', fence = ${fence}, deadline_at = ${fromNow(this.limits.turnTimeoutMs)}
      WHERE id = ${id} AND ${GUARD_HELD}`;
  }

  /** A guard that returns `error_code`. */
  end(turn: TurnIdentity, totals: TurnTotals, end: TurnEnd): Sql {
    return sql`
      UPDATE nhai.turns SET ${ending(end)}, ${totalling(totals)}
      WHERE ${stillOwned(turn)} RETURNING error_code`;
  }

  /** A guard, for a turn that is queued, or whose owner has let its deadline pass. */
  endUnowned({ id, fence }: TurnIdentity, end: TurnEnd): Sql {
    return sql`
      UPDATE nhai.turns SET ${ending(end)}
      WHERE id = ${id} AND fence = ${fence}
        AND (status = 'queued' OR (status = 'running' AND deadline_at <= now())) RETURNING id`;
  }

  /** A waiting turn has no owner. It moves with its proposal or question, whose status is the guard. */
  endWaiting({ id }: TurnIdentity, end: TurnEnd): Write {
    return sql`UPDATE nhai.turns SET ${ending(end)} WHERE id = ${id} AND ${GUARD_HELD}`;
  }

  /** False if the turn is no longer running. */
  async requestCancel({ id }: TurnIdentity, reason: TurnErrorCode | null): Promise<boolean> {
    const rows = await this.database.rows(sql`
      UPDATE nhai.turns SET is_cancel_requested = true, error_code = ${reason} WHERE id = ${id} AND status = 'running' RETURNING id`);
    return rows.length > 0;
  }
}
