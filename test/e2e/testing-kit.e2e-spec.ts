import { Injectable, Module } from '@nestjs/common';
import { AssistantModule, defineTool, Tool } from 'nest-assistant';
import { createTestAssistant, type TestAssistant } from 'nest-assistant/testing';
import { z } from 'zod';
import { hostOptions } from '../support/host.js';

const send = defineTool({
  id: 'test.send',
  description: 'Sends.',
  input: z.object({ text: z.string() }),
  effect: 'mutation',
  execution: 'transactional',
});

@Injectable()
class Mailer {
  send(_text): void {
    throw new Error('The real mailer must not be reached.');
  }
}

@Injectable()
class Tools {
  constructor(private readonly mailer: Mailer) {}

  @Tool(send)
  send({ text }) {
    this.mailer.send(text);
  }
}

// As in production: its database, its Redis and its provider do not exist here.
@Module({
  imports: [
    AssistantModule.forRoot({
      ...hostOptions(undefined, 'groq:some-model'),
      redis: { path: '/nonexistent/redis.sock' },
    }),
  ],
  providers: [Tools, Mailer],
})
class AppModule {}

const sent: string[] = [];
let assistant: TestAssistant;
beforeAll(async () => {
  assistant = await createTestAssistant({
    imports: [AppModule],
    override: (builder) =>
      builder.overrideProvider(Mailer).useValue({ send: (text) => sent.push(text) }),
  });
}, 120_000);
afterAll(() => assistant.close());

async function propose(text) {
  assistant.model.script({ calls: [{ tool: send, input: { text } }] });
  const client = assistant.clientFor({ id: 'tester', permissions: ['assistant'] });
  const { id } = await client.createConversation({ agentId: 'helper' });
  const { approval } = await (await client.send(id, { text: 'Send it.' })).collect();
  return { client, id, approval: approval! };
}

test('carries a chat through an approval on the embedded database, with overrides', async () => {
  const { client, id, approval } = await propose('Hello');
  assistant.model.script('Sent.');
  const resumed = await (await client.decide(id, approval, { decision: 'approve' })).collect();
  await assistant.drain();

  expect(resumed).toMatchObject({ status: 'completed', text: 'Sent.' });
  expect(sent).toEqual(['Hello']);
  assistant.model.verify();
});

test("still applies the application's policies", async () => {
  await expect(assistant.clientFor({ id: 'stranger' }).status()).rejects.toMatchObject({
    code: 'assistant-forbidden',
  });
});

test('expires a proposal when its clock moves', async () => {
  const { client, id } = await propose('Too late');
  await assistant.clock.advance(10 * 60_000);
  expect((await client.getConversation(id)).status).toBe('waiting-for-approval');
  await assistant.clock.advance(5 * 60_000);

  const { status, messages } = await client.getConversation(id);
  expect(status).toBe('idle');
  expect(messages[1]?.parts).toMatchObject([{ status: 'not-executed' }, { status: 'expired' }]);
});
