import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startCluster } from './cluster.js';
import { findPgvectorBinaries } from './find-binaries.js';

const ADVICE = `This test needs a PostgreSQL server with pgvector, and found none. Install one:
  Debian 13, Ubuntu 24.04   sudo apt-get install postgresql-<version>-pgvector
  anywhere                  micromamba create -y -p <folder> -c conda-forge postgresql pgvector
and put its bin folder on PATH, or in TEST_PGVECTOR_BIN.`;

/** A throwaway server of its own, since the one that all tests share need not have the extension. */
export async function startPgvector() {
  const binaries = findPgvectorBinaries();
  if (!binaries) throw new Error(ADVICE);
  const folder = mkdtempSync(join(tmpdir(), 'nest-assistant-pgvector-'));
  const { url, stop } = await startCluster(binaries, folder);
  return {
    url,
    async close() {
      await stop();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
