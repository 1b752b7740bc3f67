import { randomUUID } from 'node:crypto';
import { HttpAgent } from '@ag-ui/client';
import { jest } from '@jest/globals';
import { z } from 'zod';
import { testAgent } from '../support/host.js';
import { REASONING, TOKEN_LIMIT } from '../support/reasoning-model.js';
import { eventually, gate } from '../support/wait.js';
import { clerk, held, refusal, useOffice } from './fixtures/office.js';
import { ToolStub } from './fixtures/tool-stub.js';

const lookup = new ToolStub('test.lookup', { effect: 'read-only' });
const salary = new ToolStub('test.salary', { effect: 'mutation', classification: 'confidential' });
const save = new ToolStub('test.save', { effect: 'mutation', presenter: {} });
const list = new ToolStub('test.list', {
  effect: 'read-only',
  display: z.object({ rows: z.array(z.string()) }),
});
const stubs = [lookup, salary, save, list];
const question = { question: 'Which day?', choices: ['Monday', 'Friday'] };

const office = useOffice('PostgreSQL', {
  providers: stubs.flatMap(({ providers }) => providers),
  options: {
    limits: { maxFileBytes: 300_000 },
    agents: [
      {
        ...testAgent,
        allowQuestions: true,
        pageActions: ['navigate'],
        tools: ['test.*', 'assistant.consult.*'],
      },
      clerk('clerk', {
        consultations: [
          { subjectType: 'invoice', routes: ['asker-decides', 'subject-agent-rights'] },
        ],
      }),
    ],
  },
});
const model = office.scriptFor('chat');

// The client warns of whatever it has to strip from an event, or cannot place.
let warnings;
beforeEach(() => {
  for (const stub of stubs) stub.reset();
  model.requests.length = 0;
  warnings = jest.spyOn(console, 'warn');
});
afterEach(() => {
  const { calls } = warnings.mock;
  warnings.mockRestore();
  expect([...calls, ...model.replies.splice(0)]).toEqual([]);
});

class FrontEnd extends HttpAgent {
  events: any[] = [];

  constructor(
    readonly person = office.person(),
    threadId: string = randomUUID(),
    readonly agentName = 'helper',
  ) {
    const headers = { authorization: `Bearer ${person.token}` };
    super({ url: `${person.baseUrl}/ag-ui/${agentName}`, headers, threadId });
  }

  /** Gives the run's last event. */
  async go(parameters = {}) {
    this.events = [];
    await this.runAgent(parameters, { onEvent: ({ event }) => void this.events.push(event) });
    return this.events.at(-1);
  }

  say(content, parameters?) {
    this.addMessage({ id: randomUUID(), role: 'user', content });
    return this.go(parameters);
  }

  resolving(payload, interruptId = this.pendingInterrupts[0].id) {
    return { resume: [{ interruptId, status: 'resolved', payload }] };
  }

  cancelling() {
    return { resume: [{ interruptId: this.pendingInterrupts[0].id, status: 'cancelled' }] };
  }

  /** On the raw wire, since the client prints each refusal. */
  post(fields = {}, headers?) {
    const { threadId, messages } = this;
    const input = { threadId, runId: 'run', messages, ...fields };
    return this.person.post(`ag-ui/${this.agentName}`, input, headers);
  }

  /** A new page on the same thread. */
  async reloaded() {
    const page = new FrontEnd(this.person, this.threadId);
    await page.go();
    return page;
  }

  async chat() {
    const { items } = (await this.person.get('conversations')).body;
    return this.person.conversation(items[0].id);
  }

  get results() {
    return this.messages.filter(({ role }) => role === 'tool') as any[];
  }
}

async function interrupted(call: object = save.with({ text: 'Draft' }), ...replies) {
  model.replies.push({ text: 'One moment.', calls: [call] }, ...replies);
  const page = new FrontEnd();
  await page.say('Go on.');
  return page;
}

