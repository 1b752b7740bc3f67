import { Injectable } from '@nestjs/common';
import { type Actor, tenantKey } from '../core/actor.js';
import { Settings } from '../core/options/settings.service.js';
import { Maintenance } from '../core/queue/maintenance.service.js';
import { Database } from '../core/storage/database.service.js';
import { type Sql, sql } from '../core/storage/sql.js';
import { DailyBudgetEntity } from './daily-budget.entity.js';

const TODAY = sql`(now() AT TIME ZONE 'UTC')::date`;
const DAYS_KEPT = 7;

export interface Spend {
  tokens: number;
  cost: number;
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

  /** A guard that holds, and charges one tool call, if `condition` does and the budget has room. */
  chargeToolCall(actor: Actor, condition: Sql): Sql {
    const limit = this.settings.limits.dailyToolCallBudgetPerActor;
    return sql`
      INSERT INTO nhai.daily_budgets AS used (day, tenant_id, actor_id, tool_calls)
      SELECT ${TODAY}, ${tenantKey(actor)}, ${actor.id}, 1 WHERE ${limit}::int > 0 AND ${condition}
      ON CONFLICT (day, tenant_id, actor_id) DO UPDATE SET tool_calls = used.tool_calls + 1
      WHERE used.tool_calls < ${limit}
      RETURNING 1 AS charged`;
  }

  /**
   * Admits a model call if the `least` it will cost still fits, and sets aside what it is
   * `expected` to cost. Gives `undefined` when a budget is spent.
   */
  async reserveModelCall(
    actor: Actor,
    estimate: () => { least: Spend; expected: Spend },
  ): Promise<Reservation | undefined> {
    const {
      dailyModelCallBudgetPerActor: maxCalls = Infinity,
      dailyTokenBudgetPerActor: maxTokens = Infinity,
      dailyCostBudgetPerActor: maxCost = Infinity,
    } = this.settings.limits;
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
