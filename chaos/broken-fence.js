import { cp, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROOT } from '../scripts/lib/run.js';

const BUILD = 'dist/libs/assistant/src';

/** Only the number goes. A write still needs its call or turn to be running. */
const FENCES = [
  {
    file: `${BUILD}/tools/calls/tool-calls.repository.js`,
    fence: /(function stillHeld\(.*\s+return .*?) AND fence = \$\{fence\}::int/,
  },
  {
    file: `${BUILD}/turns/turns.repository.js`,
    fence: /(function stillOwned\(.*\s+return .*?) AND fence = \$\{fence\}/,
  },
];

/** Fills `folder` with the host and a build in which a holder that has lost its lease can write. */
export async function copyWithoutFence(folder) {
  for (const path of ['package.json', 'dist/libs', 'chaos/host'])
    await cp(join(ROOT, path), join(folder, path), { recursive: true });
  await symlink(join(ROOT, 'node_modules'), join(folder, 'node_modules'));

  for (const { file, fence } of FENCES) {
    const code = await readFile(join(folder, file), 'utf8');
    if (!fence.test(code))
      throw new Error(`The fence is not where it was in ${file}: update chaos/broken-fence.js.`);
    await writeFile(join(folder, file), code.replace(fence, '$1'));
  }
  return folder;
}
