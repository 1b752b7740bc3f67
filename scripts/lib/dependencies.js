import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, ROOT, runNpm } from './run.js';

// npm writes this record last, so an interrupted first installation leaves none.
const INSTALLED = join(ROOT, 'node_modules', '.package-lock.json');

export function installIfNeeded() {
  if (matchesLockfile()) return;
  console.error('Installing dependencies…');
  // NODE_ENV=production would leave out the compiler and everything that the demo hosts.
  runNpm(['install', '--no-save', '--include=dev', '--loglevel=error']);
}

function matchesLockfile() {
  if (!existsSync(INSTALLED)) return false;
  const installed = readJson(INSTALLED).packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional }]) =>
      path === '' || optional || installed[path]?.version === version,
  );
}
