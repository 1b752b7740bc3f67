import { Injectable, UseGuards } from '@nestjs/common';
import { ActorDirectory, ConversationMessages, defineTool, Tool } from 'nest-assistant';
import { z } from 'zod';
import { type Host, startHost, testAgent } from '../support/host.js';
import { eventually, gate, never } from '../support/wait.js';
import { mutationTool } from './fixtures/tool-stub.js';

const agents = [{ ...testAgent, autonomy: 'execute' }];

describe('for an agent that acts alone', () => {
  const once = mutationTool('test.once', { approval: 'none', classification: 'restricted' });
  const keyed = mutationTool('test.keyed', { approval: 'none', execution: 'idempotent' });
  let host: Host;
  beforeAll(async () => {
    const options = { agents, limits: { toolTimeoutMs: 1000 } };
    host = await startHost({ providers: [...once.providers, ...keyed.providers], options });
  });
  beforeEach(() => [once, keyed].forEach((tool) => tool.reset()));
  afterAll(() => host.close());

  test.each([once, keyed])(
    '$id is not run again in the turn in which it timed out',
    async (tool) => {
      tool.handle = never;
      host.model.script(
        { calls: [tool.with({ text: 'a' })] },
        { calls: [tool.with({ text: 'a' })] },
        'Unsure.',
      );
      const { turn } = await host.person().ask();
      expect(tool.runs).toHaveLength(1);
      expect(turn.all('tool.completed')[1]).toMatchObject({
        status: 'not-executed',
        resultCode: 'ai-tool-outcome-unknown',
      });
    },
  );

  test('a mutation does not start if the client left while it was being authorized', async () => {
    const [asked, answered] = [gate(), gate()];
    once.authorize = () => (asked.open(), answered.opened.then(() => true));
    host.model.script({ calls: [once.with()] });
    const person = host.person();
    const chat = await person.newChat();
    const left = new Promise((resolve) =>
      host.app
        .getHttpServer()
        .once('request', (_request, response) => response.once('close', resolve)),
    );
    const turn = await person.start(chat);
    await asked.opened;
    turn.disconnect();
    await left;
    answered.open();
    await host.drain();
    expect(once.runs).toEqual([]);
    expect((await person.conversation(chat)).messages[1].status).toBe('cancelled');
  });

  test.each([
    [false, 'waiting-for-approval'],
    [true, 'completed'],
  ])(
    'after an application message with trusted: %s, a mutation leaves the turn %s',
    async (trusted, status) => {
      const person = host.person();
      const chat = await person.newChat();
      await host.app
        .get(ConversationMessages)
        .post(chat, { text: 'Change it.', trusted, withoutPersonCheck: true });
      host.model.script({ calls: [once.with()] }, ...(trusted ? ['Changed.'] : []));
      expect((await person.send(chat)).outcome.status).toBe(status);
    },
  );

  test('a call to a misspelt tool shows none of its arguments', async () => {
    host.model.script(
      { calls: [{ tool: 'test.onec', input: { text: 'restricted words' } }] },
      'No such tool.',
    );
    const person = host.person();
    const { chat, turn } = await person.ask();
    expect(turn.all('tool.completed')).toMatchObject([{ resultCode: 'ai-tool-not-authorized' }]);
    expect(JSON.stringify([turn.events, await person.conversation(chat)])).not.toContain(
      'restricted words',
    );
  });
});

test('a guard still counts after its method is wrapped or overridden', async () => {
  const read = (id) =>
    defineTool({ id, description: 'Reads.', input: z.object({}), effect: 'read-only' });
  const refusing = { canActivate: () => false };
  const Traced = (_prototype, _name, descriptor) => {
    const inner = descriptor.value;
    descriptor.value = (...parameters) => inner(...parameters);
  };

  @Injectable()
  class Tools {
    @Traced @UseGuards(refusing) @Tool(read('test.wrapped')) wrapped() {}
    @UseGuards(refusing) @Tool(read('test.overridden')) overridden() {}
  }
  @Injectable()
  class SpecialTools extends Tools {
    override overridden() {}
  }

  const host = await startHost({ providers: [{ provide: Tools, useClass: SpecialTools }] });
  host.model.script(
    { calls: ['test.wrapped', 'test.overridden'].map((tool) => ({ tool, input: {} })) },
    'Refused.',
  );
  const { turn } = await host.person().ask();
  await host.close();
  expect(turn.all('tool.completed').map(({ resultCode }) => resultCode)).toEqual(
    Array(2).fill('ai-tool-not-authorized'),
  );
});

test('an approved call that a shutdown cuts off is left for a node that has its tool', async () => {
  const keyed = mutationTool('test.keyed', { execution: 'idempotent' });
  const held = keyed.hold({ after: () => Promise.reject(new Error('The pool is closed.')) });

  @Injectable()
  @ActorDirectory()
  class Directory {
    find = (id) => ({ id, permissions: ['assistant'] });
    onModuleDestroy = () => void setImmediate(held.release);
  }

  const older = await startHost();
  const { database } = older;
  const leaving = await startHost({ database, providers: [...keyed.providers, Directory] });
  leaving.model.script({ calls: [keyed.with()] });
  const person = leaving.person();
  const { chat, turn } = await person.ask();
  await person.startDecision(chat, turn.approval, 'approve');
  await held.started;
  await leaving.close();

  await database.query('UPDATE nhai.tool_calls SET lease_expires_at = now()');
  await older.drain();
  expect(await database.query('SELECT status FROM nhai.proposals')).toEqual([
    { status: 'executing' },
  ]);

  const arriving = await startHost({ database, providers: [...keyed.providers, Directory] });
  await arriving.drain();
  await eventually(async () =>
    expect(await database.query('SELECT status FROM nhai.proposals')).toEqual([
      { status: 'executed' },
    ]),
  );
  expect(new Set(keyed.runs.map(({ context }) => context.idempotencyKey)).size).toBe(1);
  await arriving.close();
  await older.close();
});
