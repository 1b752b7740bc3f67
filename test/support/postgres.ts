import { randomBytes } from 'node:crypto';
import pg from 'pg';

export interface TestDatabase {
  url: string;
  /** Runs one statement on a connection of its own, and gives the rows. */
  query(sql: string, params?: unknown[]): Promise<any[]>;
  /** Drops the database, and ends any connection that is still open on it. */
  drop(): Promise<void>;
}

/** A new database, empty unless `template` is given, on the server that Jest's global set-up provides. */
export async function createDatabase(template = 'template0'): Promise<TestDatabase> {
  const serverUrl = process.env.TEST_DATABASE_URL;
  if (!serverUrl) throw new Error('TEST_DATABASE_URL is not set. Run the tests with `npm test`.');

  const name = `test_${randomBytes(8).toString('hex')}`;
  // Only the throwaway server has that template. It never syncs, which makes copying files quicker.
  const strategy = process.env.TEST_MIGRATED_TEMPLATE ? 'FILE_COPY' : 'WAL_LOG';
  await queryOnce(serverUrl, `CREATE DATABASE ${name} TEMPLATE ${template} STRATEGY ${strategy}`);

  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    url: url.href,
    query: (sql, params) => queryOnce(url.href, sql, params),
    async drop() {
      await queryOnce(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    },
  };
}

async function queryOnce(url: string, sql: string, params?: unknown[]) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, params)).rows;
  } finally {
    await client.end();
  }
}
