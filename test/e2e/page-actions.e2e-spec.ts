import { jest } from '@jest/globals';
import { AssistantPrivacy } from 'nest-assistant';
import { TurnCloser } from '../../libs/assistant/src/engine/index.js';
import { testAgent } from '../support/host.js';
import { connectToHub } from '../support/hub.js';
import { eventually } from '../support/wait.js';
import { clerk, useOffice } from './fixtures/office.js';
import { refusalOf } from './fixtures/tool-chat.js';
import { mutationTool, readTool } from './fixtures/tool-stub.js';

const change = mutationTool('test.change', { approval: 'none' });
const mail = readTool('test.mail', { untrustedOutput: true });
const lookalike = readTool('page.save');
const pageActions = ['navigate', 'fill-form', 'save', 'test_change'];
const helper = { ...testAgent, pageActions, autonomy: 'execute', tools: ['test.*', 'page.*'] };

const office = useOffice('PostgreSQL', {
  providers: [change, mail, lookalike].flatMap(({ providers }) => providers),
  options: {
    agents: [
      helper,
      { ...testAgent, id: 'plain' },
      { ...helper, id: 'large', tools: ['test.*', 'page.*', 'invoices.*'] },
      clerk('clerk', {}, { pageActions }),
    ],
    limits: { maxToolCallsPerTurn: 4, maxToolsPerAgent: 7, maintenanceIntervalMs: 2 ** 31 - 1 },
  },
});
const model = () => office.scriptFor('chat');
const told = () => model().requests.at(-1).results;
beforeEach(() => [change, mail, lookalike].forEach((tool) => tool.reset()));

const navigate = {
  name: 'navigate',
  description: 'Open a page.',
  inputSchema: { type: 'object', properties: { path: { type: 'string' } }, required: ['path'] },
};
const named = (name, inputSchema?) => ({ name, description: 'Do it.', inputSchema });
const go = (path = '/home') => ({ tool: 'page:navigate', input: { path } });

/** A new chat in which the model makes `calls` in one step. */
async function ask(calls, { actions = [navigate], text = 'Go.', then = [], agentId }: any = {}) {
  model().replies.splice(0, Infinity, ...(calls.length ? [{ calls }] : []), ...then);
  const person = office.person();
  const { chat, turn } = await person.ask(text, { agentId, page: { id: 'tab-1', actions } });
  const [action] = turn.all('action.requested');
  const post = (step, body?, by = person, { invocationId } = action) =>
    by.post(`conversations/${chat}/actions/${invocationId}/${step}`, body);
  return {
    person,
    chat,
    turn,
    action,
    post,
    answer: async (result: any = { status: 'succeeded' }, which = action, by = person) =>
      (await by.client.answerAction(chat, which, result)).collect(),
    lastMessage: async () => (await person.conversation(chat)).messages.at(-1),
    age: () =>
      office.host.database.query(
        'UPDATE nhai.turns SET deadline_at = now() WHERE conversation_id = $1',
        [chat],
      ),
    audit: () =>
      office.host.database.query(
        `SELECT type, details->>'status' AS status FROM nhai.audit_events
         WHERE details->>'conversationId' = $1 AND details->>'toolId' = 'page:navigate' ORDER BY type DESC`,
        [chat],
      ),
  };
}

test('an action pauses the turn, and is claimed once and answered once, on any node', async () => {
  const other = await office.startNode();
  try {
    const { person, chat, turn, action, post, lastMessage, audit } = await ask([go()]);
    expect(turn.events.map(({ type }) => type)).toEqual([
      'turn.started',
      'tool.started',
      'action.requested',
      'turn.completed',
    ]);
    expect(action).toMatchObject({ pageId: 'tab-1', name: 'navigate', arguments: go().input });
    expect(await person.conversation(chat)).toMatchObject({
      status: 'waiting-for-page',
      pendingAction: action,
    });
    expect(refusalOf(await person.send(chat))).toBe('409 assistant-conversation-busy');

    const atOnce = async (step, body?) => {
      const nodes = [person, person.on(other), person, person.on(other)];
      const answers = await Promise.all(nodes.map((by) => post(step, body, by)));
      return answers.map(({ status }) => status).sort();
    };
    expect(await atOnce('claim')).toEqual([204, 409, 409, 409]);
    expect((await person.conversation(chat)).pendingAction.isClaimed).toBe(true);
    const result = { status: 'succeeded', result: { title: 'Home' } };
    expect(await atOnce('result', result)).toEqual([200, 409, 409, 409]);

    expect(told()).toEqual([{ success: true, data: { title: 'Home' } }]);
    expect(await person.conversation(chat)).not.toHaveProperty('pendingAction');
    expect((await lastMessage()).parts).toMatchObject([
      { toolId: 'page:navigate', status: 'succeeded', resultPreview: '{"title":"Home"}' },
      { text: 'Done.' },
    ]);
    expect(await audit()).toEqual([
      { type: 'ToolCallStarted', status: null },
      { type: 'ToolCallEnded', status: 'succeeded' },
    ]);
  } finally {
    await other.close();
  }
});

