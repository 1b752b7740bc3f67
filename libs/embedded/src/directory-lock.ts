import { createHash, randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, readdir, realpath, rm } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

// The lock is a listening socket, because the kernel ends one with its process. A file with a PID
// would outlive SIGKILL, and in a container the next process gets the same PID.

// Enough for a holder that is shutting down to finish, and for rivals that start together to part.
const ATTEMPTS = 20;
const MAX_PAUSE_MS = 200;
// The limit of macOS, the lowest. Node cuts a longer path short without an error.
const MAX_SOCKET_PATH_BYTES = 103;

/** Takes `directory` for this caller alone, and gives the function that lets go of it. */
export async function lockDirectory(directory: string): Promise<() => Promise<void>> {
  const location = await realpath(directory);
  const claim = process.platform === 'win32' ? claimWithPipe : claimWithSocket;
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const server = await claim(location);
    if (server) return () => close(server);
    await sleep(randomInt(MAX_PAUSE_MS));
  }
  throw new Error(
    `The embedded database in ${directory} is in use, by another process or by another ` +
      'embeddedStorage() in this one. Stop that one, choose another directory, or use a ' +
      'PostgreSQL server, which several processes can share.',
  );
}

async function claimWithPipe(location: string): Promise<Server | undefined> {
  try {
    return await listen(`\\\\.\\pipe\\${lockName(location)}`);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
}

/** Each rival listens before it looks for others, so of any two at least one sees the other. */
async function claimWithSocket(location: string): Promise<Server | undefined> {
  // Not every path and file system can hold a socket; a Windows drive under WSL cannot.
  const server = await listenIn(join(location, 'lock')).catch(() =>
    listenIn(join(tmpdir(), lockName(location))),
  );
  const own = server.address() as string;
  const others = (await readdir(dirname(own)))
    .filter((name) => name !== basename(own))
    .map((name) => join(dirname(own), name));

  if ((await Promise.all(others.map(mayBeAlive))).includes(true)) {
    await close(server);
    return undefined;
  }
  await Promise.all(others.map((path) => rm(path, { force: true })));
  return server;
}

async function listenIn(folder: string): Promise<Server> {
  const path = join(folder, randomBytes(4).toString('hex'));
  if (Buffer.byteLength(path) > MAX_SOCKET_PATH_BYTES) {
    throw new Error(`The path ${path} is too long for the embedded database's lock.`);
  }
  await mkdir(folder, { recursive: true });
  return listen(path);
}

async function listen(path: string): Promise<Server> {
  const server = createServer((visitor) => visitor.destroy()).unref();
  await once(server.listen({ path, exclusive: true }), 'listening');
  return server;
}

async function mayBeAlive(path: string): Promise<boolean> {
  const probe = connect(path);
  try {
    await once(probe, 'connect');
    return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code !== 'ECONNREFUSED' && code !== 'ENOENT' && code !== 'ENOTSOCK';
  } finally {
    probe.destroy();
  }
}

async function close(server: Server): Promise<void> {
  await once(server.close(), 'close');
}

function lockName(location: string): string {
  return `nest-assistant-${createHash('sha256').update(location).digest('hex').slice(0, 16)}`;
}
