import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, ROOT, runNpm } from './run.js';

/** `folder` is that of a package, from the root. */
export function installIfNeeded(folder = '.') {
  const cwd = join(ROOT, folder);
  if (matchesLockfile(cwd)) return;
  console.error(`Installing dependencies${folder === '.' ? '' : ` in ${folder}`}…`);
  // NODE_ENV=production would leave out the compiler and everything that the demo hosts.
  runNpm(['install', '--no-save', '--include=dev', '--loglevel=error'], { cwd });
}

function matchesLockfile(folder) {
  // npm writes this record last, so an interrupted first installation leaves none.
  const record = join(folder, 'node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(join(folder, 'package-lock.json')).packages).every(
    ([path, { version, optional }]) =>
      path === '' || optional || installed[path]?.version === version,
  );
}
