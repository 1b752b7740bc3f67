import { AgentConfiguration, permission } from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import { startHost, testAgent } from '../support/host.js';
import { adminOf, agentFields, listedFor, requestTo } from './fixtures/admin-person.js';
import { ChatTools } from './fixtures/chat-tools.js';
import { refusal } from './fixtures/chat-turns.js';

const CONFLICT = refusal(409, 'assistant-version-conflict');
const invalid = (field, reason) => refusal(400, 'assistant-validation', { [field]: [reason] });

const model = new ScriptedModel();
const cheapModel = new ScriptedModel();
let host, admin;

beforeAll(async () => {
  host = await startHost({
    model,
    providers: [ChatTools],
    options: {
      agents: [testAgent, { ...testAgent, id: 'guarded', requiredPolicy: 'staff' }],
      chatProfiles: { default: { model }, cheap: { model: cheapModel } },
      policies: { staff: permission('staff'), finance: permission('finance') },
      agentPolicies: [{ name: 'finance', description: 'The finance team' }],
      defaultApplicationContext: 'From the code.',
    },
  });
  admin = adminOf(host);
});
afterAll(() => host.close());

describe('the application context', () => {
  const save = (text, expectedVersion) => admin.send('PUT', 'context', { text, expectedVersion });

  it("is the code's until one is saved, and then every version is kept", async () => {
    const initial = { text: 'From the code.', version: 0, updatedAt: null, updatedBy: null };
    expect(await admin.read('context')).toMatchObject(initial);
    const { body: first } = await save(' One\r\nline\u0000 more. ', 0);
    expect(first).toMatchObject({ text: 'One\nline more.', version: 1, updatedBy: admin.id });
    const { body: second } = await save('Second.', 1);
    const fromCode = expect.objectContaining(initial);
    expect(await admin.read('context/versions')).toEqual([second, first, fromCode]);
    expect(await admin.read('context/versions?limit=1')).toEqual([second]);
    expect(await admin.read('context/versions?before=2&limit=5')).toEqual([first, fromCode]);
    for (const query of ['limit=0', 'limit=101', 'before=-1', 'before=x', 'before=9999999999'])
      expect((await admin.send('GET', `context/versions?${query}`)).status).toBe(400);

    expect((await requestTo(host, 'helper')).system).toContain('<application>\nSecond.');
    const { items } = await admin.read('audit');
    expect(items.find(({ instructions }) => instructions).instructions.layers.application).toEqual({
      version: 2,
      hash: second.hash,
    });
    expect(items.find(({ type }) => type === 'AdminContextChanged')).toMatchObject({
      actorId: admin.id,
      contextVersion: 2,
      contextHash: second.hash,
    });
  });

  it('counts its length in characters, and takes only the current version', async () => {
    const { version } = await admin.read('context');
    expect(await save('x'.repeat(20_001), version)).toMatchObject(invalid('text', 'too-long'));
    expect(await save('Text.', version + 1)).toMatchObject(CONFLICT);
    expect(await save('Text.', 2 ** 31 - 1)).toMatchObject(CONFLICT);
    expect((await save('🙂'.repeat(20_000), version)).status).toBe(200);
    expect((await save('', version + 1)).body.text).toBe('');
  });
});

