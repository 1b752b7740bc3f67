import { Injectable } from '@nestjs/common';
import { defineTool, ErrorReporter, Tool } from 'nest-assistant';
import { ScriptedModel } from 'nest-assistant/testing';
import { z } from 'zod';
import { startHost } from '../support/host.js';
import {
  anthropic,
  chatCompletions,
  completionChunk,
  responses,
  tracesDuring,
  USAGE,
  WireServer,
} from '../support/providers/index.js';
import { createHostDatabase } from '../support/postgres.js';

const WIRES = [chatCompletions, responses, anthropic];
const LONG_ID = `test.${'very-long.'.repeat(8)}report`;

const tool = (id, input, effect: any = 'read-only') =>
  defineTool({ id, description: 'A tool.', input: z.object(input), effect });

/** What the tools were run with, on any host. */
const runs: unknown[] = [];

@Injectable()
class Tools {
  @Tool(tool('test.search', { query: z.string() }))
  search({ query }) {
    runs.push({ query });
    return { found: query };
  }

  @Tool(tool('test.list', {}))
  list(input) {
    runs.push(input);
    return [];
  }

  @Tool(tool('test.note', { text: z.string().optional() }, 'mutation'))
  note(input) {
    runs.push(input);
    return { added: true };
  }

  @Tool(tool(LONG_ID, {}))
  report() {
    return { pages: 3 };
  }
}

const reports: unknown[] = [];

@ErrorReporter()
@Injectable()
class Reporter {
  report(error, context) {
    reports.push({ message: error.message, ...context });
  }
}

const failure = (status) => ({ status, headers: { 'retry-after-ms': '1' } });
const resultsIn = ({ messages }) =>
  messages.filter(({ role }) => role === 'tool').map(({ text }) => JSON.parse(text));

let database;
let running: { close(): Promise<void> }[] = [];

async function startProvider(wire) {
  const provider = await WireServer.start(wire);
  running.push({ close: () => provider.stop() });
  return provider;
}

async function hostFor(profile, limits = {}) {
  const options = { chatProfiles: { default: profile }, limits };
  const host = await startHost({ database, providers: [Tools, Reporter], options });
  running.push(host);
  return host;
}

beforeAll(async () => {
  database = await createHostDatabase();
});

afterEach(async () => {
  const closing = running.map((each) => each.close());
  running = [];
  runs.length = 0;
  reports.length = 0;
  await Promise.allSettled(closing);
  await Promise.all(closing);
});

afterAll(() => database.drop());

