import { startHost } from '../support/host.js';
import { adminOf, agentFields } from './fixtures/admin-person.js';
import { refusal } from './fixtures/chat-turns.js';

/** Nothing connects to it. */
const WIKI = 'http://127.0.0.1/mcp';

const READS = [
  'context',
  'context/versions',
  'tools',
  'choices',
  'agents',
  'agents/guide/versions',
  'agents/guide/state',
  'agents/guide/configuration',
  'agents/guide/feedback',
  'agents/guide/feedback/summary',
  'agents/guide/replays',
  'run-catalog',
  'mcp-servers',
  'mcp-servers/wiki/tools',
  'mcp-servers/wiki/connection',
  'usage',
  'audit',
].map((path): any => ['GET', path, undefined]);

const CHANGES: any[] = [
  ['PUT', 'context', { text: 'Changed.', expectedVersion: 1 }],
  ['POST', 'agents', agentFields()],
  ['PUT', 'agents/guide', { displayName: 'Changed', expectedVersion: 1 }],
  ['DELETE', 'agents/guide', undefined],
  ['POST', 'agents/helper/reset', { expectedVersion: 1 }],
  ['PUT', 'agents/guide/state', { state: 'off' }],
  ['POST', 'agents/guide/kill-switch', { engaged: true }],
  ['PUT', 'agents/guide/consultations/job', { routes: [], expectedVersion: 0 }],
  ['DELETE', 'agents/guide/consultations/job', undefined],
  [
    'POST',
    'agents/guide/consultation-routes',
    { subjectType: 'job', routes: [], expectedVersion: 1 },
  ],
  ['POST', 'mcp-servers', { id: 'other', displayName: 'Other', url: WIKI }],
  ['PUT', 'mcp-servers/wiki', { displayName: 'Changed', expectedVersion: 1 }],
  ['DELETE', 'mcp-servers/wiki', undefined],
  ['POST', 'mcp-servers/wiki/test', undefined],
  ['POST', 'mcp-servers/wiki/sync', undefined],
  [
    'PUT',
    'mcp-servers/wiki/tools/find',
    { isEnabled: true, effect: 'mutation', expectedVersion: 1 },
  ],
  ['POST', 'mcp-servers/wiki/connection/authorize', undefined],
  ['DELETE', 'mcp-servers/wiki/connection', undefined],
];

/** They are audited, and a tenant's administrator may use them. */
const REPORTS: any[] = [
  ['GET', 'agents/guide/feedback/export', undefined],
  ['POST', 'agents/guide/replays', {}],
  ['GET', 'agents/guide/replays/any', undefined],
];

const FORBIDDEN = refusal(403, 'assistant-forbidden');

let host, admin, tenantAdmin;

beforeAll(async () => {
  host = await startHost({ options: { mcp: { allowLoopback: true } } });
  admin = adminOf(host);
  tenantAdmin = adminOf(host, { tenant_id: 'acme' });
  await admin.create({ id: 'guide' });
  await admin.send('POST', 'mcp-servers', { id: 'wiki', displayName: 'Wiki', url: WIKI });
  await admin.send('PUT', 'context', { text: 'A planning tool.', expectedVersion: 0 });
});
afterAll(() => host.close());
afterEach(async () => expect((await admin.read('audit')).total).toBe(4));

it('the tables here name every route', () => {
  const routes = host.app
    .getHttpAdapter()
    .getInstance()
    .router.stack.filter(({ route }) => route?.path.includes('/admin/'));
  expect(routes).toHaveLength(READS.length + CHANGES.length + REPORTS.length);
});

it.each([...READS, ...CHANGES, ...REPORTS])(
  '%s %s is for administrators',
  async (method, path, body) => {
    const as = (claims) => host.person(claims).request(method, `admin/${path}`, body);
    expect(await as(null)).toMatchObject(refusal(401, 'assistant-unauthenticated'));
    expect(await as({})).toMatchObject(FORBIDDEN);
    expect(await as({ permissions: ['admin'] })).toMatchObject(FORBIDDEN);
  },
);

it.each(CHANGES)("%s %s is not for a tenant's administrator", async (method, path, body) => {
  expect(await tenantAdmin.send(method, path, body)).toMatchObject(FORBIDDEN);
});

it.each(READS)("%s %s shows a tenant's administrator nobody from outside", async (...[, path]) => {
  expect(JSON.stringify(await tenantAdmin.read(path))).not.toContain(admin.id);
});

describe.each(['missing', 'a%00b', 'x'.repeat(5000), '__proto__'])('the id %#', (id) => {
  const routes = [...READS, ...CHANGES, ...REPORTS].filter(([, path]) =>
    /^(agents|mcp-servers)\//.test(path),
  );

  it.each(routes)('is not found by %s %s', async (method, path, body) => {
    const response = await admin.send(method, path.replace(/guide|helper|wiki/, id), body);
    const kind = path.startsWith('agents') ? 'agent' : 'mcp-server';
    expect(response).toMatchObject(refusal(404, `assistant-${kind}-not-found`));
  });
});

it('an id that cannot be decoded is not found', async () => {
  const response = await admin.send('GET', 'agents/%E0%A4%A/state');
  expect(response).toMatchObject(refusal(404, 'assistant-agent-not-found'));
});

it.each(CHANGES.filter(([, , body]) => body))(
  '%s %s refuses a body of the wrong shape',
  async (method, path, body) => {
    const withEvery = (value) => Object.fromEntries(Object.keys(body).map((key) => [key, value]));
    for (const wrong of [undefined, [], '{', ...[null, 1e308, {}, [[]]].map(withEvery)]) {
      expect(await admin.send(method, path, wrong)).toMatchObject(
        refusal(400, 'assistant-validation'),
      );
    }
  },
);
