import { Injectable } from '@nestjs/common';
import { defineTool, Tool } from 'nest-assistant';
import { z } from 'zod';
import { startHost } from '../support/host.js';
import { createHostDatabase } from '../support/postgres.js';
import { gemini } from '../support/providers/gemini.wire.js';
import { WireServer } from '../support/providers/index.js';

const input = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('count'),
    amount: z.number().positive(),
    note: z.string().optional(),
  }),
  z.object({ kind: z.literal('mail'), to: z.email() }),
]);

@Injectable()
class Tools {
  @Tool(defineTool({ id: 'test.either', description: 'A tool.', input, effect: 'read-only' }))
  either(given) {
    return given;
  }
}

let database, provider, host;

beforeAll(async () => {
  [database, provider] = await Promise.all([createHostDatabase(), WireServer.start(gemini)]);
  const options = { chatProfiles: { default: { model: provider.model() } } };
  host = await startHost({ database, providers: [Tools], options });
});

afterAll(async () => {
  await host.close();
  await Promise.all([database.drop(), provider.stop()]);
});

test('arguments that fit the reduced schema are still held to the original', async () => {
  const calls = [
    { kind: 'count', amount: 0 },
    { kind: 'mail', to: 'nobody' },
    { kind: 'mail', amount: 1 },
    { kind: 'count', amount: 1, note: null, to: null },
  ].map((args) => ({ name: 'test_either', args: JSON.stringify(args) }));
  provider.script({ calls }, { text: 'Done.' });
  await host.person().ask();

  const [first, second] = provider.requests;
  expect(first.tools.find(({ name }) => name === 'test_either').schema).toMatchObject({
    properties: { amount: { description: 'Greater than 0' }, to: { description: 'Format: email' } },
    required: ['kind'],
  });
  const results = second.messages.filter(({ role }) => role === 'tool').map(({ text }) => text);
  expect(results).toEqual([
    expect.stringContaining('not valid: amount:'),
    expect.stringContaining('not valid: to:'),
    expect.stringContaining('not valid: to:'),
    JSON.stringify({ success: true, data: { kind: 'count', amount: 1 } }),
  ]);
});