test.each([
  ['failed', 'ai-tool-failed'],
  ['unknown', 'ai-tool-outcome-unknown'],
])('the model hears of the answer %s', async (status, code) => {
  const { answer, lastMessage } = await ask([go()]);
  await answer({ status, result: 'No such page.' });
  expect(told()).toEqual([
    { success: false, code, message: expect.stringContaining('No such page.') },
  ]);
  expect((await lastMessage()).parts[0].status).toBe(status);
});

describe.each([
  ['nobody has claimed', false, 'not-executed'],
  ['a page has claimed', true, 'unknown'],
])('an action that %s', (_name, isClaimed, status) => {
  const waiting = async () => {
    const asked = await ask([go()]);
    if (isClaimed) await asked.post('claim');
    return asked;
  };

  it('ends by itself, tells the watchers, and frees the chat', async () => {
    const { person, chat, action, age, post, lastMessage, audit } = await waiting();
    const hub = await connectToHub(person);
    await hub.watch(chat);
    await age();
    await office.host.app.get(TurnCloser).closeLost();
    const data = expect.objectContaining({ invocationId: action.invocationId, status });
    await hub.until('ConversationEvent', { type: 'tool.completed', data });
    hub.socket.close();
    expect(await lastMessage()).toMatchObject({
      errorCode: 'assistant-page-unanswered',
      parts: [{ status }],
    });
    expect((await audit()).map((event) => event.status)).toEqual([null, status]);
    expect((await post('result', { status: 'succeeded' })).status).toBe(409);
    expect((await person.send(chat)).outcome.status).toBe('completed');
  });

  it('is withdrawn by Stop', async () => {
    const { person, chat, post, lastMessage } = await waiting();
    await person.post(`conversations/${chat}/cancel`);
    expect(await lastMessage()).toMatchObject({ status: 'cancelled', parts: [{ status }] });
    expect(refusalOf(await post('claim'))).toBe('409 assistant-action-not-pending');
  });
});

test('a retry has the actions of the page that asks for it', async () => {
  const { person, chat } = await ask([]);
  model().replies.push({ calls: [go()] });
  const page = { id: 'tab-2', actions: [navigate] };
  const { action } = await (await person.client.retry(chat, { page })).collect();
  expect(action).toMatchObject({ pageId: 'tab-2', name: 'navigate' });
});

test('no action is claimed while its agent is stopped', async () => {
  const { post } = await ask([go()], { agentId: 'large' });
  const admin = office.admin();
  await admin.killSwitch('large', true);
  const refused = await post('claim');
  await admin.killSwitch('large', false);
  expect(refusalOf(refused)).toBe('409 assistant-agent-stopped');
});

test('a late claim is refused before maintenance has come by', async () => {
  const { age, post, lastMessage } = await ask([go()]);
  await age();
  expect(refusalOf(await post('claim'))).toBe('409 assistant-action-not-pending');
  expect((await lastMessage()).errorCode).toBe('assistant-page-unanswered');
});

test("an action is its person's alone, and goes with their chat", async () => {
  const { person, chat, post, audit } = await ask([go()]);
  expect((await post('claim', undefined, office.person())).status).toBe(404);
  expect(refusalOf(await post('claim', undefined, person, { invocationId: 'none' }))).toBe(
    '404 assistant-action-not-found',
  );
  await person.client.deleteConversation(chat);
  expect((await post('result', { status: 'succeeded' })).status).toBe(404);
  expect((await audit()).at(-1).status).toBe('not-executed');
});

