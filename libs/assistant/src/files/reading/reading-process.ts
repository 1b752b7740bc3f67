import { type ChildProcess, fork } from 'node:child_process';
import { on } from 'node:events';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { AssistantError, orAbort } from '../../platform/index.js';
import type { Summary, TextSink } from './file-content.js';
import { MAX_MEMORY_BYTES, maxSeconds, MB } from './limits.js';
import type { Job, Message } from './messages.js';

/** The compiled worker, as seen from this file when compiled into `dist`, and when run from source. */
const LOCATIONS = [
  './worker/main.js',
  '../../../../../dist/libs/assistant/src/files/reading/worker/main.js',
];

/**
 * Reads one file in a process of its own. A thread would not do: its limits leave out buffers, which
 * is where a file that inflates hugely ends up.
 */
export async function readInProcess(
  job: Job,
  chunks: AsyncIterable<Uint8Array>,
  sink: TextSink,
  signal: AbortSignal,
): Promise<Summary> {
  signal.throwIfAborted();
  const child = start(job);
  const gone = new Promise((resolve) => child.on('close', resolve).on('error', resolve));
  let timer: NodeJS.Timeout | undefined;
  try {
    const answer = answerOf(child, sink);
    const sending = send(chunks, child, job.maxBytes);
    await orAbort(Promise.race([sending, answer]), signal);
    const seconds = maxSeconds(await orAbort(sending, signal));
    const late = new Promise<never>((_resolve, reject) => {
      const message = `The file takes more than ${seconds} seconds to read. Send a part of it.`;
      const refuse = (): void =>
        reject(new AssistantError('assistant-file-too-complex', { message }));
      timer = setTimeout(refuse, seconds * 1000);
    });
    return await orAbort(Promise.race([answer, late]), signal);
  } finally {
    clearTimeout(timer);
    if (child.pid !== undefined) child.kill('SIGKILL');
    await gone;
  }
}

function start(job: Job): ChildProcess {
  const main = LOCATIONS.map((location) => new URL(location, import.meta.url)).find(existsSync);
  if (!main) throw new Error('The worker that reads files is missing. Run: npm run build');
  return fork(fileURLToPath(main), [JSON.stringify(job)], {
    execArgv: [`--max-old-space-size=${(0.75 * MAX_MEMORY_BYTES) / MB}`, '--max-semi-space-size=4'],
    // The process gets none of the host's secrets, nor what NODE_OPTIONS would load into it.
    env: { TZ: 'UTC', LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
    // A reader's warnings may quote the file.
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
  });
}

/** Resolves to the size of the file. */
async function send(
  chunks: AsyncIterable<Uint8Array>,
  { stdin }: ChildProcess,
  maxBytes: number,
): Promise<number> {
  // A write fails when the process has ended, and its end tells why.
  stdin?.on('error', () => undefined);
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > maxBytes) throw new AssistantError('assistant-file-too-large');
    if (!stdin?.writable) break;
    await new Promise((resolve) => stdin.write(chunk, resolve));
  }
  stdin?.end();
  return size;
}

async function answerOf(child: ChildProcess, sink: TextSink): Promise<Summary> {
  let hasStarted = false;
  for await (const event of on(child, 'message', { close: ['close'] })) {
    const [message] = event as [Message];
    switch (message.type) {
      case 'started':
        hasStarted = true;
        break;
      case 'section':
        await sink.startSection(message);
        break;
      case 'text':
        await sink.write(message.text);
        break;
      case 'refused':
        throw new AssistantError(message.code, { message: message.message });
      case 'done':
        return message.summary;
    }
    child.send('next', () => undefined);
  }
  throw whyEnded(hasStarted, child.signalCode);
}

function whyEnded(hasStarted: boolean, signal: NodeJS.Signals | null): Error {
  // A terminal or a service manager sends these to the host's children too.
  if (signal === 'SIGINT' || signal === 'SIGTERM') {
    return new AssistantError('assistant-shutting-down');
  }
  if (!hasStarted) return new Error('The worker that reads files did not start.');
  return new AssistantError('assistant-file-too-complex', {
    message: `The file takes more than ${MAX_MEMORY_BYTES / MB} MB of memory to read. Send a part of it.`,
  });
}
