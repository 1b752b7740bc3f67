import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { eventually } from './wait.js';

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs an installed server until it prints `ready`, and gives the function that kills it. */
export async function runServer(program, args, ready, options = {}) {
  const path = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
    .map((folder) => join(folder, program))
    .find((candidate) => existsSync(candidate));
  if (!path) {
    const advice = `"apt-get install ${program}", or your system's equivalent`;
    throw new Error(`These tests need ${program} on the PATH: run ${advice}.`);
  }
  const child = spawn(path, args, options);
  const closed = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  await eventually(() => assert(ready.test(output) || child.exitCode !== null, output));
  if (child.exitCode !== null) throw new Error(`${program} did not start:\n${output}`);
  return async () => {
    child.kill('SIGKILL');
    await closed;
  };
}