describe.each(WIRES)('a chat on $name', (wire) => {
  let provider, host, person;

  beforeEach(async () => {
    provider = await startProvider(wire);
    host = await hostFor({ model: provider.model() });
    person = host.person();
  });

  test('streams clean text, and stores what it streamed', async () => {
    provider.script({ reasoning: 'Hm.', text: ['Hel\0', 'lo \ud83d', '\ude00'] });
    const { chat, turn } = await person.ask();
    expect(turn.text).toBe('Hello 😀');
    expect(turn.outcome).toMatchObject({
      status: 'completed',
      usage: { inputTokens: USAGE.input, outputTokens: USAGE.output },
    });
    const { messages } = await person.conversation(chat);
    expect(messages[1].parts).toEqual([{ type: 'text', text: 'Hello 😀' }]);
  });

  test('fails on a reply with nothing in it, and goes on', async () => {
    provider.script({ text: ' ' }, { text: 'Here.' });
    const { chat, turn } = await person.ask();
    expect([turn.text, turn.outcome.errorCode]).toEqual(['', 'assistant-model-unavailable']);
    expect((await person.send(chat, 'Anyone?')).text).toBe('Here.');
  });

  test('runs calls, also one with empty argument text', async () => {
    const calls = [
      { name: 'test_search', args: ['{"query":"Apo', 'llo"}'] },
      { name: 'test_list', args: '' },
    ];
    provider.script({ calls }, { text: 'Found.' });
    const { turn } = await person.ask();
    expect(turn.text).toBe('Found.');
    expect(runs).toEqual(expect.arrayContaining([{ query: 'Apollo' }, {}]));
    expect(resultsIn(provider.requests[1])).toEqual([
      { success: true, data: { found: 'Apollo' } },
      { success: true, data: [] },
    ]);
  });

  test('gives signed reasoning back after an approval on a fresh application', async () => {
    const reasoning = 'A note\0 is wanted 😀';
    const calls = [{ name: 'test_note', args: '{"text":"Hi"}' }];
    provider.script({ reasoning, text: 'Adding.', calls }, { text: 'Added.' });
    const { chat, turn } = await person.ask();
    await running.pop()!.close();

    const fresh = await hostFor({ model: provider.model() });
    const resumed = await person.on(fresh).decide(chat, turn.approval, 'approve');
    expect(resumed.text).toContain('Added.');
    expect(runs).toEqual([{ text: 'Hi' }]);
    expect(provider.requests[1].messages[1].signed).toEqual(wire.signed(reasoning));
  });

  test.each([
    ['test_search', '{"query":"Apo'],
    ['test_note', '{"text":"Pay 10'],
    ['test_note', ''],
  ])('neither runs nor proposes %s when cut off at %j', async (name, args) => {
    provider.script({ calls: [{ name, args }], end: 'length' }, { text: 'Sorry.' });
    const { turn } = await person.ask();
    expect(turn.outcome.status).toBe('completed');
    expect(turn.approval).toBeUndefined();
    expect(runs).toEqual([]);
    expect(resultsIn(provider.requests[1])).toMatchObject([{ code: 'ai-tool-invalid-arguments' }]);
  });

  test('calls a tool with a long id by a name that stays the same', async () => {
    provider.script({ text: 'Hi' });
    const { chat } = await person.ask();
    const { name } = provider.requests[0].tools.find((each) => each.name.includes('very-long'));
    provider.script({ calls: [{ name, args: '{}' }] }, { text: 'Three pages.' });
    const turn = await person.send(chat, 'The report, please.');
    expect(turn.all('tool.started')).toMatchObject([{ toolId: LONG_ID }]);
    expect(resultsIn(provider.requests[2])).toEqual([{ success: true, data: { pages: 3 } }]);
  });

  test('works without a tool whose schema is refused, and the log names it', async () => {
    provider.refusedTools.add('test_search');
    provider.script({ text: 'One' }, { text: 'Two' });
    const { chat, turn } = await person.ask();
    expect([turn.text, (await person.send(chat)).text]).toEqual(['One', 'Two']);
    expect(provider.requests).toHaveLength(3);
    expect(host.logs.filter((line) => line.includes('test.search'))).toHaveLength(1);
  });

  test('breaks off a reply whose calls or arguments do not end, and runs nothing', async () => {
    for (const calls of [
      Array(129).fill({ name: 'test_list', args: '{}' }),
      [{ name: 'test_list', args: Array(21).fill(' '.repeat(100_000)) }],
    ]) {
      provider.script({ calls, end: 'hang' });
      const { turn } = await person.ask();
      expect(turn.outcome).toMatchObject({ errorCode: 'assistant-model-unavailable' });
      expect(turn.all('tool.started')).toEqual([]);
      await provider.requests.at(-1).closed;
    }
  });

  test('survives two transient failures, and not three', async () => {
    provider.script(failure(429), failure(500), { text: 'Hi' });
    const { chat, turn } = await person.ask();
    expect(turn.text).toBe('Hi');

    provider.script(failure(503), failure(503), failure(503));
    expect((await person.send(chat)).outcome).toMatchObject({
      status: 'failed',
      errorCode: 'assistant-model-unavailable',
    });
    expect(provider.requests).toHaveLength(6);
  });

  test("lets another provider's fallback finish the turn", async () => {
    const other = await startProvider(wire === anthropic ? chatCompletions : anthropic);
    const both = await hostFor({ model: provider.model(), fallback: other.model() });
    const calls = [{ name: 'test_list', args: '{}' }];
    provider.script({ reasoning: 'Hm.', calls }, failure(503), failure(503), failure(503));
    other.script({ text: 'Nothing.' });
    expect((await both.person().ask()).turn.text).toBe('Nothing.');
    expect(resultsIn(other.requests[0])).toEqual([{ success: true, data: [] }]);
  });

  test.each([
    ['cut-short', 'assistant-model-unavailable'],
    ['filter', 'assistant-model-refused'],
  ])('fails when the stream ends with %s', async (end, errorCode) => {
    provider.script({ text: 'Half', end });
    expect((await person.ask()).turn.outcome).toMatchObject({ status: 'failed', errorCode });
  });

  test('logs no content, not even from an error that quotes it', async () => {
    const calls = [{ name: 'test_search', args: '{"query":"secret query"}' }];
    provider.script(
      { reasoning: 'secret thought', text: 'secret answer', calls },
      { ...failure(500), message: 'Choked on "secret question"' },
      { status: 400, message: 'Cannot take "secret question"' },
    );
    await person.ask('secret question');
    expect(host.logs.join('\n')).toContain('status 400');
    expect(host.logs.join('\n')).not.toContain('secret');
    expect(reports).toEqual([
      {
        message: expect.stringContaining('Cannot take'),
        source: 'chatProfiles.default.model',
        actorId: expect.any(String),
      },
    ]);
  });
});

test("a model that stalls leaves its fallback the rest of the turn's time", async () => {
  const model = new ScriptedModel().script(() => new Promise(() => undefined));
  const fallback = new ScriptedModel().script('Here.');
  const host = await hostFor({ model, fallback }, { turnTimeoutMs: 4500 });
  const { turn } = await host.person().ask();
  expect([turn.text, turn.outcome.status]).toEqual(['Here.', 'completed']);
  expect(model.requests[0].signal.aborted).toBe(true);
});

test('two calls at index 0 are two calls', async () => {
  const provider = await startProvider(chatCompletions);
  const host = await hostFor({ model: provider.model() });
  const call = (query) =>
    completionChunk({
      tool_calls: [
        {
          index: 0,
          id: query,
          function: { name: 'test_search', arguments: `{"query":"${query}"}` },
        },
      ],
    });
  const events = [call('a'), call('b'), completionChunk({}, 'tool_calls')];
  provider.script({ events }, { text: 'Both.' });
  await host.person().ask();
  expect(resultsIn(provider.requests[1]).map(({ data }) => data.found)).toEqual(['a', 'b']);
});

test('reasoning that does not end is broken off', async () => {
  const provider = await startProvider(chatCompletions);
  const host = await hostFor({ model: provider.model() });
  const thoughts = Array(21).fill(completionChunk({ reasoning_content: ' '.repeat(100_000) }));
  provider.script({ events: [...thoughts, completionChunk({ content: 'At last.' }, 'stop')] });
  const { turn } = await host.person().ask();
  expect([turn.text, turn.outcome.errorCode]).toEqual(['', 'assistant-model-unavailable']);
});

test('no turn is traced, though the environment asks for it', async () => {
  const traces = await tracesDuring(async (sent) => {
    for (const wire of WIRES) {
      const provider = await startProvider(wire);
      const host = await hostFor({ model: provider.model() });
      provider.script({ text: 'Hi' });
      expect((await host.person().ask()).turn.text).toBe('Hi');
    }
    expect(await sent()).toEqual([]);
    await new ScriptedModel().script('Hi').invoke('A call of the host: tracing is on.');
  });
  expect(traces).not.toEqual([]);
});