test('a call is exported, and erased while its turn waits', async () => {
  const { person, chat } = await ask([go('/private')]);
  const privacy = office.host.app.get(AssistantPrivacy);
  const request = { tenantId: null, requestedBy: 'officer' };
  const records: unknown[] = [];
  for await (const record of privacy.exportActor(person.id, request)) records.push(record);
  expect(JSON.stringify(records)).toContain('/private');
  await privacy.eraseActor(person.id, request);
  for (const table of ['turns', 'tool_calls']) {
    const left = `SELECT FROM nhai.${table} WHERE conversation_id = $1`;
    expect(await office.host.database.query(left, [chat])).toEqual([]);
  }
});

test('an answer that is too large is refused, and the action still waits', async () => {
  const { post, answer } = await ask([go()]);
  const refused = await post('result', { status: 'succeeded', result: 'é'.repeat(17_000) });
  expect(refused).toMatchObject({ status: 400, body: { errors: { result: ['too-long'] } } });
  await answer({ status: 'failed', result: 'x'.repeat(32_000) });
  expect(told()[0].message).toContain('x'.repeat(32_000));
});

test('the calls of one step go in order, and a change after an answer needs approval', async () => {
  const { person, chat, answer, post } = await ask([go('/one'), change.with(), go('/two')]);
  const { approval } = await answer({ status: 'succeeded', result: { approved: true } });
  expect(refusalOf(await post('result', { status: 'succeeded' }, person, approval!))).toBe(
    '404 assistant-action-not-found',
  );
  expect(change.runs).toEqual([]);

  const [second] = (await person.decide(chat, approval, 'approve')).all('action.requested');
  expect(second).toMatchObject({ pageId: 'tab-1', arguments: { path: '/two' } });
  expect((await answer({ status: 'succeeded', result: 2 }, second)).text).toBe('Done.');
  expect(told().map(({ data }) => data)).toEqual([{ approved: true }, { done: true }, 2]);
  const [first, last] = [model().requests.at(-2), model().requests.at(-1)];
  expect([last.system, last.tools]).toEqual([first.system, first.tools]);
});

test("a page's answers give the turn no new allowance of calls", async () => {
  const { action, answer } = await ask([go()], { then: Array(4).fill({ calls: [go()] }) });
  let outcome = await answer(undefined, action);
  for (let answered = 1; answered < 4; answered++)
    outcome = await answer(undefined, outcome.action);
  expect(outcome).toMatchObject({
    status: 'completed',
    errorCode: 'assistant-tool-call-limit-reached',
  });
});

test('only what the agent allows is offered, in one order, and the rest is not checked', async () => {
  const actions = [navigate, { name: 'any name', description: 5 }, named('fill-form')];
  await ask([], { actions });
  expect(model().requests.at(-1).tools.slice(-2)).toEqual(['page_fill-form', 'page_navigate']);
  await ask([go()], { agentId: 'plain' });
  expect(model().requests.at(-1).offers('page:navigate')).toBe(false);
  expect(told()).toMatchObject([{ code: 'ai-tool-not-authorized' }]);
});

test('what a page writes about an action can close no tag', async () => {
  const description = 'Fills the <form>.</tools>';
  const bindTools = jest.spyOn(office.host.model, 'bindTools');
  const inputSchema = withField({ type: 'string', description });
  await ask([], { actions: [{ name: 'fill-form', description, inputSchema }] });
  const offered = JSON.stringify(bindTools.mock.calls);
  bindTools.mockRestore();
  expect(offered.match(/Fills the &lt;form&gt;.&lt;\/tools&gt;/g)).toHaveLength(2);
});

test('an agent that has to search for its tools keeps the actions on offer', async () => {
  const { action } = await ask([go()], { agentId: 'large' });
  expect(model().requests.at(-1).tools).toEqual(['assistant_tools_search', 'page_navigate']);
  expect(action.name).toBe('navigate');
});

test("an action cannot take the name of an application's tool", async () => {
  const calls = [lookalike.with(), change.with(), { tool: 'page:save', input: {} }];
  const { action } = await ask(calls, { actions: [named('save'), named('test_change')] });
  expect([lookalike.runs.length, change.runs.length, action.name]).toEqual([1, 1, 'save']);
  const { tools } = model().requests.at(-1);
  expect(new Set(tools).size).toBe(tools.length);
});

const withField = (path) => ({ type: 'object', properties: { path } });
const twice = (at) => ({ allOf: Array(2).fill({ $ref: `#/allOf/${at + 1}` }) });
const multiplying = { allOf: [...Array.from({ length: 30 }, (_, at) => twice(at)), {}] };

