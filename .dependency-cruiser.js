// Cycles between feature folders are found by scripts/check-imports.js.
const TESTS = '\\.spec\\.tsx?$';

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: [
    {
      name: 'no-cycle-between-files',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
    {
      name: 'apps-use-the-public-api',
      comment: 'Import nest-assistant or one of its subpaths, as any host does.',
      severity: 'error',
      from: { path: '^apps/' },
      to: { path: '^libs/', dependencyTypesNot: ['aliased-tsconfig-paths'] },
    },
    {
      name: 'libs-know-no-app',
      severity: 'error',
      from: { path: '^libs/' },
      to: { path: '^(apps|test)/' },
    },
    {
      name: 'client-needs-no-server',
      comment: 'The client also runs in browsers.',
      severity: 'error',
      from: { path: '^libs/client/' },
      to: { path: ['node_modules/@nestjs/', '^libs/(?!client/)'] },
    },
    {
      name: 'client-needs-no-node',
      comment: 'The client also runs in browsers.',
      severity: 'error',
      from: { path: '^libs/client/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'only-storage-runs-typeorm',
      comment: 'Put the query in a repository. Types may be imported anywhere, with `import type`.',
      severity: 'error',
      from: { pathNot: ['\\.(repository|entity)\\.ts$', '^libs/assistant/src/core/storage/'] },
      to: { path: 'node_modules/typeorm/', dependencyTypesNot: ['type-only', 'type-import'] },
    },
    {
      name: 'libs-declare-their-packages',
      comment: 'A host gets only the dependencies and the peers.',
      severity: 'error',
      from: { path: '^libs/' },
      to: { path: '^node_modules/', dependencyTypesNot: ['npm', 'npm-peer', 'type-only'] },
    },
    {
      name: 'no-unresolvable-import',
      severity: 'error',
      from: {},
      to: { couldNotResolve: true },
    },
  ],
  options: {
    exclude: { path: TESTS },
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default', 'types'],
    },
  },
};
