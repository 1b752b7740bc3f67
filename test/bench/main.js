// The benchmark. docs/performance.md explains each part.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { startCluster } from '../support/postgres-server/cluster.js';
import { findPostgresBinaries } from '../support/postgres-server/find-binaries.js';
import { burst } from './measures/burst.js';
import { cache } from './measures/cache.js';
import { claims } from './measures/claims.js';
import { growth } from './measures/growth.js';
import { knowledge } from './measures/knowledge.js';
import { plans } from './measures/plans.js';
import { protocols } from './measures/protocols.js';
import { routes } from './measures/routes.js';
import { scale } from './measures/scale.js';
import { search } from './measures/search.js';
import { streams } from './measures/streams.js';
import { turns } from './measures/turns.js';
import { uploads } from './measures/uploads.js';
import { PEERS, startModel } from './support/servers.js';

const PARTS = {
  turns,
  protocols,
  cache,
  growth,
  streams,
  scale,
  search,
  burst,
  claims,
  routes,
  plans,
  uploads,
  knowledge,
};
const SERVERS = ['demo', ...Object.keys(PEERS)];

/** Unlike the tests' server, it writes to disk and plans as one in production does. */
const POSTGRES_SETTINGS = {
  shared_preload_libraries: 'pg_stat_statements',
  fsync: 'on',
  full_page_writes: 'on',
  autovacuum: 'on',
  jit: 'on',
};

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: 'string', default: '3' },
      servers: { type: 'string', default: SERVERS.join() },
      profile: { type: 'string' },
    },
  });
  const among = (given, known) => {
    const unknown = given.find((name) => !known.includes(name));
    return unknown === undefined
      ? given
      : refuse(`"${unknown}" is not one of ${known.join(', ')}.`);
  };
  if (!/^[1-9]\d*$/.test(values.rounds)) refuse('--rounds takes a whole number, 1 or more.');
  return {
    parts: positionals.length > 0 ? among(positionals, Object.keys(PARTS)) : Object.keys(PARTS),
    servers: among(values.servers.split(','), SERVERS),
    rounds: Number(values.rounds),
    profileFolder: values.profile && resolve(values.profile),
  };
}

const settings = readArguments();
if (process.platform !== 'linux') refuse('The benchmark reads /proc, so it needs Linux.');
if (parseInt(process.versions.node) < 24) refuse('Mastra and the AI SDK need Node 24 or later.');
const binaries =
  findPostgresBinaries() ?? refuse("The benchmark needs PostgreSQL's server programs.");
const hasPeers = settings.servers.some((name) => name in PEERS);
if (settings.parts.includes('protocols') || (settings.parts.includes('turns') && hasPeers)) {
  const cwd = new URL('peers', import.meta.url);
  execFileSync('npm', ['install', '--ignore-scripts', '--no-save', '--silent'], {
    cwd,
    stdio: 'inherit',
  });
}

const folder = mkdtempSync(join(tmpdir(), 'nest-assistant-bench-'));
const postgres = await startCluster(binaries, folder, POSTGRES_SETTINGS);
process.on('exit', () => {
  void postgres.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
try {
  const model = await startModel();
  const version = execFileSync(join(binaries, 'postgres'), ['--version'], { encoding: 'utf8' });
  console.log(
    `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}, ${version.trim()}`,
  );
  for (const part of settings.parts)
    await PARTS[part]({ ...settings, model, folder, postgresUrl: postgres.url });
  await model.stop();
} finally {
  await postgres.stop();
}
