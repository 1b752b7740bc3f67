import assert from 'node:assert';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from './wait.js';

// V8's optimising compilers cost a process that lives for seconds more than they save it.
const QUICK_START = ['--no-opt', '--liftoff-only'];

/** A Node program that prints `http://127.0.0.1:<port>` once it listens. It inherits no secrets. */
export async function startServerProcess(args, env, cwd) {
  const child = spawn(process.execPath, [...QUICK_START, ...args], {
    cwd,
    env: { PATH: process.env.PATH, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (output += data));
  const exited = once(child, 'close');
  const hasExited = () => child.exitCode !== null || child.signalCode !== null;
  const stop = async (signal) => {
    if (!hasExited()) child.kill(signal);
    await exited;
  };

  const address = () => /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0];
  await eventually(() => assert(address() || hasExited()), 90_000).catch(() => undefined);
  const origin = address();
  if (origin === undefined) {
    await stop('SIGKILL');
    throw new Error(`The server did not start:\n${output}`);
  }
  return {
    origin,
    baseUrl: `${origin}/api/assistant`,
    output: () => output,
    exited,
    signal: (signal) => child.kill(signal),
    kill: () => stop('SIGKILL'),
    terminate: () => stop('SIGTERM'),
  };
}
