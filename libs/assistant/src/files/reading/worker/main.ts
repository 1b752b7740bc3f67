// The process that reads one file. The host ends it once it has the answer.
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

/** Only the part of the buffer that is written takes memory, whereas joining chunks would take twice that. */
async function input(): Promise<Buffer> {
  const buffer = Buffer.alloc(job.maxBytes);
  let size = 0;
  for await (const chunk of process.stdin) size += (chunk as Buffer).copy(buffer, size);
  return buffer.subarray(0, size);
}
