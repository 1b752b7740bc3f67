import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AssistantClient } from 'nest-assistant/client';
import { startDemo, startDemoOnPostgres } from '../support/demo.js';
import { createDatabase } from '../support/postgres.js';
import { eventually } from '../support/wait.js';

async function chatAs(demo, user, agentId = 'assistant') {
  const token = await demo.login(user);
  const client = new AssistantClient({ baseUrl: demo.baseUrl, token });
  const { id } = await client.createConversation({ agentId });
  return {
    id,
    token,
    say: async (text) => (await client.send(id, { text })).collect(),
    approve: async ({ approval }) =>
      (await client.decide(id, approval, { decision: 'approve' })).collect(),
  };
}

test('on the embedded database, a chat and a waiting approval survive being killed, and runs work', async () => {
  const first = await startDemo();
  expect(first.output()).toContain('not a language model');
  const lead = await chatAs(first, 'lead');
  expect((await lead.say('Tell me about Apollo')).text).toContain('no notes yet');
  await lead.say('Add a note to it: kick-off is on Monday');
  expect(first.output()).not.toContain('Warning');
  await expect(startDemo({}, first.files)).rejects.toThrow(/did not start/);
  await first.kill();

  const second = await startDemo({}, first.files);
  try {
    const client = new AssistantClient({ baseUrl: second.baseUrl, token: lead.token });
    const { messages, pendingApproval } = await client.getConversation(lead.id);
    expect(messages).toHaveLength(4);
    await (await client.decide(lead.id, pendingApproval!, { decision: 'approve' })).collect();
    const project = await second.request('GET', 'projects/p1', lead.token);
    expect(project.body.notes).toEqual([{ text: 'kick-off is on Monday' }]);

    const admin = new AssistantClient({
      baseUrl: second.baseUrl,
      token: await second.login('admin'),
    });
    const { conversationId } = await admin.threads.start({
      agentId: 'digest',
      subjectType: 'nh-system',
      subjectId: 'global',
    });
    await eventually(async () => {
      expect((await admin.threads.runs(conversationId!)).items[0]?.summary).toContain(
        'Borealis is on hold',
      );
    });
  } finally {
    await second.close();
  }
}, 180_000);

