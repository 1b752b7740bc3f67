const TESTS = '\\.spec\\.tsx?$';
const SOURCE = '^libs/assistant/src';
/** They come with Nest's CLI. As peers, even optional ones, npm would install them in production too. */
const HOST_TOOLS = '^node_modules/(typescript|@angular-devkit/schematics)/';

/** The library's areas, from the lowest. Each may import only from those before it. */
const AREAS = [
  'platform',
  'http',
  'governance',
  'models',
  'tools',
  'agents',
  'conversations',
  'files',
  'memories',
  'approvals',
  'engine',
  'knowledge',
  'runs',
  'consultations',
  'feedback',
  'chat',
  'integrations',
];

const areaRules = AREAS.flatMap((area, level) => [
  {
    name: 'areas-import-downwards',
    comment: 'Let the lower area own an interface, and the higher one register with it.',
    severity: 'error',
    from: { path: `${SOURCE}/${area}/` },
    to: {
      path: `${SOURCE}/`,
      pathNot: `${SOURCE}/((wire|texts)\\.ts|(${AREAS.slice(0, level + 1).join('|')})/)`,
    },
  },
  {
    name: 'areas-have-one-door',
    comment: "Import from the area's index.ts.",
    severity: 'error',
    from: { pathNot: `${SOURCE}/${area}/` },
    to: { path: `${SOURCE}/${area}/`, pathNot: `${SOURCE}/${area}/index\\.ts` },
  },
]);

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: [
    ...areaRules,
    {
      name: 'every-folder-is-an-area',
      comment: 'Add it to AREAS, at its place in the order.',
      severity: 'error',
      from: {},
      to: { path: `${SOURCE}/(?!(${AREAS.join('|')})/)[^/]+/` },
    },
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
      // The console shares its texts with the server, which checks a host's dictionaries against them.
      to: { path: '^libs/(?!client/src/texts/)', dependencyTypesNot: ['aliased-tsconfig-paths'] },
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
      comment:
        "Put the query in the area's store. Types may be imported anywhere, with `import type`.",
      severity: 'error',
      from: {
        pathNot: [
          `${SOURCE}/([^/]+/store|platform/database)/`,
          '^apps/.*\\.(repository|entity)\\.ts$',
        ],
      },
      to: { path: 'node_modules/typeorm/', dependencyTypesNot: ['type-only', 'type-import'] },
    },
    {
      name: 'libs-declare-their-packages',
      comment: 'A host gets only the dependencies and the peers.',
      severity: 'error',
      from: { path: '^libs/' },
      to: {
        path: '^node_modules/',
        pathNot: HOST_TOOLS,
        dependencyTypesNot: ['npm', 'npm-peer', 'type-only'],
      },
    },
    {
      name: 'only-tooling-uses-host-tools',
      comment: 'A host has them in development only.',
      severity: 'error',
      from: { path: '^libs/(?!jest/|schematics/)' },
      to: { path: [HOST_TOOLS, '^libs/(jest|schematics)/'] },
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
