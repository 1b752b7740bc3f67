import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { findPostgresBinaries } from './find-binaries.js';

const COMMAND = fileURLToPath(new URL('../../../dist/libs/assistant/src/cli.js', import.meta.url));

const ADVICE = `The tests need PostgreSQL 15 or later, and found none. Either install its server programs:
  Debian, Ubuntu   sudo apt-get install postgresql
  macOS            brew install postgresql@17, and put its bin folder on PATH
  conda            conda install -c conda-forge postgresql
or set TEST_DATABASE_URL to a server on which that user may create databases.`;

export default async function globalSetup() {
  if (process.env.TEST_DATABASE_URL) {
    await requireReachable(process.env.TEST_DATABASE_URL);
    return;
  }

  const binaries = findPostgresBinaries();
  if (!binaries) throw new Error(ADVICE);

  // Detached, so that Ctrl-C does not reach it halfway through its work.
  const keeper = fork(new URL('keeper.js', import.meta.url), [binaries], {
    detached: true,
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(keeper, 'exit');
  const [{ url, problem }] = await Promise.race([
    once(keeper, 'message'),
    exited.then(() => [{ problem: 'The process that starts PostgreSQL ended early.' }]),
  ]);
  if (problem) throw new Error(problem);

  process.env.TEST_DATABASE_URL = url;
  globalThis.stopThrowawayPostgres = async () => {
    delete process.env.TEST_DATABASE_URL;
    if (keeper.connected) keeper.disconnect();
    await exited;
  };
  await prepareTemplate(url);
}

/** Hundreds of hosts each need a database, and a copy is quicker than the migrations. */
async function prepareTemplate(serverUrl) {
  const name = 'migrated';
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`CREATE DATABASE ${name} TEMPLATE template0`).finally(() => client.end());
  const url = Object.assign(new URL(serverUrl), { pathname: name });
  execFileSync(process.execPath, [COMMAND, 'migrate', '--url', url.href]);
  process.env.TEST_MIGRATED_TEMPLATE = name;
}

async function requireReachable(url) {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  try {
    await client.connect();
  } catch (error) {
    throw new Error(`Cannot connect to TEST_DATABASE_URL: ${error.message || error.code}`, {
      cause: error,
    });
  }
  await client.end();
}
