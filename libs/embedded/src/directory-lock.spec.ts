import { mkdir, mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lockDirectory } from './directory-lock.js';

describe('lockDirectory', () => {
  let root: string;
  beforeEach(async () => (root = await mkdtemp(join(tmpdir(), 'lock-'))));
  afterEach(() => rm(root, { recursive: true }));

  it('lets exactly one of several rivals in', async () => {
    const outcomes = await Promise.allSettled([1, 2, 3, 4].map(() => lockDirectory(root)));
    const winners = outcomes.filter((outcome) => outcome.status === 'fulfilled');
    await Promise.all(winners.map(({ value: unlock }) => unlock()));
    expect(winners).toHaveLength(1);
  });

  it('knows a directory under another name, also one too deep for a socket', async () => {
    const deep = join(root, 'd'.repeat(120));
    await mkdir(deep);
    await symlink(deep, join(root, 'alias'));

    const unlock = await lockDirectory(deep);
    await expect(lockDirectory(join(root, 'alias'))).rejects.toThrow('is in use');
    await unlock();
    const unlockAlias = await lockDirectory(join(root, 'alias'));
    await unlockAlias();
  });
});
