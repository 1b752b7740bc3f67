import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const DEBIAN_ROOT = '/usr/lib/postgresql';

/** The folder that holds `initdb` and `postgres`, if this machine has one. */
export function findPostgresBinaries() {
  return serverFolders()[0];
}

/** The same, of a server that has pgvector. `TEST_PGVECTOR_BIN` names one that is not on PATH. */
export function findPgvectorBinaries() {
  const { TEST_PGVECTOR_BIN } = process.env;
  return (TEST_PGVECTOR_BIN ? [TEST_PGVECTOR_BIN] : serverFolders()).find((folder) => {
    const { stdout } = spawnSync(join(folder, 'pg_config'), ['--sharedir'], { encoding: 'utf8' });
    return stdout && existsSync(join(stdout.trim(), 'extension', 'vector.control'));
  });
}

function serverFolders() {
  const onPath = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return [...onPath, ...foldersFromPgConfig(), ...debianFoldersNewestFirst()].filter((folder) =>
    ['initdb', 'postgres'].every((program) => existsSync(join(folder, program))),
  );
}

function foldersFromPgConfig() {
  const { status, stdout } = spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' });
  return status === 0 ? [stdout.trim()] : [];
}

function debianFoldersNewestFirst() {
  if (!existsSync(DEBIAN_ROOT)) return [];
  return readdirSync(DEBIAN_ROOT)
    .sort((a, b) => Number(b) - Number(a))
    .map((version) => join(DEBIAN_ROOT, version, 'bin'));
}
