import { availableParallelism } from 'node:os';

export default {
  roots: ['<rootDir>/libs', '<rootDir>/apps', '<rootDir>/test'],
  testRegex: '\\.(spec|e2e-spec)\\.tsx?$',
  testTimeout: 60_000,
  // The tests mostly wait, and all share one PostgreSQL and its connections.
  maxWorkers: Math.min(Math.max(availableParallelism() - 1, 3), 4),
  // Jest does not free the ES modules of a finished test file.
  workerIdleMemoryLimit: '1GB',
  globalSetup: '<rootDir>/test/support/postgres-server/global-setup.js',
  globalTeardown: '<rootDir>/test/support/postgres-server/global-teardown.js',
  testSequencer: '<rootDir>/test/support/sequencer.js',
  testEnvironment: '<rootDir>/test/support/environment.js',
  extensionsToTreatAsEsm: ['.ts', '.tsx'],
  resolver: '<rootDir>/test/support/resolver.cjs',
  moduleNameMapper: {
    '^nest-assistant$': '<rootDir>/libs/assistant/src/index.ts',
    '^nest-assistant/(client|embedded|testing)$': '<rootDir>/libs/$1/src/index.ts',
    // Nest's Fastify adapter requires a version that is only an ES module, which Jest cannot do
    // before Node 24.9. This is the version that Nest itself uses.
    '^path-to-regexp$': '<rootDir>/node_modules/path-to-regexp',
  },
  transform: {
    '\\.tsx?$': [
      '@swc/jest',
      {
        // Beside the code, since V8 would read through an inline map for every test file.
        sourceMaps: true,
        jsc: {
          target: 'es2023',
          parser: { syntax: 'typescript', decorators: true },
          transform: {
            legacyDecorator: true,
            decoratorMetadata: true,
            useDefineForClassFields: false,
          },
        },
      },
    ],
  },
};