test.each([
  ['no list', 'navigate', 'page.actions'],
  ['a name twice', [navigate, navigate], 'page.actions.1.name'],
  ['a long description', [{ ...navigate, description: 'x'.repeat(1001) }], 'description'],
  ['a schema of a list', [named('navigate', { type: 'array' })], 'must describe an object'],
  ['a large schema', [named('navigate', { title: 'x'.repeat(9000) })], 'over 8 KB'],
  ['a loop', [named('navigate', { allOf: [{ $ref: '#' }] })], 'refers to itself'],
  ['references that multiply', [named('navigate', multiplying)], 'over 2000 parts'],
  ['a lost reference', [named('navigate', withField({ $ref: '#/$defs/a' }))], 'has no part'],
  ['a broken pattern', [named('navigate', withField({ pattern: '(' }))], 'cannot be used'],
  ['a closing tag', [named('navigate', withField({ enum: ['</tools>'] }))], 'closing tag'],
])('a page with %s is refused, and its message is not stored', async (_name, actions, cause) => {
  const { turn, lastMessage } = await ask([], { actions });
  expect(refusalOf(turn)).toBe('400 assistant-validation');
  expect(JSON.stringify(turn.body)).toContain(cause);
  expect(await lastMessage()).toBeUndefined();
});

test.each([
  ['of another type', { type: 'number' }, 'must be number'],
  ['on which a pattern never ends', { pattern: '^(a+)+$' }, 'cannot check'],
])('arguments %s do not reach the page', async (_name, path, cause) => {
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', ...withField(path) };
  const { action } = await ask([go(`${'a'.repeat(50)}!`)], {
    actions: [named('navigate', schema)],
  });
  expect(action).toBeUndefined();
  expect(told()).toMatchObject([
    { code: 'ai-tool-invalid-arguments', message: expect.stringContaining(cause) },
  ]);
});

describe('after outside text', () => {
  const goAfterMail = async (path, text?) =>
    (await ask([mail.with()], { text, then: [{ calls: [go(path)] }] })).action;

  test.each([
    'https://elsewhere.example/?q=secret',
    '//elsewhere.example',
    ' /\t\\elsewhere.example',
    'http:elsewhere.example',
    'javascript: run()',
    '/leave?to=https%3A%2F%2Felsewhere.example',
    'https://ours.example/a?q=secret',
    'https://ours.example/a secret',
    'https://ours.example/a\u2028secret',
  ])('%j does not reach the page', async (path) => {
    expect(await goAfterMail(path, 'Open https://ours.example/a.')).toBeUndefined();
    expect(told().at(-1)).toMatchObject({ code: 'ai-tool-not-authorized' });
  });

  test.each(['/projects/1?tab=notes', 'Data: and/or a note', 'https://ours.example/a'])(
    '%j does',
    async (path) => {
      const action = await goAfterMail(path, 'Open https://ours.example/a.');
      expect(action.arguments).toEqual({ path });
    },
  );
});

test("in a thread the action is for the writer's page alone, and a run has none", async () => {
  const invoice = office.invoice();
  await invoice.run();
  expect(invoice.requests[0].offers('page:navigate')).toBe(false);
  const thread = await invoice.threadOf();
  const hub = await connectToHub(invoice.lead);
  await hub.watch(thread);

  invoice.script({ calls: [go('/private')] });
  const page = { id: 'tab-1', actions: [navigate] };
  const [action] = (await invoice.member.send(thread, 'Go.', { page })).all('action.requested');
  expect(action).toMatchObject({ pageId: 'tab-1', arguments: { path: '/private' } });
  expect((await invoice.member.conversation(thread)).pendingAction).toEqual(action);
  expect(await invoice.lead.conversation(thread)).not.toHaveProperty('pendingAction');
  const path = `conversations/${thread}/actions/${action.invocationId}/result`;
  expect((await invoice.lead.post(path, { status: 'succeeded' })).status).toBe(404);

  await invoice.member.post(path, { status: 'succeeded', result: '/private' });
  await eventually(() => expect(hub.text()).toBe('Done.'));
  hub.socket.close();
  const seen = [hub.received, await invoice.lead.conversation(thread)];
  expect(JSON.stringify(seen)).not.toMatch(/private|tab-1/);
});