describe('an admin agent', () => {
  it('needs four fields, and works at once', async () => {
    const agent = await admin.create({ toolSelectors: ['test.lookup'] });
    expect(agent).toEqual({
      ...agentFields({ id: agent.id, toolSelectors: ['test.lookup'] }),
      version: 1,
      codeVersion: null,
      source: 'admin',
      isOverridden: false,
      hasCodeChanged: false,
      description: null,
      instructionsHash: expect.any(String),
      chatProfile: 'default',
      mcpServerIds: [],
      code: null,
      requiredPolicy: null,
      autonomy: 'propose',
      isEnabled: true,
      state: 'active',
      offBeforeStop: false,
      run: null,
    });
    const request = await requestTo(host, agent.id);
    expect(request.system).toContain('Guide people.');
    expect([request.offers('test.lookup'), request.offers('test.save')]).toEqual([true, false]);
  });

  it.each([
    ['id', 'Not dash-case', 'invalid'],
    ['id', undefined, 'required'],
    ['displayName', ' \u0000 ', 'required'],
    ['displayName', 'x'.repeat(201), 'too-long'],
    ['description', 7, 'invalid'],
    ['instructions', 'x'.repeat(32_769), 'too-long'],
    ['instructions', { textFile: 'package.json' }, 'invalid'],
    ['toolSelectors', ['*'], 'invalid'],
    ['toolSelectors', ['test.*.get'], 'invalid'],
    ['toolSelectors', ['\u0000'], 'invalid'],
    ['toolSelectors', [null], 'invalid'],
    ['toolSelectors', Array(129).fill('test.*'), 'too-long'],
    ['chatProfile', 'constructor', 'not-found'],
    ['requiredPolicy', 'nobody\u0000', 'not-found'],
    ['requiredPolicy', 'staff', 'not-allowed'],
    ['autonomy', 'total', 'invalid'],
    ['isEnabled', 'yes', 'invalid'],
    ['mcpServerIds', ['github'], 'not-found'],
  ])('is refused for its %s (%#)', async (field, value, reason) => {
    const response = await admin.send('POST', 'agents', agentFields({ [field]: value }));
    expect(response).toMatchObject(invalid(field, reason));
  });

  it('cannot take an id that is in use', async () => {
    for (const id of ['helper', (await admin.create()).id]) {
      const response = await admin.send('POST', 'agents', agentFields({ id }));
      expect(response).toMatchObject(refusal(409, 'assistant-agent-exists'));
      expect(await admin.save({ id, version: 0 })).toMatchObject(CONFLICT);
    }
  });

  it('is also created by a save that expects version 0', async () => {
    const response = await admin.save({ ...agentFields(), version: 0 });
    expect(response).toMatchObject({ status: 201, body: { version: 1 } });
  });

  it('keeps what a save leaves out, and clears what is null', async () => {
    const { id } = await admin.create({ description: 'Money.', requiredPolicy: 'finance' });
    await admin.save({ id, version: 1 }, { chatProfile: 'cheap' });
    expect(await listedFor(host.person())).not.toContain(id);

    const { body } = await admin.save({ id, version: 2 }, { requiredPolicy: null });
    expect(body).toMatchObject({ description: 'Money.', chatProfile: 'cheap', version: 3 });
    cheapModel.script('Cheaply.');
    expect((await host.person().ask('Hello.', { agentId: id })).turn.text).toBe('Cheaply.');
  });

  it('is deleted with its history kept, and its id goes on counting', async () => {
    const agent = await admin.create();
    const person = host.person();
    const chat = await person.newChat(agent.id);
    const remove = (query) => admin.send('DELETE', `agents/${agent.id}?expectedVersion=${query}`);
    expect(await remove(2)).toMatchObject(CONFLICT);
    expect(await remove('9'.repeat(30))).toMatchObject(invalid('expectedVersion', 'invalid'));
    expect((await remove(1)).status).toBe(204);
    expect(await remove(1)).toMatchObject(refusal(404, 'assistant-agent-not-found'));
    expect(await person.send(chat)).toMatchObject(refusal(404, 'assistant-agent-not-found'));
    expect((await person.conversation(chat)).id).toBe(chat);

    await admin.create({ id: agent.id, instructions: 'Anew.' });
    expect(await admin.save(agent)).toMatchObject(CONFLICT);
    expect(await admin.read(`agents/${agent.id}/versions`)).toMatchObject([
      { version: 3, change: 'created', instructions: 'Anew.', updatedBy: admin.id },
      { version: 2, change: 'deleted' },
      { version: 1, change: 'created', instructionsHash: agent.instructionsHash },
    ]);
  });

  it('has no code to be reset to', async () => {
    expect(await admin.reset(await admin.create())).toMatchObject(invalid('id', 'not-allowed'));
  });
});

describe('a code agent', () => {
  it('is overridden and reset, and both are audited without their text', async () => {
    const original = await admin.agent('guarded');
    const staff = { permissions: ['assistant', 'staff'] };
    const changes = { instructions: 'Only look.', toolSelectors: ['test.lookup'] };
    const { body: overridden } = await admin.save(original, changes);
    expect(overridden).toMatchObject({ ...changes, isOverridden: true, requiredPolicy: 'staff' });
    expect(await listedFor(host.person())).not.toContain('guarded');
    expect((await requestTo(host, 'guarded', staff)).offers('test.save')).toBe(false);

    expect(await admin.reset(original)).toMatchObject(CONFLICT);
    expect((await admin.reset(overridden)).body).toEqual({ ...original, version: 3 });
    expect(await admin.read('agents/guarded/versions')).toMatchObject([
      { change: 'reset', instructions: original.instructions },
      { change: 'changed', ...changes, requiredPolicy: 'staff', updatedBy: admin.id },
      { change: 'recorded', updatedBy: null },
    ]);
    const { items } = await admin.read(`audit?agentId=guarded&actorId=${admin.id}`);
    expect(items).toMatchObject([
      { type: 'AdminAgentReset', agentVersion: 3, channel: 'web' },
      { type: 'AdminAgentChanged', agentVersion: 2 },
    ]);
    expect(JSON.stringify(items)).not.toContain('Only look.');
  });

  it.each([
    ['toolSelectors', ['test.*', 'other.*']],
    ['toolSelectors', ['testing.*']],
    ['autonomy', 'execute'],
    ['requiredPolicy', null],
    ['requiredPolicy', 'finance'],
  ])('cannot get the %s %j', async (field, value) => {
    const response = await admin.save(await admin.agent('guarded'), { [field]: value });
    expect(response).toMatchObject(invalid(field, 'not-allowed'));
  });

  it('is not overridden by being turned off and on', async () => {
    const { body: off } = await admin.save(await admin.agent('helper'), { isEnabled: false });
    expect(off).toMatchObject({ state: 'off', isOverridden: false });
    expect((await admin.save(off, { isEnabled: true })).body.state).toBe('active');
  });

  it('cannot be deleted', async () => {
    const response = await admin.send('DELETE', 'agents/helper');
    expect(response).toMatchObject(refusal(409, 'assistant-code-agent-not-deletable'));
  });
});

