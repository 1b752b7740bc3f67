import { randomBytes } from 'node:crypto';
import pg from 'pg';

export interface TestDatabase {
  url: string;
  /** Runs one statement outside any host's connections, and gives the rows. */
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
  // Tests poll, and a new connection costs many times what a statement does.
  let pool: pg.Pool | undefined;
  const closePool = () => {
    void pool?.end();
    pool = undefined;
  };
  return {
    url: url.href,
    async query(sql, params) {
      if (!isAboutRows(sql)) {
        closePool();
        return queryOnce(url.href, sql, params);
      }
      pool ??= newPool(url.href);
      return (await pool.query(sql, params)).rows;
    },
    async drop() {
      closePool();
      await queryOnce(serverUrl, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    },
  };
}

/** For a host with `runMigrations`. On the throwaway server it finds them done, which is quicker. */
export function createHostDatabase(): Promise<TestDatabase> {
  return createDatabase(process.env.TEST_MIGRATED_TEMPLATE);
}

/** Any other statement may change, count or end sessions, so none is kept open round it. */
function isAboutRows(sql: string) {
  return /^\s*(SELECT|INSERT|UPDATE|DELETE|WITH)\b/i.test(sql) && !/;|\bpg_|set_config/i.test(sql);
}

/** The name lets a test that lists sessions leave out one that is just ending. */
function newPool(connectionString: string) {
  const pool = new pg.Pool({ connectionString, application_name: 'nest-assistant-tests' });
  // Dropping the database ends its idle connections.
  return pool.on('error', () => undefined);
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
