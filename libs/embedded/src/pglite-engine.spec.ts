import { jest } from '@jest/globals';
import { startEngine } from './pglite-engine.js';

jest.unstable_mockModule('@electric-sql/pglite', () => {
  throw new Error('Cannot find package');
});

it('says what to install when PGlite is missing', async () => {
  await expect(startEngine(undefined)).rejects.toThrow(
    'npm install --save-dev @electric-sql/pglite',
  );
});
