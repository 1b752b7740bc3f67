import { randomUUID } from 'node:crypto';
import { defineAgent, permission } from 'nest-assistant';
import { type Host, startHost, testAgent } from '../support/host.js';
import { ChatTools } from './fixtures/chat-tools.js';
import { refusal, startHeldTurn, textOf } from './fixtures/chat-turns.js';

const ISO_UTC = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/);

const auditor = defineAgent({
  ...testAgent,
  id: 'auditor',
  displayName: 'Auditor',
  description: 'Only reads.',
  autonomy: 'observe',
  requiredPolicy: 'audits',
});

let host: Host, person;

beforeAll(async () => {
  host = await startHost({
    providers: [ChatTools],
    options: {
      agents: [testAgent, auditor],
      policies: { audits: permission('audit') },
      limits: { maxMessageChars: 300 },
    },
  });
});
afterAll(() => host.close());
beforeEach(() => {
  person = host.person();
});
afterEach(() => host.model.verify());

const create = async (title?) =>
  (await person.post('conversations', { agentId: 'helper', title })).body.id;
const titles = async (query = '') =>
  (await person.get(`conversations?${query}`)).body.items.map(({ title }) => title);

describe('the status and the agents', () => {
  it('tells a client what it may do', async () => {
    expect((await person.get('status')).body).toEqual({
      enabled: true,
      actor: { id: person.id, tenantId: null },
      agents: (await person.get('agents')).body,
      limits: { maxMessageChars: 300, maxToolCallsPerTurn: 8, maxFileBytes: 20 * 1024 * 1024 },
      canAdminister: false,
      hubPath: '/hub/assistant',
    });
    const admin = host.person({ permissions: ['assistant', 'admin'] });
    expect((await admin.get('status')).body.canAdminister).toBe(true);
  });

  it('lists only the agents whose policy the caller passes', async () => {
    expect((await person.get('agents')).body).toMatchObject([{ id: 'helper', canMutate: true }]);
    const { body } = await host.person({ permissions: ['assistant', 'audit'] }).get('agents');
    expect(body).toContainEqual({
      id: 'auditor',
      version: 1,
      canChat: true,
      displayName: 'Auditor',
      description: 'Only reads.',
      canMutate: false,
    });
  });

  it('refuses a chat with an unknown or a forbidden agent', async () => {
    expect(await person.post('conversations', { agentId: 'constructor' })).toMatchObject(
      refusal(404, 'assistant-agent-not-found'),
    );
    expect(await person.post('conversations', { agentId: 'auditor' })).toMatchObject(
      refusal(403, 'assistant-agent-forbidden'),
    );
  });

  it('refuses a message once the person no longer passes the policy of the agent', async () => {
    const before = host.person({ sub: person.id, permissions: ['assistant', 'audit'] });
    expect(await person.send(await before.newChat('auditor'))).toMatchObject(
      refusal(403, 'assistant-agent-forbidden'),
    );
  });
});

