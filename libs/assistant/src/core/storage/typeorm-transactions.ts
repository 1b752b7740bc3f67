import type pg from 'pg';
import type { DataSource, EntityManager, QueryRunner } from 'typeorm';
import type { Transactions } from '../options/core-options.js';

export class TypeOrmTransactions implements Transactions<EntityManager> {
  constructor(private readonly dataSource: DataSource) {}

  async run<T>(work: (tx: EntityManager) => Promise<T>): Promise<T> {
    const runner = this.dataSource.createQueryRunner();
    let hasEnded = false;
    // A handler that outlives its time-out could queue a write behind the ROLLBACK, where it would
    // commit on its own. So it gets a view of the connection that closes first.
    const view = Object.create(runner) as QueryRunner;
    view.query = ((...parameters: Parameters<QueryRunner['query']>) =>
      hasEnded
        ? Promise.reject(new Error('The transaction of this tool call has ended.'))
        : runner.query(...parameters)) as QueryRunner['query'];
    try {
      await runner.startTransaction();
      const result = await work(this.dataSource.createEntityManager(view)).finally(() => {
        hasEnded = true;
      });
      await runner.commitTransaction();
      return result;
    } catch (error) {
      // A rollback fails only with its connection, and then the server rolls back.
      await runner.rollbackTransaction().catch(() => undefined);
      throw error;
    } finally {
      await runner.release();
    }
  }

  /** Straight on the driver: the host's query log must not see the library's parameters. */
  async query(tx: EntityManager, text: string, parameters: unknown[]): Promise<unknown> {
    const client = (await tx.queryRunner?.connect()) as pg.PoolClient;
    return client.query(text, parameters);
  }
}