describe('on PostgreSQL, named in a .env file saved on Windows', () => {
  let database;
  let demo;
  beforeAll(async () => {
    database = await createDatabase();
    const files = mkdtempSync(join(tmpdir(), 'nest-assistant-demo-'));
    writeFileSync(
      join(files, '.env'),
      `\ufeffDATABASE_URL=${database.url}\r\nMODEL=\r\nASSISTANT_LIMITS={"maxMessageChars":500}\r\n`,
    );
    demo = await startDemo({}, files);
  });
  afterAll(async () => {
    await demo.close();
    await database.drop();
  });

  test('the settings apply', async () => {
    const client = new AssistantClient({ baseUrl: demo.baseUrl, token: await demo.login('admin') });
    expect(await client.status()).toMatchObject({
      canAdminister: true,
      limits: { maxMessageChars: 500 },
    });
    expect(await database.query('SELECT FROM demo_projects')).toHaveLength(3);
  });

  test('the stand-in shows every tool', async () => {
    const member = await chatAs(demo, 'member');
    expect((await member.say('hello')).text).toContain('| Borealis | on hold |');
    expect((await member.say('What is the budget of Apollo?')).text).toContain('€48,250');
    expect((await member.approve(await member.say('Put Apollo on hold'))).text).toContain(
      'now on hold',
    );
    const notice = await member.say('Tell the client of Apollo that the budget is done');
    expect(notice.approval).toMatchObject({
      toolId: 'projects.notify-client',
      arguments: { text: 'the budget is done' },
    });
    expect((await member.approve(notice)).status).toBe('completed');
    expect((await demo.request('GET', 'projects/p1', member.token)).body).toMatchObject({
      status: 'on-hold',
      version: 2,
    });
  });

  test("the stand-in shows a table, and uses the page's actions", async () => {
    const client = new AssistantClient({ baseUrl: demo.baseUrl, token: await demo.login('lead') });
    const { id } = await client.createConversation({ agentId: 'assistant' });
    const inputSchema = { type: 'object' };
    const actions = ['navigate', 'fill-form'].map((name) => ({
      name,
      description: name,
      inputSchema,
    }));
    const say = async (text) =>
      (await client.send(id, { text, page: { id: 'tab', actions } })).collect();

    const listed: any = (await say('List my projects')).events.find(
      ({ type }) => type === 'tool.completed',
    );
    expect(listed.data.display).toContainEqual({
      name: 'Borealis',
      status: 'on-hold',
      notes: expect.any(Number),
    });
    for (const [text, given, answer] of [
      ['Open Borealis', { path: '/project.html?id=p2' }, '[Borealis](/project.html?id=p2)'],
      ['Fill in the form: It is slow', { fields: { issue: 'It is slow' } }, 'I filled in'],
    ]) {
      const { action } = await say(text);
      expect(action?.arguments).toEqual(given);
      const resumed = await client.answerAction(id, action!, { status: 'succeeded' });
      expect((await resumed.collect()).text).toContain(answer);
    }
  });

  test("the operator works through the demo's routes, whose guards decide who is asked", async () => {
    const [lead, member] = [
      await chatAs(demo, 'lead', 'operator'),
      await chatAs(demo, 'member', 'operator'),
    ];
    const proposed = await lead.say('Create a project: Zephyr');
    expect(proposed.approval).toMatchObject({
      toolId: 'api.projects.create',
      presentation: { summary: 'Create a project', fields: [{ label: 'Name', value: 'Zephyr' }] },
    });
    await lead.approve(proposed);
    await member.approve(await member.say('Put Zephyr on hold'));
    const request = 'Make Outsider a reader on Zephyr';
    expect(await member.say(request)).toMatchObject({
      status: 'completed',
      text: expect.stringContaining('role'),
    });
    await lead.approve(await lead.say(request));
    const { body } = await demo.request('GET', 'projects', await demo.login('outsider'));
    expect(body).toMatchObject([{ name: 'Zephyr', status: 'on-hold' }]);
    await database.query(`DELETE FROM demo_projects WHERE name = 'Zephyr'`);
  });

  test('the planner changes all projects with one approval, which can be undone', async () => {
    const lead = await chatAs(demo, 'lead', 'planner');
    const client = new AssistantClient({ baseUrl: demo.baseUrl, token: lead.token });
    const stored = async () => [
      await database.query('SELECT status FROM demo_projects ORDER BY id'),
      await database.query('SELECT FROM demo_notes'),
    ];
    const before = await stored();
    for (const request of ['Finish all projects', 'Add a note to all projects: thank you']) {
      const plan = await lead.say(request);
      expect(plan.approval!.steps!.length).toBeGreaterThan(1);
      expect(plan.approval!.steps![0].changes).toMatchObject([{ label: 'Apollo' }]);
      expect((await lead.approve(plan)).text).toMatch(/I changed \d projects/);
      expect(await stored()).not.toEqual(before);
      const undo = await client.approvals.undo(plan.approval!.approvalId);
      await client.approvals.decide(undo, { decision: 'approve' });
      await eventually(async () => expect(await stored()).toEqual(before));
    }
  });

  test("an administrator's agent gets its tools from the service account", async () => {
    const client = new AssistantClient({ baseUrl: demo.baseUrl, token: await demo.login('admin') });
    const { serviceAccounts, subjectSets } = await client.admin.choices();
    const { id } = await client.admin.createAgent({
      id: 'watcher',
      displayName: 'Watcher',
      instructions: 'Read the project.',
      toolSelectors: ['projects.get'],
      run: {
        accountability: { kind: 'service-account', actorId: serviceAccounts[0].actorId },
        schedules: [
          { id: 'often', cron: '* * * * * *', subjectSet: subjectSets[0], message: 'How is it?' },
        ],
        dailyBudget: { runs: 20 },
      },
    });
    expect(await client.admin.previewRunTools(id)).toMatchObject([{ offered: 'always' }]);
    await eventually(async () => {
      const { thread } = await client.threads.find({
        agentId: id,
        subjectType: 'project',
        subjectId: 'p2',
      });
      expect(JSON.stringify(await client.getConversation(thread!.id))).toContain(
        'Waiting for the supplier',
      );
    });
    await client.admin.deleteAgent(id);
  });

  test('the assistant and the routes follow the same roles', async () => {
    const [viewer, outsider] = [await chatAs(demo, 'viewer'), await chatAs(demo, 'outsider')];
    expect(await viewer.say('Add a note to Cascade: mine')).toMatchObject({
      status: 'completed',
      text: expect.stringContaining('role'),
    });
    expect((await outsider.say('Tell me about Cascade')).text).toContain('no role on any project');
    expect(
      (await demo.request('PATCH', 'projects/p3', viewer.token, { status: 'active' })).status,
    ).toBe(403);
    expect((await demo.request('GET', 'projects/p3', outsider.token)).status).toBe(404);
    expect((await demo.request('GET', 'projects/p3')).status).toBe(401);

    await demo.request('PUT', 'projects/p3/members/outsider', await demo.login('admin'), {
      role: 'reader',
    });
    expect((await outsider.say('Tell me about Cascade')).text).toContain('Handed over');
  });
});