describe('a conversation', () => {
  it('starts empty and idle, and reads back the same', async () => {
    const { status, body } = await person.post('conversations', { agentId: 'helper', title: 'A' });
    expect(status).toBe(201);
    expect(body).toEqual({
      id: expect.any(String),
      kind: 'chat',
      agentId: 'helper',
      agentVersion: 1,
      title: 'A',
      createdAt: ISO_UTC,
      updatedAt: ISO_UTC,
      status: 'idle',
      messages: [],
      hasOlderMessages: false,
      pendingApproval: null,
    });
    expect(await person.conversation(body.id)).toEqual(body);
  });

  it('shows who said what', async () => {
    host.model.script('Hi.');
    const { chat, turn } = await person.ask('Hello.');
    const [started] = turn.all('turn.started');
    expect((await person.conversation(chat)).messages).toMatchObject([
      {
        id: started.userMessageId,
        role: 'user',
        createdAt: ISO_UTC,
        authorKind: 'person',
        authorActorId: person.id,
        parts: [{ type: 'text', text: 'Hello.' }],
      },
      { id: started.assistantMessageId, role: 'assistant', status: 'completed' },
    ]);
  });

  it('takes its title from the first message, unless it has one', async () => {
    host.model.script('One.', 'Two.', 'Three.');
    const [untitled, titled] = [await create(), await create('Mine')];
    await person.send(untitled, ' Plan the\n launch ');
    await person.send(untitled, 'Something else');
    await person.send(titled, 'Not a title');
    expect(await titles()).toEqual(['Mine', 'Plan the launch']);
  });

  it.each(['', 'a'])('shortens a long title between characters, after "%s"', async (start) => {
    host.model.script('Nice.');
    const { chat } = await person.ask(start + '😀'.repeat(140));
    expect((await person.conversation(chat)).title).toMatch(/^a?😀{10,100}…?$/u);
  });

  it('can be renamed, and is then found by its new title only', async () => {
    const chat = await create('Old');
    expect(await person.request('PATCH', `conversations/${chat}`, { title: 'New' })).toMatchObject({
      status: 200,
      body: { id: chat, title: 'New' },
    });
    expect([await titles('search=new'), await titles('search=old')]).toEqual([['New'], []]);
  });

  it('cannot be renamed to something that leaves no title', async () => {
    const path = `conversations/${await create('Old')}`;
    expect(await person.request('PATCH', path, { title: '\u0001\u0002' })).toMatchObject(
      refusal(400, 'assistant-validation'),
    );
  });

  it('is hidden once deleted, and its turn is cancelled', async () => {
    const { chat, turn, request } = await startHeldTurn(host, person);
    const path = `conversations/${chat}`;
    expect(await person.request('DELETE', path)).toMatchObject({ status: 204, body: '' });
    expect((await turn.ended()).outcome.status).toBe('cancelled');
    expect(request.signal.aborted).toBe(true);

    expect((await person.get('conversations')).body).toEqual({ items: [], total: 0 });
    const gone = refusal(404, 'assistant-conversation-not-found');
    expect(await person.get(path)).toMatchObject(gone);
    expect(await person.send(chat)).toMatchObject(gone);
    expect(await person.request('DELETE', path)).toMatchObject(gone);
  });

  it('accepts a cancel when nothing runs, which does not touch the next turn', async () => {
    const chat = await create();
    expect((await person.post(`conversations/${chat}/cancel`)).status).toBe(202);
    host.model.script('Hi.');
    expect((await person.send(chat)).outcome.status).toBe('completed');
  });

  it('shows the newest 100 messages, and pages back to the first', async () => {
    const chat = await create();
    const said: string[] = [];
    for (let turn = 0; turn < 52; turn++) {
      said.push(`Question ${turn}`, `Answer ${turn}`);
      host.model.script(`Answer ${turn}`);
      await person.send(chat, `Question ${turn}`);
    }
    const before = async ({ sequence }) =>
      (await person.get(`conversations/${chat}?before=${sequence}`)).body;

    const newest = await person.conversation(chat);
    expect(newest.messages.map(textOf)).toEqual(said.slice(4));
    expect(newest.hasOlderMessages).toBe(true);
    const older = await before(newest.messages[0]);
    expect(older.messages.map(textOf)).toEqual(said.slice(0, 4));
    expect(older.hasOlderMessages).toBe(false);
    expect(await before(older.messages[0])).toMatchObject({
      messages: [],
      hasOlderMessages: false,
    });

    const exactlyFull = await before(newest.messages.at(-4));
    expect([exactlyFull.messages.length, exactlyFull.hasOlderMessages]).toEqual([100, false]);
  });
});