describe('states', () => {
  const move = (id, step) =>
    step === 'engage' || step === 'release'
      ? admin.killSwitch(id, step === 'engage')
      : admin.setState(id, step);

  it.each([
    ['paused', 'paused', false],
    ['paused off', 'off', false],
    ['off paused', 'paused', false],
    ['paused release', 'paused', false],
    ['engage', 'stopped', false],
    ['off engage engage', 'stopped', true],
    ['off engage release', 'off', false],
    ['paused engage release', 'active', false],
    ['off stopped active', 'active', false],
    ['engage off', 'stopped', true],
  ])('after %s an agent is %s', async (steps, state, offBeforeStop) => {
    const { id } = await admin.create();
    let last;
    for (const step of steps.split(' ')) last = await move(id, step);
    expect([last.status, last.body]).toEqual([200, { state, offBeforeStop }]);
    expect(await admin.read(`agents/${id}/state`)).toEqual(last.body);
    expect((await listedFor(host.person())).includes(id)).toBe(/active|paused/.test(state));
  });

  it.each(['active', 'paused', 'off', 'stopped'])(
    'an agent that is %s moves only for those who expect that',
    async (current) => {
      const { id } = await admin.create();
      await move(id, current);
      const state = current === 'active' ? 'off' : 'active';
      const expecting = (expectedState) =>
        admin.send('PUT', `agents/${id}/state`, { state, expectedState });
      for (const other of ['active', 'paused', 'off', 'stopped'].filter((each) => each !== current))
        expect(await expecting(other)).toMatchObject(CONFLICT);
      expect((await expecting('asleep')).status).toBe(400);
      expect((await admin.read(`agents/${id}/state`)).state).toBe(current);
      expect((await expecting(current)).body.state).toBe(state);
    },
  );

  it('only a change is audited', async () => {
    const { id } = await admin.create();
    await Promise.all([move(id, 'engage'), move(id, 'engage'), move(id, 'stopped')]);
    for (const step of ['active', 'active', 'release']) await move(id, step);
    expect(await admin.auditTypes(id)).toEqual([
      'AdminAgentCreated',
      'AdminKillSwitchEngaged',
      'AdminKillSwitchReleased',
      'AdminAgentStateChanged',
    ]);
  });

  it('a stop outlasts a pause and a save', async () => {
    const agent = await admin.create();
    await move(agent.id, 'engage');
    expect(await move(agent.id, 'paused')).toMatchObject(refusal(409, 'assistant-agent-stopped'));
    expect((await admin.save(agent, { instructions: 'Mended.' })).body.state).toBe('stopped');
  });

  it('a form that was opened earlier cannot turn an agent back on', async () => {
    const agent = await admin.create();
    await move(agent.id, 'off');
    expect(await admin.save(agent)).toMatchObject(CONFLICT);
  });
});

describe('AgentConfiguration', () => {
  let configuration: AgentConfiguration;
  beforeAll(() => {
    configuration = host.app.get(AgentConfiguration);
  });

  it('makes the same changes, audited as those of the system', async () => {
    const { id } = await configuration.createAgent(agentFields());
    await configuration.saveAgent(id, { instructions: 'From code.', expectedVersion: 1 });
    expect((await requestTo(host, id)).system).toContain('From code.');
    await configuration.setState(id, 'paused');
    await configuration.setKillSwitch(id, true, { id: 'monitor' });
    expect(await configuration.listAgents()).toEqual(await admin.read('agents'));
    await configuration.deleteAgent(id);
    expect((await admin.read(`audit?agentId=${id}&itemsPerPage=3`)).items).toMatchObject([
      { type: 'AdminAgentDeleted', actorId: null, channel: 'system' },
      { type: 'AdminKillSwitchEngaged', actorId: 'monitor', channel: 'system' },
      { type: 'AdminAgentStateChanged', status: 'paused' },
    ]);

    const { version } = await configuration.getContext();
    const saved = await configuration.saveContext({ text: 'Anew.', expectedVersion: version });
    expect(await admin.read('context')).toEqual(saved);
  });

  it('refuses what the routes refuse', async () => {
    const { version: expectedVersion } = await admin.agent('helper');
    await expect(
      configuration.saveAgent('helper', { autonomy: 'execute', expectedVersion }),
    ).rejects.toMatchObject({
      code: 'assistant-validation',
      errors: { autonomy: ['not-allowed'] },
    });
    await expect(
      configuration.resetAgent('helper', { expectedVersion }, { id: 'ann', tenantId: 'acme' }),
    ).rejects.toMatchObject({ code: 'assistant-forbidden' });
  });
});
