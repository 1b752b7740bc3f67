import { randomUUID } from 'node:crypto';
import { type Host, startHost } from '../support/host.js';
import { ChatTools, saveCall } from './fixtures/chat-tools.js';
import { refusal } from './fixtures/chat-turns.js';

const PREFERENCES = { style: 'direct', addressForm: 'formal', responseLength: 'short' };

const CHAT_ROUTES = [
  'GET conversations/:chat',
  'PATCH conversations/:chat',
  'DELETE conversations/:chat',
  'POST conversations/:chat/messages',
  'POST conversations/:chat/approvals/:approval/decide',
  'POST conversations/:chat/cancel',
];

const ROUTES = [
  'GET status',
  'GET agents',
  'GET conversations',
  'POST conversations',
  'GET preferences',
  'PUT preferences',
  ...CHAT_ROUTES,
];

let host: Host, owner, chat, approval, untouched;

beforeAll(async () => {
  host = await startHost({ providers: [ChatTools] });
  owner = host.person({ tenant_id: 'north' });
  host.model.script({ calls: [saveCall()] });
  const asked = await owner.ask();
  [chat, approval] = [asked.chat, asked.turn.approval];
  untouched = await owner.conversation(chat);
});
afterAll(() => host.close());

afterEach(async () => {
  expect(await owner.conversation(chat)).toEqual(untouched);
  expect(host.app.get(ChatTools).inputs).toEqual([]);
  host.model.verify();
});

/** Sends a body that every route would accept, so that only the caller or the id can be at fault. */
function call(person, route, { chatId = chat, headers = {} } = {}) {
  const [method, pattern] = route.split(' ');
  const path = pattern.replace(':chat', chatId).replace(':approval', approval.approvalId);
  const body = {
    ...PREFERENCES,
    agentId: 'helper',
    title: 'Taken over',
    text: 'Hello.',
    clientMessageId: randomUUID(),
    decision: 'approve',
    expectedProposalHash: approval.proposalHash,
  };
  return person.request(method, path, method === 'GET' ? undefined : body, headers);
}

describe.each(ROUTES)('%s', (route) => {
  it('refuses someone who is not signed in', async () => {
    const unauthenticated = refusal(401, 'assistant-unauthenticated');
    const headers = { authorization: `Bearer ${owner.token}x` };
    expect(await call(host.person(null), route)).toMatchObject(unauthenticated);
    expect(await call(host.person(null), route, { headers })).toMatchObject(unauthenticated);
  });

  it('refuses the owner once they have lost access', async () => {
    const former = host.person({ sub: owner.id, tenant_id: 'north', permissions: ['admin'] });
    expect(await call(former, route)).toMatchObject(refusal(403, 'assistant-forbidden'));
  });
});

const STRANGERS: [string, () => any][] = [
  ['a colleague', () => host.person({ tenant_id: 'north' })],
  [
    'an administrator',
    () => host.person({ tenant_id: 'north', permissions: ['assistant', 'admin'] }),
  ],
  ['the same id in another tenant', () => host.person({ sub: owner.id, tenant_id: 'south' })],
  ['the same id without a tenant', () => host.person({ sub: owner.id })],
];

describe.each(CHAT_ROUTES)('%s', (route) => {
  it.each(STRANGERS)('answers %s as if the chat did not exist', async (_who, stranger) => {
    const unknown = await call(owner, route, { chatId: randomUUID() });
    expect(unknown).toMatchObject({ status: 404, body: { code: expect.stringMatching(/found$/) } });
    const { status, body } = await call(stranger(), route);
    expect({ status, body }).toEqual({ status: 404, body: unknown.body });
  });

  it.each(['nonsense', '%00', '%E0%A4%A', '%ff', "1'--", 'a'.repeat(40)])(
    'answers the malformed id %s like an unknown one',
    async (chatId) => {
      const unknown = await call(owner, route, { chatId: randomUUID() });
      const { status, body } = await call(owner, route, { chatId });
      expect({ status, body }).toEqual({ status: 404, body: unknown.body });
    },
  );
});

describe('what a person keeps', () => {
  it.each(STRANGERS)('is not in the list or the preferences of %s', async (_who, stranger) => {
    await owner.request('PUT', 'preferences', PREFERENCES);
    expect((await stranger().get('conversations')).body).toEqual({ items: [], total: 0 });
    expect((await stranger().get('preferences')).body.style).toBe('default');
  });

  it('cannot be decided through a chat of someone else', async () => {
    const colleague = host.person({ tenant_id: 'north' });
    expect(await colleague.decide(await colleague.newChat(), approval, 'approve')).toMatchObject(
      refusal(404, 'assistant-approval-not-found'),
    );
  });
});

describe('an assistant that is turned off', () => {
  let off: Host;

  beforeAll(async () => {
    off = await startHost({ database: host.database, options: { enabled: false } });
  });
  afterAll(() => off.close());

  it('says so in its status', async () => {
    expect((await owner.on(off).get('status')).body).toEqual({ enabled: false, agents: [] });
  });

  it.each(ROUTES.slice(1))('has no %s', async (route) => {
    expect((await call(owner.on(off), route)).status).toBe(404);
  });
});