test('nodes that start together make the sample data once, and label it', async () => {
  const database = await createDatabase();
  const secrets = { JWT_SECRET: 'j'.repeat(32), WEBHOOK_SECRET: 'w'.repeat(32) };
  const env = { ...secrets, DATABASE_URL: database.url, SAMPLE_DATA: 'on' };
  const nodes = await Promise.all([startDemo(env), startDemo(env)]);
  try {
    const reports = () => nodes.flatMap((node) => node.output().match(/The sample data.*/g) ?? []);
    await eventually(() => expect(reports()).not.toEqual([]), 120_000);
    expect(reports()).toEqual(['The sample data is ready.']);

    const [{ baseUrl, login }] = nodes;
    const { admin } = new AssistantClient({ baseUrl, token: await login('admin') });
    const lead = new AssistantClient({ baseUrl, token: await login('lead') });
    const chats = (await lead.listConversations()).items;
    expect(chats.map(({ title }) => title.split(':')[0])).toEqual(['Sample', 'Sample', 'Sample']);
    const inbox = (await lead.approvals.inbox()).items;
    expect(inbox.map((proposal) => proposal.subjectDisplayName)).toEqual([
      'Delta (sample)',
      'Echo (sample)',
    ]);
    const thread = inbox[1].conversationId;
    expect((await lead.threads.runs(thread)).total).toBe(4);
    expect((await lead.threads.memory(thread)).memory).toContain('(sample)');
    const [article] = await lead.knowledge.search('help', { query: 'Can I undo a change?' });
    expect(article.link).toBe('/help#undo');
    expect(await (await fetch(`${nodes[0].origin}/help`)).text()).toContain(article.text);
    expect((await lead.threads.consultations(thread)).total).toBe(1);
    const feedback = (await admin.feedback.list('triage')).items;
    expect(feedback.map(({ agentVersion }) => agentVersion).sort()).toEqual([1, 1, 1, 2]);
    expect(feedback.filter(({ text }) => !text.startsWith('Sample: '))).toEqual([]);
    expect(await admin.mcpServers.list()).toMatchObject([
      { displayName: expect.stringContaining('(sample)'), failure: null },
    ]);
    const tools = await admin.mcpServers.tools('sample');
    expect(tools.filter(({ isEnabled }) => isEnabled)).toHaveLength(1);
    expect(new Set((await admin.usage()).map(({ day }) => day)).size).toBeGreaterThan(7);
  } finally {
    await Promise.all(nodes.map((node) => node.close()));
    await database.drop();
  }
}, 240_000);

test('a wrong setting stops the demo, and is named', async () => {
  const files = mkdtempSync(join(tmpdir(), 'nest-assistant-demo-'));
  await expect(startDemo({ ASSISTANT_LIMITS: '{oops' }, files)).rejects.toThrow(
    /not valid JSON[^]*ASSISTANT_LIMITS/,
  );
  rmSync(files, { recursive: true });
});

test("a client's token opens only the MCP endpoint, and ASSISTANT_LIMITS sets the rate", async () => {
  const demo = await startDemoOnPostgres({
    ASSISTANT_LIMITS: '{"maxRequestsPerMinutePerActor":2}',
  });
  try {
    const login = (purpose) =>
      demo.request('POST', 'login', undefined, { user: 'lead', for: purpose });
    const [person, client] = [await demo.login('lead'), (await login('mcp')).body.token];
    const statusOf = async (path, token) =>
      (await fetch(`${demo.baseUrl}/${path}`, { headers: { authorization: `Bearer ${token}` } }))
        .status;
    expect((await login('other')).status).toBe(400);
    expect((await demo.request('GET', 'projects', client)).status).toBe(401);
    expect([await statusOf('status', client), await statusOf('mcp', person)]).toEqual([401, 401]);
    expect([await statusOf('status', person), await statusOf('mcp', client)]).toEqual([200, 405]);
    expect(await statusOf('status', person)).toBe(429);
  } finally {
    await demo.close();
  }
});