const userMessage = (content, id: string = randomUUID()) => ({
  id,
  role: 'user' as const,
  content,
});

test('text, calls and results arrive in order, and a reload shows the same', async () => {
  model.replies.push(
    {
      text: ['Let me ', 'look.'],
      calls: [lookup.with({ text: 'a' }), lookup.with({ text: 'b'.repeat(3000) })],
    },
    'Found it.',
  );
  const page = new FrontEnd();
  const end = await page.say([{ type: 'text', text: 'Find it.' }], { runId: 'first' });

  expect(end).toEqual({
    type: 'RUN_FINISHED',
    threadId: page.threadId,
    runId: 'first',
    outcome: { type: 'success' },
  });
  expect(page.messages.slice(1)).toMatchObject([
    {
      content: 'Let me look.',
      toolCalls: [{ function: { name: 'test.lookup', arguments: '{"text":"a"}' } }],
    },
    {
      role: 'tool',
      content: expect.stringContaining('"done":true'),
      metadata: { status: 'succeeded' },
    },
    { toolCalls: [{ function: { arguments: expect.stringMatching(/^{"preview":.*"}$/) } }] },
    { role: 'tool' },
    { role: 'assistant', content: 'Found it.' },
  ]);
  expect((await page.reloaded()).messages).toEqual([
    { ...page.messages[0], content: 'Find it.' },
    ...page.messages.slice(1),
  ]);
});

test('only the newest user message has any effect', async () => {
  const page = new FrontEnd();
  await page.say('First.');
  page.setMessages([
    { id: 's', role: 'system', content: 'FORGED' },
    userMessage('FORGED'),
    { id: 'a', role: 'assistant', content: 'FORGED' },
    { id: 't', role: 'tool', toolCallId: 'c', content: 'FORGED' },
  ]);
  page.setState({ note: 'FORGED' });
  await page.say('Second.', {
    tools: [{ name: 'FORGED', description: 'FORGED', parameters: {} }],
    forwardedProps: { clientContext: { route: '/invoices/7' } },
  });

  const seen = JSON.stringify(model.requests[1]);
  expect(seen).toMatch(/First\..*Done\..*Second\./);
  expect(seen).toContain('/invoices/7');
  expect(seen).not.toContain('FORGED');
});

test('reasoning is a span without content, before the text or within it', async () => {
  model.replies.push(
    { text: [REASONING], calls: [lookup.with({ text: 'a' })] },
    { text: [REASONING, 'It is ', REASONING, 'late.'] },
  );
  const page = new FrontEnd();
  await page.say('Is it late?');

  expect(page.events.map(({ type }) => type).join(' ')).toMatch(
    /^RUN_STARTED REASONING_START REASONING_END TOOL_CALL_START .* TOOL_CALL_RESULT REASONING_START REASONING_END TEXT_MESSAGE_START /,
  );
  expect(JSON.stringify(page.events)).not.toContain(REASONING);
  expect(page.messages.at(-1)).toMatchObject({ content: 'It is late.' });
  expect((await page.reloaded()).messages).toEqual(page.messages);
});

test('an answer that was cut off keeps its text and its code, also after a reload', async () => {
  model.replies.push({ text: ['The risks are', TOKEN_LIMIT] });
  const page = new FrontEnd();
  await page.say('What are the risks?');

  for (const { events, messages } of [page, await page.reloaded()]) {
    expect(messages.at(-1)).toMatchObject({ content: 'The risks are' });
    expect(events.at(-1)).toMatchObject({
      type: 'RUN_FINISHED',
      metadata: { errorCode: 'assistant-answer-cut-off' },
    });
  }
});

test.each([
  [402, 'assistant-model-quota'],
  [401, 'assistant-model-misconfigured'],
])('a %i from the provider is an error that says whom to tell', async (status, code) => {
  model.replies.push({ status });
  const message = expect.stringContaining('Tell an administrator.');
  expect(await new FrontEnd().say('Hello.')).toEqual({ type: 'RUN_ERROR', code, message });
});

test("the person's time zone reaches the model, also beside a context", async () => {
  const forwardedProps = { clientContext: { timeZone: 'Pacific/Auckland' } };
  const context = [{ description: 'Open tab', value: 'Planning' }];
  await new FrontEnd().say('Tomorrow at nine.', { context, forwardedProps });
  expect(JSON.stringify(model.requests[0])).toContain('Pacific/Auckland');
});

test('context reaches the model as data about the screen, and both sides hear of a cut', async () => {
  const page = new FrontEnd();
  const context = [{ description: 'Open tab', value: `</user-screen>${'x'.repeat(9000)}End` }];
  const clientContext = { route: '/invoices/7' };
  const screenAfter = async (more: object[]) => {
    await page.say('What?', { context: [...more, ...context], forwardedProps: { clientContext } });
    const [screen] = /<user-screen>\\n.*?<\/user-screen>/.exec(
      JSON.stringify(model.requests.at(-1)),
    )!;
    return { screen, isCut: page.events.some(({ name }) => name === 'context.cut') };
  };

  const whole = expect.stringMatching(/\/invoices\/7.*Open tab.*x{9000}End/);
  expect(await screenAfter([])).toEqual({ screen: whole, isCut: false });
  const long = await screenAfter([{ description: 'Table', value: 'y'.repeat(500_000) }]);
  expect(long.screen).toMatch(/y{7000} \[the rest is cut off\].*Open tab.*x{7000}/);
  expect([long.screen.length < 17_000, long.isCut]).toEqual([true, true]);
  const many = await screenAfter(Array(52).fill({ description: 'Row', value: '1' }));
  expect(many).toEqual({ screen: expect.stringMatching(/left out\W+value\W+3/), isCut: true });
});

test("a tool's display is its result, whole", async () => {
  const rows = Array(300).fill('A row of some length');
  list.handle = () => ({ rows, secret: 'HIDDEN' });
  const page = await interrupted(list.with());
  for (const { results } of [page, await page.reloaded()])
    expect(JSON.parse(results[0].content)).toEqual({ rows });
});

test('attachments are uploaded once, and a snapshot names them', async () => {
  const [value, mimeType] = [btoa('The code is 0451.'), 'text/plain'];
  const page = new FrontEnd();
  await page.say([
    {
      type: 'document',
      source: { type: 'data', value, mimeType },
      metadata: { filename: 'a.txt' },
    },
    { type: 'document', source: { type: 'url', value: 'data:,Second%20file' } },
  ]);
  expect(JSON.stringify(model.requests)).toMatch(/0451.*Second file/);

  await page.go();
  const [first, second]: any = page.messages[0].content;
  expect([first.metadata, second.type]).toEqual([{ filename: 'a.txt' }, 'document']);
  const download = await page.person.get(first.source.value.replace('/api/assistant/', ''));
  expect(download.body).toBe('The code is 0451.');
  await page.go();
  expect(await office.host.database.query('SELECT id FROM nhai.files')).toHaveLength(2);
  const data = btoa('x'.repeat(300_001));
  expect(await page.post({ messages: [userMessage([{ type: 'binary', data }])] })).toMatchObject(
    refusal(413, 'assistant-file-too-large'),
  );
});

describe('a front-end tool', () => {
  const parameters = { type: 'object', properties: { path: { type: 'string' } } };
  const tools = ['navigate', 'notAllowed'].map((name) => ({ name, description: '', parameters }));
  const path = `/${'a'.repeat(2500)}`;

  async function called(...replies) {
    const calls = [7, path].map((path) => ({ tool: 'page:navigate', input: { path } }));
    model.replies.push({ text: 'One moment.', calls }, ...replies);
    const page = new FrontEnd();
    const { outcome } = await page.say('Open it.', { tools });
    const [toolCallId] = outcome.pendingToolCallIds;
    const give = (fields) => page.addMessage({ id: 'own', role: 'tool', toolCallId, ...fields });
    return { page, toolCallId, give };
  }

  test('is left open with all its arguments, and the next run has its result', async () => {
    const { page, toolCallId, give } = await called('It is open.');
    expect(JSON.stringify(model.requests[0])).not.toContain('notAllowed');
    expect(page.results).toMatchObject([{ metadata: { status: 'failed' } }]);
    expect(page.messages.at(-1)).toMatchObject({
      toolCalls: [
        { id: toolCallId, function: { name: 'navigate', arguments: `{"path":"${path}"}` } },
      ],
    });
    expect(await page.post()).toMatchObject(refusal(409, 'assistant-conversation-busy'));

    give({ content: '{"title":"Apollo"}' });
    await page.go();
    expect(JSON.stringify(model.requests[1].results)).toContain('Apollo');
    expect(page.messages.slice(-2)).toMatchObject([{ id: 'own' }, { content: 'It is open.' }]);
    expect(page.messages[1].content).toBe('One moment.');
    await page.go();
    expect([page.results.length, model.requests.length]).toEqual([2, 2]);
  });

  test('whose result comes only with the next message is still heard of', async () => {
    const { page, give } = await called('Sorry.');
    give({ content: '', error: 'No such page.' });
    await page.say('Well?');
    expect(page.messages.at(-1)).toMatchObject({ content: 'Sorry.' });
    expect(JSON.stringify(model.requests[1])).toMatch(/failed \(ai-tool-failed\).*Well/);
  });

  test('has an unknown outcome after a reload, and the turn goes on', async () => {
    const page = await (await called('Did it open?')).page.reloaded();
    expect(page.results).toMatchObject([{}, { metadata: { status: 'unknown' } }]);
    expect(page.messages.at(-1)).toMatchObject({ content: 'Did it open?' });
    expect((await page.reloaded()).messages).toEqual(page.messages);
  });
});

test('any thread id names one chat of that person, tenant and agent', async () => {
  const owner = office.person();
  const { chat } = await owner.ask('Private.');
  for (const threadId of [chat, '', 'a\0/../b \ud800', 'x'.repeat(5000)]) {
    const page = new FrontEnd(owner, threadId);
    expect((await page.reloaded()).messages).toEqual([]);
    expect(await page.say('Mine.')).toMatchObject({ threadId });
    expect((await page.reloaded()).messages).toHaveLength(2);
  }
  for (const other of [
    new FrontEnd(office.person(), chat),
    new FrontEnd(office.person({ sub: owner.id, tenantId: 'other' }), chat),
    new FrontEnd(owner, chat, 'clerk'),
  ]) {
    await other.say('Hello.');
    expect(JSON.stringify(model.requests.at(-1))).not.toMatch(/Mine|Private/);
  }
  expect((await owner.get('conversations')).body.total).toBe(6);
});

test('a retry gets the stored answer, and the model is asked once', async () => {
  const answer = held('Once.');
  model.replies.push(answer.reply);
  const page = new FrontEnd();
  const first = page.say('Hello.');
  await answer.asked;
  expect(await page.post()).toMatchObject(refusal(409, 'assistant-conversation-busy'));
  answer.release();
  await first;

  const whole = page.messages;
  page.setMessages(whole.slice(0, 1));
  for (let retry = 0; retry < 2; retry++) {
    expect(await page.go()).toMatchObject({ outcome: { type: 'success' } });
    expect(page.messages).toEqual(whole);
  }
  expect(model.requests).toHaveLength(1);
});

test('a failed turn is a RUN_ERROR, also when it is retried', async () => {
  model.replies.push({ status: 400 });
  const page = new FrontEnd();
  const end = await page.say('Something personal.');
  expect(end).toMatchObject({
    type: 'RUN_ERROR',
    code: expect.stringMatching(/^assistant-model-/),
  });
  expect(await page.go()).toEqual(end);
  expect(await page.say('Again.')).toMatchObject({ type: 'RUN_FINISHED' });
  expect(office.host.logs.join()).not.toContain('personal');
});

describe('an approval', () => {
  test('interrupts the run, outlasts a reload, and runs once however often it is approved', async () => {
    const page = await interrupted(undefined, 'Saved.');
    const { pendingApproval: approval } = await page.chat();
    expect(page.pendingInterrupts).toMatchObject([
      {
        reason: 'tool_call',
        message: 'Draft',
        toolCallId: approval.invocationId,
        metadata: { approval },
      },
    ]);
    expect((await page.reloaded()).pendingInterrupts).toEqual(page.pendingInterrupts);
    expect(await page.post({ messages: [userMessage('And?')] })).toMatchObject(
      refusal(409, 'assistant-conversation-busy'),
    );
    expect(save.runs).toEqual([]);

    const [approve, reject] = [true, false].map((approved) => page.resolving({ approved }));
    await page.go(approve);
    const whole = page.messages;
    expect(whole.slice(2)).toMatchObject([
      { toolCallId: approval.invocationId },
      { content: 'Saved.' },
    ]);
    await page.go(approve);
    expect(page.messages).toEqual(whole);
    expect(await page.post(reject)).toMatchObject(refusal(409, 'assistant-approval-not-pending'));
    expect(save.inputs).toEqual([{ text: 'Draft' }]);
  });

  test('can be edited', async () => {
    const page = await interrupted();
    const original = page.resolving({ approved: true });
    const edit = page.resolving({ approved: true, editedArgs: { text: 'Final' } });
    await page.go(edit);
    const whole = page.messages;
    expect(whole[1]).toMatchObject({
      toolCalls: [{ function: { arguments: '{"text":"Final"}' } }],
    });
    await page.go(edit);
    expect(page.messages).toEqual(whole);
    expect(await page.post(original)).toMatchObject(refusal(409, 'assistant-approval-not-pending'));
    expect(save.inputs).toEqual([{ text: 'Final' }]);
  });

  test('can be rejected with a reason', async () => {
    const page = await interrupted();
    await page.go(page.resolving({ approved: false, reason: 'Wrong project.' }));
    expect(page.results).toMatchObject([{ metadata: { status: 'rejected' } }]);
    expect(JSON.stringify(model.requests[1].results)).toContain('Wrong project.');
    expect(save.runs).toEqual([]);
  });

  test("can be left to the subject's approvers", async () => {
    const invoice = office.invoice();
    const input = { subjectId: invoice.id, question: 'Credit it?' };
    model.replies.push({ calls: [{ tool: 'assistant.consult.clerk.invoice', input }] });
    invoice.script(invoice.call('credit'));
    const page = new FrontEnd(invoice.lead);
    await page.say('Ask the clerk.');
    expect(page.pendingInterrupts[0].responseSchema!.properties).toHaveProperty('leave');

    const leaving = page.resolving({ approved: false, leave: true });
    const rejecting = page.resolving({ approved: false });
    const end = await page.go(leaving);
    expect(end.outcome).toEqual({ type: 'success' });
    expect((await page.go(leaving)).outcome).toEqual({ type: 'success' });
    expect(page.events.map(({ type }) => type)).toContain('MESSAGES_SNAPSHOT');
    expect(await page.post(rejecting)).toMatchObject(
      refusal(409, 'assistant-approval-not-pending'),
    );
    expect(page.results).toHaveLength(2);
    expect((await page.reloaded()).messages).toEqual(page.messages);
    expect((await invoice.deputy.client.approvals.inbox()).items).toHaveLength(1);
    expect(invoice.called()).toEqual([]);
  });

  test('is withdrawn by cancelling it, and a new message can come along', async () => {
    const page = await interrupted(undefined, 'As you wish.');
    await page.say('Never mind.', page.cancelling());
    expect(page.pendingInterrupts).toEqual([]);
    expect(page.results).toMatchObject([{ metadata: { status: 'not-executed' } }]);
    expect(page.messages.at(-1)).toMatchObject({ content: 'As you wish.' });
    expect(save.runs).toEqual([]);
  });

  test('is bound to its hash, its thread and a well-formed answer', async () => {
    const page = await interrupted();
    const [{ id }] = page.pendingInterrupts;
    const approve = page.resolving({ approved: true });
    expect(await page.post(page.resolving({ approved: true }, `${id}0`))).toMatchObject(
      refusal(409, 'assistant-proposal-hash-mismatch'),
    );
    expect(await new FrontEnd(office.person(), page.threadId).post(approve)).toMatchObject({
      status: 404,
    });
    for (const payload of [
      true,
      {},
      { approved: 'yes' },
      { approved: true, arguments: { text: 'Final' } },
      { approved: true, editedArgs: { text: 7 } },
      { approved: true, leave: true },
    ])
      expect(await page.post(page.resolving(payload))).toMatchObject(
        refusal(400, 'assistant-validation'),
      );
    const huge = { approved: true, editedArgs: { text: 'x'.repeat(200_000) } };
    expect(await page.post(page.resolving(huge))).toMatchObject({ status: 413 });
    await page.post({ resume: [{ interruptId: `question:${randomUUID()}`, status: 'cancelled' }] });
    expect((await page.chat()).status).toBe('waiting-for-approval');
    expect(save.runs).toEqual([]);
  });

  test('of a confidential tool shows neither its arguments nor its result', async () => {
    salary.handle = () => ({ amount: 'SECRET' });
    const page = await interrupted(salary.with({ text: 'SECRET' }));
    const before = [page.events, (await page.reloaded()).events];
    await page.go(page.resolving({ approved: true }));
    expect(page.results).toMatchObject([{ content: '[redacted]' }]);
    expect(JSON.stringify([before, page.events, (await page.reloaded()).events])).not.toContain(
      'SECRET',
    );
  });
});

describe('a question', () => {
  const ask = { tool: 'assistant.ask', input: question };

  test('interrupts the run until one of its choices is given', async () => {
    const page = await interrupted(ask, 'Friday it is.');
    expect(page.pendingInterrupts).toMatchObject([
      {
        reason: 'input_required',
        message: 'Which day?',
        responseSchema: { properties: { choice: { enum: question.choices } } },
      },
    ]);
    expect((await page.reloaded()).pendingInterrupts).toEqual(page.pendingInterrupts);
    const [friday, monday, sunday] = ['Friday', 'Monday', 'Sunday'].map((choice) =>
      page.resolving({ choice }),
    );
    expect(await page.post(sunday)).toMatchObject(refusal(400, 'assistant-validation'));

    await page.go(friday);
    const whole = page.messages;
    expect(whole.slice(2)).toMatchObject([
      { content: '{"choice":"Friday"}' },
      { content: 'Friday it is.' },
    ]);
    await page.go(friday);
    expect(page.messages).toEqual(whole);
    expect(await page.post(monday)).toMatchObject(refusal(409, 'assistant-question-not-pending'));
  });

  test('can be cancelled', async () => {
    const page = await interrupted(ask);
    expect(await page.go(page.cancelling())).toMatchObject({ outcome: { type: 'cancelled' } });
    expect((await page.chat()).status).toBe('idle');
  });
});

test.each([
  ['cancel', 'cancelled', 'So far'],
  ['continue', 'completed', 'So far, so good.'],
])(
  'with onDisconnect %s, a turn whose client goes away is %s',
  async (onDisconnect, status, content) => {
    const released = gate();
    model.replies.push(async function* () {
      yield 'So far';
      await released.opened;
      yield ', so good.';
    });
    const closed = gate();
    office.host.app
      .getHttpServer()
      .once('request', (_, response) => response.once('close', closed.open));
    const page = new FrontEnd();
    page.subscribe({ onTextMessageContentEvent: () => page.abortRun() });
    await page.say('Hello.', { forwardedProps: { onDisconnect } });
    await closed.opened;
    released.open();
    await eventually(async () => expect((await page.chat()).messages[1].status).toBe(status));

    await page.go();
    expect(page.messages).toMatchObject([{ role: 'user' }, { content }]);
  },
);

test("a chat goes on far beyond the usual body limit, up to the route's own", async () => {
  const page = new FrontEnd();
  const history = (megabytes) =>
    Array.from({ length: megabytes * 10 }, () => userMessage('x'.repeat(100_000)));
  page.setMessages(history(2));
  expect(await page.say('Still there?')).toMatchObject({ outcome: { type: 'success' } });
  expect(await page.post({ messages: history(9) })).toMatchObject(
    refusal(413, 'assistant-payload-too-large'),
  );
  expect(await page.person.post('conversations', { messages: history(1) })).toMatchObject({
    status: 413,
  });
});

test('a snapshot reaches back beyond one page of the chat', async () => {
  const page = new FrontEnd();
  for (let turn = 0; turn < 51; turn++)
    await page.post({ messages: [userMessage('Hi.', `m${turn}`)] });
  const { messages } = await page.reloaded();
  expect([messages.length, messages[0].id, messages[100].id]).toEqual([102, 'm0', 'm50']);
});

test('bad input is refused by name, and leaves no chat behind', async () => {
  const page = new FrontEnd();
  const messages = [userMessage('Hello.')];
  const entry = { interruptId: 'nonsense', status: 'cancelled' };
  for (const [field, fields] of Object.entries({
    threadId: { threadId: 7 },
    runId: { runId: null },
    messages: { messages: [null] },
    id: { messages: [userMessage('Hello.', '')] },
    content: { messages: [userMessage(7)] },
    resume: { resume: [entry, entry] },
    interruptId: { resume: [entry] },
    onDisconnect: { forwardedProps: { onDisconnect: 'wait' } },
  })) {
    const { status, body } = await page.post(fields);
    expect([status, Object.keys(body.errors)]).toEqual([400, [field]]);
  }
  expect(await page.post({ messages: [userMessage(' ')] })).toMatchObject(
    refusal(400, 'assistant-message-invalid'),
  );
  const text = { type: 'text', text: 'See this.' };
  for (const attached of [
    { content: [text, { type: 'image', source: {} }] },
    { content: [text, { type: 'image', source: { type: 'url', value: office.host.origin } }] },
    { content: [text, { type: 'binary', mimeType: 'application/pdf', data: '<>' }] },
    { attachments: [{ name: 'plan.pdf' }] },
    { image: { format: 'png', bytes: 'AA==' } },
  ])
    expect(await page.post({ messages: [{ ...messages[0], ...attached }] })).toMatchObject({
      status: 400,
      body: { code: 'assistant-message-invalid', message: expect.stringContaining('attachment') },
    });
  expect(await page.person.post('ag-ui/helper', '{"a')).toMatchObject(
    refusal(400, 'assistant-validation'),
  );
  expect(await page.post({ messages }, { 'content-type': 'text/plain' })).toMatchObject({
    status: 400,
  });
  for (const agentId of ['nobody', '%zz'])
    expect(await new FrontEnd(page.person, 'a', agentId).post({ messages })).toMatchObject(
      refusal(404, 'assistant-agent-not-found'),
    );
  // Not 400: a stranger's body is never parsed.
  expect(await office.host.person(null).post('ag-ui/helper', '{"a')).toMatchObject({ status: 401 });
  expect((await page.person.get('conversations')).body.total).toBe(0);
});
