import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { commandOf, ROOT, run } from './run.js';

const DIST = join(ROOT, 'dist');
const SHARED_INPUTS = ['package-lock.json', 'tsconfig.json'];

const STEPS = [
  {
    name: 'server',
    inputs: ['libs', 'apps/demo/src', 'tsconfig.build.json'],
    outputs: ['dist/libs', 'dist/apps'],
    build() {
      // One program for all: `nest build` would compile the libraries again for each project.
      run(process.execPath, [commandOf('typescript', 'tsc'), '-p', 'tsconfig.build.json']);
      this.outputs.flatMap(filesIn).filter(hasLostItsSource).forEach(remove);
    },
  },
  {
    name: 'console',
    inputs: ['apps/console', 'libs/client'],
    outputs: ['dist/console'],
    build: () => bundle('apps/console/vite.config.ts'),
  },
  {
    name: 'widget',
    inputs: ['apps/console', 'libs/client'],
    outputs: ['dist/widget'],
    build: () => bundle('apps/console/vite.widget.config.ts'),
  },
  {
    name: 'react',
    inputs: ['apps/console', 'libs/client'],
    outputs: ['dist/react'],
    build: () => bundle('apps/console/vite.react.config.ts'),
  },
];

/** Staleness goes by content, because a checkout or a copy changes every file's time. */
export function build({ onlyStale }) {
  for (const step of STEPS) {
    const stamp = join(DIST, `${step.name}.stamp`);
    const inputs = fingerprint([...SHARED_INPUTS, ...step.inputs]);
    const isBuilt = [stamp, ...step.outputs.map((path) => join(ROOT, path))].every(existsSync);
    if (onlyStale && isBuilt && readFileSync(stamp, 'utf8') === inputs) continue;

    // Not on standard output, which `npm pack` keeps for the tarball's name.
    console.error(`Building the ${step.name}…`);
    remove(stamp);
    step.build();
    writeFileSync(stamp, inputs);
  }
}

function bundle(config) {
  const args = ['build', '--config', config, '--logLevel', 'warn'];
  // Under any other NODE_ENV, Vite bundles the libraries' development builds.
  const env = { ...process.env, NODE_ENV: 'production' };
  run(process.execPath, [commandOf('vite'), ...args], { env });
}

function fingerprint(paths) {
  const hash = createHash('sha256');
  for (const file of paths.flatMap(filesIn).sort()) {
    if (!/\.spec\.tsx?$/.test(file)) hash.update(relative(ROOT, file)).update(readFileSync(file));
  }
  return hash.digest('hex');
}

function filesIn(path) {
  const location = join(ROOT, path);
  if (!statSync(location).isDirectory()) return [location];
  return readdirSync(location)
    .filter((name) => name !== 'node_modules' && !name.startsWith('.'))
    .flatMap((name) => filesIn(join(path, name)));
}

function hasLostItsSource(output) {
  const source = relative(DIST, output).replace(/\.(?:d\.)?(c?)[jt]s(\.map)?$/, '.$1ts');
  return !existsSync(join(ROOT, source));
}

function remove(file) {
  rmSync(file, { force: true });
}
