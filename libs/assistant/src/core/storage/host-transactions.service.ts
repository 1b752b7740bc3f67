import { Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { DataSource } from 'typeorm';
import { invalidField } from '../assistant-error.js';
import { orAbort, withDeadline } from '../deadline.js';
import { isRecord } from '../json.js';
import { Lifecycle } from '../lifecycle.service.js';
import type { Transactions } from '../options/core-options.js';
import { OptionReader } from '../options/option-reader.service.js';
import { transactionsSchema } from '../options/option-schemas.js';
import { StartupProblems } from '../startup-problems.js';
import { Database } from './database.service.js';
import { sql, type Sql, transition, type Write } from './sql.js';
import { isOutage, withoutContent } from './storage-error.js';
import { TypeOrmTransactions } from './typeorm-transactions.js';

/** Differs between servers and between their databases, a restored copy included. */
const DATABASE_IDENTITY = sql`
  SELECT current_database() || ' ' || extract(epoch FROM pg_postmaster_start_time()) AS identity`;

const TRANSACTION_ID = sql`SELECT pg_current_xact_id()::text AS id`;

const UNDEFINED_TABLE = '42P01';
const OTHER_DATABASE = 'tx is not on the same database as storage.';
const NOT_A_TRANSACTION =
  'tx must be the EntityManager of an open transaction. For another kind, set the option transactions.';

const MAX_OVERRUN_MS = 5 * 60_000;

export class ConnectionLostError extends Error {}

/** Transactions that hold the host's writes and the library's record of them. */
@Injectable()
export class HostTransactions {
  private adapter?: Transactions;

  constructor(
    options: OptionReader,
    private readonly database: Database,
    private readonly discovery: DiscoveryService,
    private readonly lifecycle: Lifecycle,
    private readonly problems: StartupProblems,
  ) {
    this.adapter = options.read('transactions', transactionsSchema.optional());
  }

  /** Exactly once is only possible where both sides commit in one database. */
  async expectSameDatabase(): Promise<void> {
    if (!this.database.isOpen) return;
    const where = this.adapter ? 'transactions' : "The application's TypeORM data source";
    try {
      const [ours] = await this.database.rows<{ identity: string }>(DATABASE_IDENTITY);
      const { text } = this.database.prepare(DATABASE_IDENTITY);
      const [theirs] = rowsIn(
        await this.transactions.run((tx) => this.transactions.query(tx, text, [])),
      );
      if (isRecord(theirs) && theirs.identity === ours?.identity) return;
      this.problems.add(
        where,
        'is not on the same database as storage, which a transactional tool needs',
      );
    } catch (error) {
      this.problems.add(
        where,
        `cannot run a transaction on PostgreSQL: ${(error as Error).message}`,
      );
    }
  }

  /**
   * Rolls back when `deadline` fires. Rejects with a `ConnectionLostError` when the fault is the
   * database's and not the work's.
   */
  async run<T>(work: (tx: unknown) => Promise<T>, deadline: AbortSignal): Promise<T> {
    let ownFault: { error: unknown } | undefined;
    try {
      return await this.transactions.run(async (tx) => {
        deadline.throwIfAborted();
        const working = work(tx);
        try {
          return await orAbort(working, deadline);
        } catch (error) {
          if (deadline.aborted) await this.outlast(working, tx);
          // The error does not tell: a refused connection may be to any service, and a lost one may
          // come in any wrapping. Only the transaction can say whether it is still there.
          else if (!(await this.isAlive(tx))) throw new ConnectionLostError();
          ownFault = { error };
          throw error;
        }
      });
    } catch (error) {
      if (ownFault) throw ownFault.error;
      throw isOutage(error) ? new ConnectionLostError() : error;
    }
  }

  /** Like `Database.commit`, but it takes effect with the transaction, whose owner then announces it. */
  async commitIn(tx: unknown, guard: Sql, writes: readonly Write[]): Promise<boolean> {
    const { text, parameters } = this.database.prepare(transition(guard, writes));
    try {
      return rowsIn(await this.transactions.query(tx, text, parameters)).length > 0;
    } catch (error) {
      throw withoutContent(error);
    }
  }

  /**
   * Adds `writes` to a transaction that the host has opened itself, and gives that transaction's
   * id. It uses no other connection.
   */
  async join(tx: unknown, writes: readonly Write[]): Promise<string> {
    const { transactions } = this;
    if (transactions instanceof TypeOrmTransactions && !isInTypeOrmTransaction(tx)) {
      throw invalidField('tx', 'invalid', NOT_A_TRANSACTION);
    }
    const { text, parameters } = this.database.prepare(transition(TRANSACTION_ID, writes));
    const result = await transactions.query(tx, text, parameters).catch((error: unknown) => {
      const isElsewhere = isRecord(error) && error.code === UNDEFINED_TABLE;
      throw isElsewhere ? invalidField('tx', 'invalid', OTHER_DATABASE) : withoutContent(error);
    });
    const [{ id }] = rowsIn(result) as [{ id: string }];
    return id;
  }

  /**
   * Work that is past its deadline still holds `tx`. If the host's adapter gave the connection back
   * now, a late write would commit on its own. So a failing statement ends the transaction's effects
   * and locks, and the connection is kept until the work has stopped.
   */
  private async outlast(working: Promise<unknown>, tx: unknown): Promise<void> {
    if (this.transactions instanceof TypeOrmTransactions) return;
    const spoiling = this.transactions.query(tx, 'SELECT 1 / 0', []);
    const stopped = Promise.allSettled([spoiling, working]);
    await withDeadline(MAX_OVERRUN_MS, () => stopped, this.lifecycle.closing).catch(
      () => undefined,
    );
  }

  private isAlive(tx: unknown): Promise<boolean> {
    return this.transactions.query(tx, 'SELECT 1', []).then(
      () => true,
      (error: unknown) => !isOutage(error),
    );
  }

  private get transactions(): Transactions {
    return (this.adapter ??= new TypeOrmTransactions(
      this.hostDataSource() ?? this.database.dataSource,
    ));
  }

  private hostDataSource(): DataSource | undefined {
    const provider = this.discovery.getProviders().find(({ token }) => token === DataSource);
    return provider?.instance as DataSource | undefined;
  }
}

function isInTypeOrmTransaction(tx: unknown): boolean {
  return isRecord(tx) && isRecord(tx.queryRunner) && tx.queryRunner.isTransactionActive === true;
}

function rowsIn(result: unknown): unknown[] {
  const rows = isRecord(result) ? result.rows : result;
  if (!Array.isArray(rows)) throw new TypeError('query() must give the rows, or { rows }');
  return rows;
}
