import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import type { Engine } from './bridge/shared-session.js';
import { lockDirectory } from './directory-lock.js';

export async function startEngine(directory: string | undefined): Promise<Engine> {
  const driver = await importPGlite();
  if (directory === undefined) return toEngine(await driver.create());

  await mkdir(directory, { recursive: true });
  const unlock = await lockDirectory(directory);
  try {
    return toEngine(await openOnDisk(driver, directory), unlock);
  } catch (error) {
    await unlock();
    throw error;
  }
}

async function importPGlite(): Promise<typeof PGlite> {
  try {
    return (await import('@electric-sql/pglite')).PGlite;
  } catch (cause) {
    throw new Error(
      'Embedded storage could not load PGlite. Install it: npm install --save-dev @electric-sql/pglite',
      { cause },
    );
  }
}

/** PGlite takes a half-written cluster for a whole one, so a marker outlives an interrupted start. */
async function openOnDisk(driver: typeof PGlite, directory: string): Promise<PGlite> {
  const cluster = join(directory, 'postgres');
  const marker = join(directory, 'postgres.incomplete');
  if (existsSync(marker)) await rm(cluster, { recursive: true, force: true });
  if (!existsSync(cluster)) await writeFile(marker, '');

  const database = await driver.create(cluster);
  await rm(marker, { force: true });
  return database;
}

function toEngine(database: PGlite, unlock?: () => Promise<void>): Engine {
  return {
    async exchange(request) {
      const chunks: Buffer[] = [];
      await database.execProtocolRawStream(request, {
        // A chunk is a view of WebAssembly memory that the next one overwrites.
        onRawData: (chunk) => chunks.push(Buffer.from(chunk)),
      });
      return Buffer.concat(chunks);
    },
    async stop() {
      try {
        await database.close();
      } finally {
        await unlock?.();
      }
    },
  };
}
