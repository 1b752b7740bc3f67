import { Injectable } from '@nestjs/common';
import { type Actor, tenantKey } from '../core/actor.js';
import { Settings } from '../core/options/settings.service.js';
import { Maintenance } from '../core/queue/maintenance.service.js';
import { Database } from '../core/storage/database.service.js';
import { ALWAYS, firstRow, mapRead, type Read, sql, type Sql } from '../core/storage/sql.js';
import { DailyBudgetEntity } from './daily-budget.entity.js';

const TODAY = sql`(now() AT TIME ZONE 'UTC')::date`;
const DAYS_KEPT = 7;

export interface Spend {
  tokens: number;
  cost: number;
}

/** Whose daily budget is charged. What `limits` leaves out has no limit. */
export interface Payer {
  actor: Actor;
  limits: Partial<Record<'runs' | 'toolCalls' | 'modelCalls' | 'tokens' | 'cost', number>>;
}

export interface Reservation {
  /** Replaces what was set aside by what was used, on the day that it was set aside. */
  settle(used: Spend): Promise<void>;
}

const UNMETERED: Reservation = { settle: () => Promise.resolve() };

/**
 * Each charge is an upsert with the limit in its condition. That judges the newest version of the
 * row, under its lock, so a budget holds exactly however many nodes charge it at once.
 */
@Injectable()
export class Budgets {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    maintenance: Maintenance,
  ) {
    database.register(DailyBudgetEntity);
    maintenance.register('Deleting old budgets', async () => {
      await database.rows(
        sql`DELETE FROM nhai.daily_budgets WHERE day < ${TODAY} - ${DAYS_KEPT}::int`,
      );
    });
  }

  payerFor(actor: Actor): Payer {
    const { limits } = this.settings;
    return {
      actor,
      limits: {
        toolCalls: limits.dailyToolCallBudgetPerActor,
        modelCalls: limits.dailyModelCallBudgetPerActor,
        tokens: limits.dailyTokenBudgetPerActor,
        cost: limits.dailyCostBudgetPerActor,
      },
    };
  }

  /** A guard that holds, and charges one tool call, if `condition` does and the budget has room. */
  chargeToolCall({ actor, limits }: Payer, condition: Sql): Sql {
    if (limits.toolCalls === undefined) return sql`SELECT WHERE ${condition}`;
    return chargeOne(actor, sql`tool_calls`, limits.toolCalls, condition);
  }

  /** A guard that holds, and charges one consultation, if `condition` does and the budget has room. */
  chargeConsultation(asker: Actor, condition: Sql): Sql {
    return chargeOne(
      asker,
      sql`consultations`,
      this.settings.limits.maxConsultationsPerActorPerDay,
      condition,
    );
  }

  readHasRunsLeft({ actor, limits: { runs = Infinity } }: Payer): Read<boolean> {
    const used = firstRow<{ runs: number }>(sql`
      SELECT runs FROM nhai.daily_budgets
      WHERE day = ${TODAY} AND tenant_id = ${tenantKey(actor)} AND actor_id = ${actor.id}`);
    return mapRead(used, (row) => (row?.runs ?? 0) < runs);
  }

  /** A guard that holds, and charges one run, if `condition` does and the budget has room. */
  chargeRun({ actor, limits }: Payer, condition: Sql): Sql {
    if (limits.runs === undefined) return sql`SELECT WHERE ${condition}`;
    return chargeOne(actor, sql`runs`, limits.runs, condition);
  }

  /** For work that no one takes up again. False when the budget is spent. */
  async chargeRunNow(payer: Payer): Promise<boolean> {
    if (payer.limits.runs === undefined) return true;
    return (await this.database.rows(this.chargeRun(payer, ALWAYS))).length > 0;
  }

  /**
   * Admits a model call if the `least` it will cost still fits, and sets aside what it is
   * `expected` to cost. Gives `undefined` when a budget is spent.
   */
  async reserveModelCall(
    { actor, limits }: Payer,
    estimate: () => { least: Spend; expected: Spend },
  ): Promise<Reservation | undefined> {
    const {
      modelCalls: maxCalls = Infinity,
      tokens: maxTokens = Infinity,
      cost: maxCost = Infinity,
    } = limits;
    if (Math.min(maxCalls, maxTokens, maxCost) === Infinity) return UNMETERED;
    const { least, expected } = estimate();
    if (maxCalls < 1 || least.tokens > maxTokens || least.cost > maxCost) return undefined;

    const [reserved] = await this.database.rows<{ day: string }>(sql`
      INSERT INTO nhai.daily_budgets AS used (day, tenant_id, actor_id, model_calls, tokens, cost)
      VALUES (${TODAY}, ${tenantKey(actor)}, ${actor.id}, 1, ${expected.tokens}, ${expected.cost})
      ON CONFLICT (day, tenant_id, actor_id) DO UPDATE
      SET model_calls = used.model_calls + 1,
        tokens = used.tokens + excluded.tokens,
        cost = used.cost + excluded.cost
      WHERE used.model_calls < ${maxCalls}::numeric
        AND used.tokens <= ${maxTokens - least.tokens}::numeric
        AND used.cost <= ${maxCost - least.cost}::numeric
      RETURNING day::text`);
    if (reserved === undefined) return undefined;

    return {
      settle: async (used) => {
        await this.database.rows(sql`
          UPDATE nhai.daily_budgets
          SET tokens = tokens + ${used.tokens - expected.tokens},
            cost = cost - ${expected.cost} + ${used.cost}
          WHERE day = ${reserved.day} AND tenant_id = ${tenantKey(actor)} AND actor_id = ${actor.id}`);
      },
    };
  }
}

function chargeOne(actor: Actor, counter: Sql, limit: number, condition: Sql): Sql {
  return sql`
    INSERT INTO nhai.daily_budgets AS used (day, tenant_id, actor_id, ${counter})
    SELECT ${TODAY}, ${tenantKey(actor)}, ${actor.id}, 1 WHERE ${limit}::bigint > 0 AND ${condition}
    ON CONFLICT (day, tenant_id, actor_id) DO UPDATE SET ${counter} = used.${counter} + 1
    WHERE used.${counter} < ${limit}::bigint
    RETURNING 1 AS charged`;
}
