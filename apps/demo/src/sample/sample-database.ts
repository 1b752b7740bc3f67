import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { DATA_DIRECTORY, type DemoConfig, EMBEDDED_DATABASE } from '../config.js';

const REHEARSAL = fileURLToPath(new URL('rehearsal.js', import.meta.url));

/**
 * With a model, the history is played first, by a process that has the stand-in and none of this one's
 * environment. Its database is taken over only when complete, so no sample work is left for the model.
 * True if it made one.
 */
export async function prepareSampleDatabase({ sample }: DemoConfig): Promise<boolean> {
  if (sample !== 'beforehand' || existsSync(EMBEDDED_DATABASE)) return false;
  console.log('Making the sample data, without the model. SAMPLE_DATA=off skips this.');
  await mkdir(DATA_DIRECTORY, { recursive: true });
  const cwd = await mkdtemp(join(DATA_DIRECTORY, 'rehearsal-'));
  try {
    await promisify(execFile)(process.execPath, [REHEARSAL], { cwd, env: {} });
    await rename(join(cwd, EMBEDDED_DATABASE), EMBEDDED_DATABASE);
    return true;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
