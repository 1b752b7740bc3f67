import { Injectable } from '@nestjs/common';
import { AgentConfiguration, defineTool, Tool } from 'nest-assistant';
import { z } from 'zod';
import { startHost } from '../support/host.js';
import { createHostDatabase } from '../support/postgres.js';
import { eventually } from '../support/wait.js';
import { DomainEvents } from '../../libs/assistant/src/platform/domain-events.service.js';
import { adminOf, agentFields, listedFor, requestTo } from './fixtures/admin-person.js';
import { startDatabaseProxy } from './fixtures/chat-database-proxy.js';
import { refusal } from './fixtures/chat-turns.js';

const tool = (id, fields = {}) =>
  defineTool({ id, description: 'A tool.', effect: 'read-only', input: z.object({}), ...fields });

@Injectable()
class Tools {
  @Tool(tool('test.plain'))
  plain() {}

  @Tool(
    tool('test.either', { input: z.union([z.object({ a: z.int() }), z.object({ b: z.int() })]) }),
  )
  either() {}

  @Tool(tool('test.outside', { exposure: ['mcp'] }))
  outside() {}
}

let database, proxy, one, other, admin, otherAdmin;

beforeAll(async () => {
  database = await createHostDatabase();
  proxy = await startDatabaseProxy(database.url);
  [one, other] = await Promise.all([
    startHost({ database, providers: [Tools] }),
    startHost({ database: { ...database, url: proxy.url }, providers: [Tools] }),
  ]);
  [admin, otherAdmin] = [adminOf(one), adminOf(other)];
});
afterEach(() => proxy.comeBack());
afterAll(async () => {
  await Promise.all([one.close(), other.close()]);
  await proxy.close();
  await database.drop();
});

it('nodes that start together record an agent once', async () => {
  expect(await admin.auditTypes('helper')).toEqual(['AgentRecorded']);
});

it('a change reaches the other node by itself', async () => {
  await admin.send('PUT', 'context', { text: 'Told once.', expectedVersion: 0 });
  const { id } = await admin.create();
  await eventually(async () => expect(await listedFor(other.person())).toContain(id));
  expect((await requestTo(other, id)).system).toContain('Told once.');
});

it('an administrator reads a change on any node at once', async () => {
  const agent = await admin.create();
  expect(await otherAdmin.agent(agent.id)).toEqual(agent);
});

it('of saves at the same time one wins, and the others leave no trace', async () => {
  const race = async (send) => {
    const authors = [admin, otherAdmin, admin, otherAdmin];
    const responses = await Promise.all(authors.map((by, index) => send(by, `Text ${index}.`)));
    expect(responses.filter(({ status }) => status === 409)).toHaveLength(3);
    return responses.find(({ status }) => status < 300).body;
  };
  const fields = agentFields();
  const agent = await race((by) => by.send('POST', 'agents', fields));
  const saved = await race((by, instructions) => by.save(agent, { instructions }));
  expect(await admin.agent(agent.id)).toEqual(saved);
  expect(await admin.auditTypes(agent.id)).toEqual(['AdminAgentCreated', 'AdminAgentChanged']);

  const { version: expectedVersion } = await admin.read('context');
  const context = await race((by, text) => by.send('PUT', 'context', { text, expectedVersion }));
  expect(await admin.read('context')).toEqual(context);
});

it('a node that was cut off catches up, and hears of a stop that is already over', async () => {
  const stops = [one, other].map(({ app }) => {
    const heard: string[] = [];
    app.get(DomainEvents).on('agentStopped', ({ agentId }) => heard.push(agentId));
    return heard;
  });
  proxy.goAway();
  expect(await otherAdmin.killSwitch('helper', true)).toMatchObject(
    refusal(503, 'assistant-storage-unavailable'),
  );
  const configuration = one.app.get(AgentConfiguration);
  await configuration.setKillSwitch('helper', true);
  expect(stops).toEqual([['helper'], []]);
  await configuration.setKillSwitch('helper', false);

  proxy.comeBack();
  await eventually(() => expect(stops).toEqual([['helper'], ['helper']]));
  expect(await listedFor(other.person())).toContain('helper');
});

it('every node tells which tools a provider cannot be given', async () => {
  const listed = { source: 'local', effect: 'read-only', description: 'A tool.' };
  expect(await otherAdmin.read('tools')).toEqual([
    { ...listed, id: 'test.either' },
    { ...listed, id: 'test.plain' },
  ]);

  one.model.script(() => {
    const message = "Invalid schema for function 'test_plain': a private remark";
    throw Object.assign(new Error(message), { status: 400 });
  });
  expect((await requestTo(one, 'helper')).offers('test.plain')).toBe(false);
  const tools = await admin.read('tools');
  expect(tools[1].problem).toContain('chatProfiles.default.model');
  expect(tools[1].problem).not.toContain('private');
  expect(await otherAdmin.read('tools')).toEqual(tools);
});
