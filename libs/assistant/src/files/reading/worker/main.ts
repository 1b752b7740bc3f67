// The process that reads one file. The host ends it once it has the answer.
import { once } from 'node:events';
import { Socket } from 'node:net';
import { maxTextChars } from '../limits.js';
import type { Job } from '../messages.js';
import { Output, tell } from './output.js';
import { readFile } from './read-file.js';
import { Refusal } from './refusal.js';

process.on('disconnect', () => process.exit());
// PDF.js leaves rejections unhandled for the parts of a file that it passes over.
process.on('unhandledRejection', () => undefined);

const job = JSON.parse(process.argv[2] ?? '') as Job;
await tell({ type: 'started' });
try {
  const output = new Output(maxTextChars(job.maxBytes));
  const summary = await readFile(await input(), job, output);
  await output.endSection();
  await tell({ type: 'done', summary });
} catch (error) {
  const { code, sentence } =
    error instanceof Refusal ? error : new Refusal('assistant-internal-error');
  await tell({ type: 'refused', code, message: sentence });
}

/** Only the part of the buffer that is written takes memory, whereas the chunks of a stream would take it again. */
async function input(): Promise<Buffer> {
  const buffer = Buffer.alloc(job.maxBytes);
  let size = 0;
  const onread = {
    buffer: Buffer.alloc(64 * 1024),
    callback(length: number, chunk: Uint8Array) {
      buffer.set(chunk.subarray(0, length), size);
      size += length;
      return true;
    },
  };
  const standardInput = { fd: 0, writable: false, onread };
  await once(new Socket(standardInput), 'end');
  return buffer.subarray(0, size);
}
