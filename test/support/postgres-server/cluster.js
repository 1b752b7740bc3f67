import { spawn, spawnSync } from 'node:child_process';
import { createHash, createHmac, pbkdf2Sync, randomBytes, randomUUID } from 'node:crypto';
import { chownSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { freePort } from '../local-server.js';

const PORT_ATTEMPTS = 5;
const SHUTDOWN_SIGNALS = { fast: 'SIGINT', immediate: 'SIGQUIT' };
const SETTINGS = {
  listen_addresses: '127.0.0.1',
  unix_socket_directories: '',
  max_connections: 400,
  fsync: 'off',
  full_page_writes: 'off',
  // No database lives long enough to gain from these.
  autovacuum: 'off',
  jit: 'off',
  wal_level: 'minimal',
  max_wal_senders: 0,
  // Shared memory in files goes away with the folder, however the server ends.
  dynamic_shared_memory_type: 'mmap',
};

/** Creates a cluster in the empty `folder` and resolves once it accepts connections. */
export async function startCluster(binaries, folder, ownSettings = {}) {
  const account = unprivilegedAccount();
  if (account) chownSync(folder, account.uid, account.gid);
  const options = { ...account, cwd: folder, env: { ...process.env, LC_ALL: 'C' } };
  const password = initialise(binaries, options);

  // Another process may take a free port before the server binds it.
  for (let attempt = 1; ; attempt++) {
    const port = await freePort();
    const settings = { ...SETTINGS, ...ownSettings, port };
    try {
      let stop = await listen(binaries, settings, options);
      return {
        url: `postgres://postgres:${password}@127.0.0.1:${port}/postgres`,
        stop: (mode = 'immediate') => stop(SHUTDOWN_SIGNALS[mode]),
        async startAgain() {
          stop = await listen(binaries, settings, options);
        },
      };
    } catch (error) {
      if (attempt === PORT_ATTEMPTS) throw error;
    }
  }
}

function unprivilegedAccount() {
  if (process.getuid?.() !== 0) return undefined;
  for (const name of ['postgres', 'nobody']) {
    const [uid, gid] = ['-u', '-g'].map((flag) => Number(spawnSync('id', [flag, name]).stdout));
    if (uid) return { uid, gid };
  }
  throw new Error('PostgreSQL does not run as root, and there is no postgres or nobody account.');
}

function initialise(binaries, options) {
  const password = randomUUID();
  writeFileSync(join(options.cwd, 'password'), cheapVerifier(password));
  const { status, error, stderr } = spawnSync(
    join(binaries, 'initdb'),
    [
      '-D',
      'data',
      '-U',
      'postgres',
      '-E',
      'UTF8',
      '-A',
      // On the loopback interface SCRAM would hide nothing, and the hosts connect thousands of times.
      'password',
      '--pwfile=password',
      '-N',
    ],
    options,
  );
  if (status !== 0) throw new Error(`initdb failed: ${error?.message ?? stderr}`);
  return password;
}

/** Every connection repeats the rounds of hashing, and a random password needs only one. */
function cheapVerifier(password) {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, 1, 32, 'sha256');
  const key = (name) => createHmac('sha256', salted).update(name).digest();
  const stored = createHash('sha256').update(key('Client Key')).digest('base64');
  const server = key('Server Key').toString('base64');
  return `SCRAM-SHA-256$1:${salt.toString('base64')}$${stored}:${server}`;
}

function listen(binaries, settings, options) {
  const flags = Object.entries(settings).map(([key, value]) => `--${key}=${value}`);
  const server = spawn(join(binaries, 'postgres'), ['-D', 'data', ...flags], {
    ...options,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const closed = new Promise((resolve) => server.once('close', resolve));
  const stop = async (signal) => {
    server.kill(signal);
    await closed;
  };

  return new Promise((resolve, reject) => {
    const log = [];
    createInterface(server.stderr).on('line', (line) => {
      log.push(line);
      if (line.includes('ready to accept connections')) resolve(stop);
    });
    server.once('error', reject);
    void closed.then(() => reject(new Error(`PostgreSQL did not start:\n${log.join('\n')}`)));
  });
}