describe('the list of conversations', () => {
  it('puts the newest activity first, and shows what is running', async () => {
    const first = await create('First');
    await create('Second');
    host.model.script('Hi.');
    await person.send(first);
    const { turn, release } = await startHeldTurn(host, person);
    expect((await person.get('conversations')).body.items).toMatchObject([
      { title: 'Hello.', status: 'running' },
      { title: 'First', status: 'idle' },
      { title: 'Second', status: 'idle' },
    ]);
    release();
    await turn.ended();
  });

  it('comes in pages of 25, with the total on each', async () => {
    for (let chat = 1; chat <= 27; chat++) await create(`Chat ${chat}`);
    expect(await titles()).toHaveLength(25);
    expect(await titles('page=2')).toEqual(['Chat 2', 'Chat 1']);
    expect(await titles('page=2&itemsPerPage=2')).toEqual(['Chat 25', 'Chat 24']);
    expect((await person.get('conversations?page=9')).body).toEqual({ items: [], total: 27 });
  });

  it('is searched without case or accents, and with no wildcards', async () => {
    const all = ['Café Zoë', '100% done', 'snake_case', 'back\\slash', "it's", undefined];
    for (const title of all) await create(title);
    const searches = {
      'cafe zoe': ['Café Zoë'],
      CAFÉ: ['Café Zoë'],
      'cafe\u0301': ['Café Zoë'],
      '%': ['100% done'],
      _: ['snake_case'],
      '\\': ['back\\slash'],
      "'": ["it's"],
      'c%e': [],
    };
    for (const [search, found] of Object.entries(searches)) {
      const { body } = await person.get(`conversations?search=${encodeURIComponent(search)}`);
      expect({ search, ...body }).toMatchObject({
        search,
        items: found.map((title) => ({ title })),
        total: found.length,
      });
    }
  });
});

describe('a message', () => {
  it.each([
    ['is empty', '', 'assistant-message-invalid'],
    ['is only white space', ' \n\t\u00a0', 'assistant-message-invalid'],
    ['is blank once cleaned', '\0 \0', 'assistant-message-invalid'],
    ['is too long', 'a'.repeat(301), 'assistant-message-too-long'],
  ])('is refused, and not stored, when it %s', async (_case, text, code) => {
    const { chat, turn } = await person.ask(text);
    expect(turn).toMatchObject(refusal(400, code));
    expect((await person.conversation(chat)).messages).toEqual([]);
  });

  it('may be exactly as long as the limit', async () => {
    host.model.script('Fine.');
    expect((await person.ask('a'.repeat(300))).turn.outcome.status).toBe('completed');
  });

  it('is a duplicate only within its own conversation', async () => {
    const fields = { clientMessageId: randomUUID() };
    host.model.script('One.', 'Two.');
    const { chat } = await person.ask('Hello.', fields);
    expect(await person.send(chat, 'Other text.', fields)).toMatchObject(
      refusal(409, 'assistant-message-duplicate'),
    );
    expect((await person.ask('Hello.', fields)).turn.status).toBe(200);
  });

  it('is refused while a turn runs, and can be sent again afterwards', async () => {
    const fields = { clientMessageId: randomUUID() };
    const { chat, turn, release } = await startHeldTurn(host, person);
    expect(await person.send(chat, 'More.', fields)).toMatchObject(
      refusal(409, 'assistant-conversation-busy'),
    );
    release();
    await turn.ended();
    host.model.script('Sure.');
    expect((await person.send(chat, 'More.', fields)).text).toBe('Sure.');
  });
});

describe('preferences', () => {
  const chosen = { style: 'direct', addressForm: 'formal', responseLength: 'short' };

  it('start as the defaults', async () => {
    expect((await person.get('preferences')).body).toEqual({
      style: 'default',
      addressForm: 'informal',
      responseLength: 'normal',
      customInstructions: '',
    });
  });

  it('are kept, without markup', async () => {
    const body = { ...chosen, customInstructions: '<b>Use</b> **lists**.' };
    const saved = { ...chosen, customInstructions: 'Use lists.' };
    expect(await person.request('PUT', 'preferences', body)).toMatchObject({ body: saved });
    expect((await person.get('preferences')).body).toEqual(saved);
  });

  it('survive being saved many times at once', async () => {
    const saves = Array.from({ length: 6 }, () => person.request('PUT', 'preferences', chosen));
    expect((await Promise.all(saves)).map(({ status }) => status)).toEqual(Array(6).fill(200));
  });

  it('name each field that is wrong', async () => {
    const body = { style: 'rude', responseLength: 'short', customInstructions: 'a'.repeat(1001) };
    expect(await person.request('PUT', 'preferences', body)).toMatchObject(
      refusal(400, 'assistant-validation', {
        style: ['invalid'],
        addressForm: ['required'],
        customInstructions: ['too-long'],
      }),
    );
  });
});
