// What holds for every provider. `npm test -- conformance/ -t 'on mistral'` runs it for one.
import { inspect } from 'node:util';
import { dataUrl, png } from '../support/providers/images.js';
import { askerFor, completionChunk, USAGE } from '../support/providers/index.js';
import { ollama } from '../support/providers/ollama.wire.js';
import { WireServer } from '../support/providers/wire-server.js';
import type { FailureKind, WireReply } from '../support/providers/wire.js';
import { uploadTo } from '../support/upload-to.js';
import { eventually, gate } from '../support/wait.js';
import { MAX_CALLS, useProviders } from './cases.js';

const everywhere = useProviders();

const COMPLETED = { status: 'completed', errorCode: null };
const failed = (errorCode) => ({ status: 'failed', errorCode });
const UNAVAILABLE = failed('assistant-model-unavailable');

const search = (query, id?) => ({ name: 'test_search', args: ['{"query":', `"${query}"}`], id });
const note = (text) => ({ name: 'test_note', args: JSON.stringify({ text }) });
const resultsIn = ({ messages }) =>
  messages.filter(({ role }) => role === 'tool').map(({ text }) => JSON.parse(text));
const stepsIn = ({ messages }) => messages.filter(({ calls }) => calls?.length);
const found = (query) => ({ success: true, data: { found: query } });

const has = (ability) => ({ only: ({ wire }) => !wire.lacks?.includes(ability) });
const knows = (failure: FailureKind) => ({ only: ({ wire }) => wire.failures[failure] });
const among = (...ids: string[]) => ({ only: ({ id }) => ids.includes(id) });
const COMPATIBLE = among('completions-instance', 'completions-name');

describe('text', () => {
  const WHOLE = completionChunk({ content: 'Hi' }, 'stop');
  const ENDS: [string, WireReply][] = [
    ['at [DONE], though the response stays open', { events: [WHOLE, '[DONE]'], staysOpen: true }],
    [
      'with an event that lacks its blank line',
      { status: 200, body: `data: ${JSON.stringify(WHOLE)}\n` },
    ],
    [
      'before an event that is cut short',
      { status: 200, body: `data: ${JSON.stringify(WHOLE)}\n\ndata: {"us` },
    ],
  ];
  for (const [end, reply] of ENDS) {
    everywhere(
      `ends ${end}`,
      async ({ ask, server, requests }) => {
        server.script(reply);
        const { turn } = await ask();
        expect([turn.text, turn.outcome]).toMatchObject(['Hi', COMPLETED]);
        await requests[0].closed;
      },
      among('completions-instance', 'completions-name', 'azure', 'deepseek', 'openrouter'),
    );
  }

  everywhere('that mentions a tag stays whole', async ({ ask, server }) => {
    const text = ['R1 opens with a ', '<think>', ' tag, and closes with ', '</think>', '. <'];
    server.script({ text });
    expect((await ask()).turn.text).toBe(text.join(''));
  });

  everywhere(
    'is streamed, stored and sent back as history',
    async ({ ask, server, person, requests, wire }) => {
      server.script({ text: ['Hel', 'lo 😀'] }, { text: 'Bye.' });
      const { chat, turn } = await ask('Hi there.');
      expect([turn.text, turn.outcome]).toMatchObject(['Hello 😀', COMPLETED]);
      expect(turn.all('message.thinking')).toEqual([]);
      expect((await person.conversation(chat)).messages[1].parts).toEqual([
        { type: 'text', text: 'Hello 😀' },
      ]);

      expect((await person.send(chat, 'Thanks.')).text).toBe('Bye.');
      expect(requests[1].system).toContain('Help with the tests.');
      expect(requests[1].messages).toMatchObject([
        { role: 'user', text: expect.stringContaining('Hi there.') },
        { role: 'assistant', text: 'Hello 😀' },
        { role: 'user', text: expect.stringContaining('Thanks.') },
      ]);
      if (wire !== ollama) expect(Object.values(requests[0].headers).join()).toMatch(/\btest\b/);
    },
  );

  everywhere(
    'follows a failure, an empty reply and a cancelled proposal',
    async ({ ask, server, person, requests }) => {
      server.script({ failure: 'unknown-model' });
      const { chat } = await ask('One.');
      server.improvise = () => ({});
      await person.send(chat, 'Two.');
      server.script({ reasoning: 'Hm.', calls: [note('Hi')] }, { text: 'Here.' });
      expect((await person.send(chat, 'Three.')).approval).toBeDefined();
      await person.client.cancel(chat);
      expect((await person.send(chat, 'Four.')).text).toBe('Here.');
      expect(requests.at(-1)!.messages.at(-1)!.text).toContain('Four.');
    },
  );
});

describe('calls', () => {
  everywhere('in parallel get their own results', async ({ ask, server, requests }) => {
    const calls = [search('a'), { name: 'test_list', args: '' }, search('b')];
    server.script({ text: 'Looking.', calls }, { text: 'Found.' });
    const { turn } = await ask();
    expect(turn.outcome).toMatchObject(COMPLETED);
    expect(stepsIn(requests[1])).toMatchObject([
      {
        text: 'Looking.',
        calls: [
          { input: { query: 'a' } },
          { name: 'test_list', input: {} },
          { input: { query: 'b' } },
        ],
      },
    ]);
    expect(resultsIn(requests[1])).toEqual([found('a'), { success: true, data: [] }, found('b')]);
  });

  everywhere('of an unknown tool get an error', async ({ ask, server, requests }) => {
    server.script(
      { reasoning: 'Hm.', calls: [{ name: 'no such.tool', args: '{}' }] },
      { text: 'Sorry.' },
    );
    expect((await ask()).turn.outcome).toMatchObject(COMPLETED);
    expect(resultsIn(requests[1])).toMatchObject([{ success: false }]);
  });

  everywhere('are forbidden once the allowance is used', async ({ ask, server, requests }) => {
    const calls = Array.from({ length: MAX_CALLS + 1 }, (_, place) => search(`query-${place}`));
    server.script({ reasoning: 'Hm.', calls }, { text: 'Enough.' });
    expect((await ask()).turn.text).toBe('Enough.');
    expect(requests.map(({ mayCallTools }) => mayCallTools)).toEqual([true, false]);
    expect(JSON.stringify(requests[1].messages)).toMatch(/found\W+query-0/);
  });

  for (const index of [0, undefined]) {
    everywhere(
      `that both come at index ${index} are two`,
      async ({ ask, server, requests }) => {
        const chunk = ({ id, name, args }) =>
          completionChunk({
            tool_calls: [{ index, id, function: { name, arguments: args.join('') } }],
          });
        const events = [
          chunk(search('a', 'one')),
          chunk(search('b', 'two')),
          completionChunk({}, 'stop'),
        ];
        server.script({ events }, { text: 'Both.' });
        await ask();
        expect(resultsIn(requests[1])).toEqual([found('a'), found('b')]);
      },
      COMPATIBLE,
    );
  }

  everywhere(
    'have the arguments that come only when they are done',
    async ({ ask, server, requests }) => {
      const item = { type: 'function_call', id: 'fc_1', call_id: 'one', name: 'test_search' };
      const whole = { ...item, arguments: '{"query":"a"}' };
      const events = [
        { type: 'response.output_item.added', output_index: 0, item: { ...item, arguments: '' } },
        { type: 'response.output_item.done', output_index: 0, item: whole },
        {
          type: 'response.completed',
          response: { id: 'resp_1', status: 'completed', output: [whole] },
        },
      ];
      server.script({ events }, { text: 'Found.' });
      await ask();
      expect(resultsIn(requests[1])).toEqual([found('a')]);
    },
    among('responses'),
  );
});

describe('reasoning', () => {
  everywhere(
    'is announced, and never shown',
    async ({ ask, server, person }) => {
      server.script({ reasoning: '§§', text: ['Hel', 'lo'] });
      const { chat, turn } = await ask();
      expect([turn.text, turn.outcome]).toMatchObject(['Hello', COMPLETED]);
      expect(JSON.stringify([turn.events, await person.conversation(chat)])).not.toContain('§');
      expect(turn.all('message.thinking')).toHaveLength(1);
    },
    has('visible-reasoning'),
  );

  everywhere(
    'between tags is not shown',
    async ({ ask, server }) => {
      server.script({ text: ['<thi', 'nk>Hm.</th', 'ink>', 'Hello'] });
      expect((await ask()).turn.text).toBe('Hello');
    },
    among('completions-instance', 'completions-name', 'deepseek', 'ollama'),
  );

  const thought = (content) => ({ content, extra_content: { google: { thought: true } } });
  const THOUGHTS: [string, object[]][] = [
    ['a delta', [thought('Hm.'), { content: 'Hello' }]],
    [
      'a delta with tags',
      [thought('<thought>Hm.'), thought('So.'), { content: '</thought>Hello' }],
    ],
    ['a delta that also has the answer', [thought('<thought>Hm.</thought>Hello')]],
    ['a part', [{ content: [{ type: 'text', text: 'Hm.', thought: true }] }, { content: 'Hello' }]],
  ];
  for (const [place, deltas] of THOUGHTS) {
    everywhere(
      `that is marked as a thought in ${place} is not shown`,
      async ({ ask, server }) => {
        const chunks = deltas.map((delta) => completionChunk(delta));
        server.script({ events: [...chunks, completionChunk({}, 'stop')] });
        expect((await ask()).turn.text).toBe('Hello');
      },
      COMPATIBLE,
    );
  }

  everywhere(
    'goes back with its signature at every step',
    async ({ ask, server, requests, wire }) => {
      server.script(
        { reasoning: 'First 😀', calls: [search('a'), search('b')] },
        { reasoning: 'Second', text: 'One more.', calls: [search('c')] },
        { text: 'Found.' },
      );
      expect((await ask()).turn.outcome).toMatchObject(COMPLETED);
      expect(stepsIn(requests[2]).map(({ signed }) => signed)).toEqual(
        ['First 😀', 'Second'].map(wire.signed),
      );
    },
  );
});

describe('an approval', () => {
  everywhere(
    'that comes minutes later finds the prompt as it was',
    async ({ ask, server, person, requests, wire, host }) => {
      server.script(
        { text: 'Hello.' },
        { reasoning: 'Look first.', calls: [search('a')] },
        { reasoning: 'A note\0 😀', text: 'Adding.', calls: [note('Hi'), search('b')] },
        { text: 'Added.' },
      );
      const { chat } = await ask();
      const { approval } = await person.send(chat, 'Note it.');
      expect(approval.arguments).toEqual({ text: 'Hi' });
      await host.clock.advance(7 * 60_000);

      const turn = await person.decide(chat, approval, 'approve');
      expect([turn.text.trim(), turn.outcome]).toMatchObject(['Added.', COMPLETED]);
      const [before, after] = requests.slice(-2);
      expect([after.system, after.tools]).toEqual([before.system, before.tools]);
      expect(after.messages.slice(0, before.messages.length)).toEqual(before.messages);
      expect(stepsIn(after).at(-1).signed).toEqual(wire.signed('A note\0 😀'));
      expect(resultsIn(after).slice(1)).toMatchObject([
        { data: { added: { text: 'Hi' } } },
        found('b'),
      ]);
    },
    { inTurn: true },
  );
});

describe('a schema', () => {
  everywhere(
    'is reduced to what is taken, and the original validates',
    async ({ ask, server, requests }) => {
      const plan = { days: 2, version: 2, owner: null, when: { kind: 'now' }, labels: { a: 'b' } };
      const calls = [{ days: 0 }, plan].map((input) => ({
        name: 'test_plan',
        args: JSON.stringify(input),
      }));
      server.script({ calls }, { text: 'Planned.' });
      expect((await ask()).turn.outcome).toMatchObject(COMPLETED);
      expect(requests).toHaveLength(2);
      expect(requests[0].tools.find(({ name }) => name === 'test_plan')?.schema).toMatchObject({
        properties: { days: {}, place: {}, labels: {}, when: {}, task: {} },
        required: ['days'],
      });
      expect(resultsIn(requests[1])).toMatchObject([
        { code: 'ai-tool-invalid-arguments' },
        { data: plan },
      ]);
    },
  );

  everywhere(
    'that is refused all the same costs only its tool',
    async ({ ask, server, person, requests }) => {
      server.refusedTools.add('test_odd');
      server.script({ text: 'One' }, { text: 'Two' });
      const { chat, turn } = await ask();
      expect([turn.text, (await person.send(chat)).text]).toEqual(['One', 'Two']);
      const [all, ...later] = requests.map(({ tools }) => tools.map(({ name }) => name));
      expect(later).toEqual(Array(2).fill(all.filter((name) => name !== 'test_odd')));
      // These two do not say which tool they mean.
    },
    { only: ({ id }) => id !== 'mistral' && id !== 'ollama' },
  );
});

describe('usage', () => {
  const counts = { usage: { prompt_tokens: 1000, completion_tokens: 900 } };
  const last = { index: 0, delta: { content: 'Hi' }, finish_reason: 'stop' };
  for (const [place, event] of Object.entries({
    'the choice': { choices: [{ ...last, ...counts }] },
    x_groq: { choices: [last], x_groq: counts },
  })) {
    everywhere(
      `is read from ${place}`,
      async ({ ask, server }) => {
        server.script({ events: [event] });
        const { usage } = (await ask()).turn.outcome;
        expect(usage).toMatchObject({ inputTokens: 1000, outputTokens: 900 });
      },
      COMPATIBLE,
    );
  }

  everywhere('counts reasoning once, over all steps', async ({ ask, server }) => {
    const usage = { input: 1000, output: 300, cached: 600, reasoning: 250 };
    server.script(
      { reasoning: 'Hm.', calls: [search('a')], usage },
      { text: ['Fou', 'nd.'], usage },
    );
    expect((await ask()).turn.outcome.usage).toMatchObject({
      inputTokens: 2000,
      outputTokens: 600,
    });
  });

  everywhere(
    'prices what the cache read and wrote',
    async ({ model, server, wire }) => {
      const price = { input: 2, output: 10, cachedInput: 0.5, cacheWrite: 3 };
      const written = wire.counts.includes('written') ? 100 : 0;
      server.script({
        text: ['a', 'b', 'c'],
        usage: { input: 1000, output: 50, cached: 600, written },
      });
      const { usage } = await (await askerFor({ model: model as never, price }))();
      expect(usage).toMatchObject({ inputTokens: 1000, outputTokens: 50 });
      expect(usage.cost * 1e6).toBeCloseTo((400 - written) * 2 + 600 * 0.5 + written * 3 + 50 * 10);
    },
    { only: ({ wire }) => wire.counts.length > 0 },
  );

  everywhere(
    'counts reasoning that is only in the total',
    async ({ ask, server }) => {
      const usage = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 400 };
      server.script({
        events: [completionChunk({ content: 'Hi' }, 'stop'), { choices: [], usage }],
      });
      expect((await ask()).turn.outcome.usage).toMatchObject({
        inputTokens: 100,
        outputTokens: 300,
      });
    },
    COMPATIBLE,
  );
});

describe('a reply', () => {
  everywhere('that is cut at the limit keeps its text', async ({ ask, server, person }) => {
    server.script({ text: 'Half', end: 'length' });
    const { chat, turn } = await ask();
    expect(turn.outcome).toMatchObject({
      status: 'completed',
      errorCode: 'assistant-answer-cut-off',
    });
    expect((await person.conversation(chat)).messages[1].parts).toEqual([
      { type: 'text', text: 'Half' },
    ]);
  });

  for (const args of ['{"text":"Pay 10', '']) {
    everywhere(
      `that is cut in a call, at '${args}', proposes nothing`,
      async ({ ask, server, requests }) => {
        server.script({ calls: [{ name: 'test_note', args }], end: 'length' }, { text: 'Sorry.' });
        const { turn } = await ask();
        expect([turn.approval, turn.outcome]).toMatchObject([undefined, COMPLETED]);
        expect(resultsIn(requests[1])).toMatchObject([{ code: 'ai-tool-invalid-arguments' }]);
      },
      has('partial-calls'),
    );
  }

  everywhere(
    'that a filter ends is a refusal, and runs nothing',
    async ({ ask, server }) => {
      server.script({ text: 'Well', calls: [search('a')], end: 'filter' });
      const { turn } = await ask();
      expect(turn.outcome).toMatchObject(failed('assistant-model-refused'));
      expect(turn.all('tool.started')).toEqual([]);
    },
    has('filter'),
  );

  everywhere(
    'that a filter keeps back whole is a refusal',
    async ({ ask, server }) => {
      server.script({ end: 'filter' });
      expect((await ask()).turn.outcome).toMatchObject(failed('assistant-model-refused'));
    },
    has('filter'),
  );

  const NO_ANSWERS: [string, WireReply, object?][] = [
    ['is empty', {}],
    ['is spent on reasoning', { reasoning: 'Hm.', end: 'length' }],
    [
      'is a malformed call',
      { end: 'malformed' },
      among('gemini-genai', 'gemini-google', 'bedrock', 'ollama'),
    ],
    ['is a web page', { status: 200, body: '<html>Sign in to the network.</html>' }],
    ['breaks off after a call', { calls: [search('a')], end: 'cut-short' }],
  ];
  for (const [kind, reply, options] of NO_ANSWERS) {
    everywhere(
      `that ${kind} is no success`,
      async ({ ask, server, requests }) => {
        server.improvise = () => reply;
        const { turn } = await ask();
        expect([turn.text, turn.outcome.errorCode]).toEqual(['', expect.any(String)]);
        expect(turn.all('tool.started')).toEqual([]);
        expect(requests.length).toBeLessThanOrEqual(3);
      },
      options,
    );
  }

  for (const end of ['cut-short', 'drop', 'overloaded'] as const) {
    everywhere(
      `that ends as ${end} after its first words fails, and nobody is asked again`,
      async ({ start, server, person }) => {
        const shown = gate();
        server.script({ text: 'Half of it', end, endsAfter: shown.opened });
        const { chat, turn } = await start('first');
        shown.open();
        expect((await turn.ended()).outcome).toMatchObject(UNAVAILABLE);
        expect((await person.conversation(chat)).messages[1].parts).toEqual([
          { type: 'text', text: 'Half of it' },
        ]);
      },
    );
  }
});

describe('a failure', () => {
  const CODES: [FailureKind, string][] = [
    ['wrong-key', 'assistant-model-misconfigured'],
    ['unknown-model', 'assistant-model-misconfigured'],
    ['wrong-parameter', 'assistant-model-misconfigured'],
    ['no-credit', 'assistant-model-quota'],
    ['blocked-prompt', 'assistant-model-refused'],
  ];
  for (const [failure, code] of CODES) {
    everywhere(
      `for ${failure} is ${code}, after one request`,
      async ({ ask, server }) => {
        server.script({ failure });
        expect((await ask()).turn.outcome).toMatchObject(failed(code));
      },
      knows(failure),
    );
  }

  everywhere(
    'for no-credit is known when it only comes in response.failed',
    async ({ ask, server }) => {
      const error = { code: 'insufficient_quota', message: 'You exceeded your current quota.' };
      const response = { id: 'resp_1', status: 'failed', output: [], error };
      server.script({ events: [{ type: 'response.failed', response }] });
      expect((await ask()).turn.outcome).toMatchObject(failed('assistant-model-quota'));
    },
    among('responses'),
  );

  everywhere(
    'for too-long is named when there is nothing to leave out',
    async ({ ask, server, requests }) => {
      server.improvise = () => ({ failure: 'too-long' });
      const { turn } = await ask();
      expect(turn.outcome).toMatchObject({
        ...failed('assistant-context-too-long'),
        usage: { inputTokens: 0 },
      });
      expect(new Set(requests.map(({ body }) => JSON.stringify(body))).size).toBe(requests.length);
    },
    knows('too-long'),
  );

  const tooLong = { code: 400, message: 'The input token count (9) exceeds the maximum.' };
  for (const [shape, body] of Object.entries({
    flat: { object: 'error', ...tooLong },
    'a list': [{ error: tooLong }],
  })) {
    everywhere(
      `for too-long is known and reported when its body is ${shape}`,
      async ({ ask, server, reported }) => {
        server.improvise = () => ({ status: 400, body });
        expect((await ask()).turn.outcome).toMatchObject(failed('assistant-context-too-long'));
        await eventually(() => expect(inspect(reported())).toContain(tooLong.message), 5000);
      },
      among('completions-instance', 'completions-name', 'responses', 'azure', 'deepseek'),
    );
  }

  everywhere(
    'for too-long is overcome with less history',
    async ({ ask, server, person }) => {
      const long = (word) => `${word} `.repeat(500);
      server.script({ text: long('oldest') }, { text: long('newer') });
      const { chat } = await ask();
      await person.send(chat);
      server.improvise = ({ messages }) =>
        messages.some(({ text }) => text.includes(long('oldest').trim()))
          ? { failure: 'too-long' }
          : { text: 'Fits.' };
      expect((await person.send(chat)).text).toBe('Fits.');
    },
    knows('too-long'),
  );

  everywhere(
    'for an outage makes three requests in all, and costs nothing',
    async ({ ask, server }) => {
      server.script(...Array(3).fill({ failure: 'outage' }));
      expect((await ask()).turn.outcome).toMatchObject({
        ...UNAVAILABLE,
        usage: { inputTokens: 0 },
      });
    },
  );

  const PASSING: [string, WireReply, object?][] = [
    ['a rate limit', { failure: 'rate-limit' }, knows('rate-limit')],
    ['a lost connection', 'reset'],
  ];
  for (const [kind, reply, options] of PASSING) {
    everywhere(
      `for ${kind} is tried again`,
      async ({ ask, server }) => {
        server.script(reply, { text: 'Hi' });
        expect((await ask()).turn.text).toBe('Hi');
      },
      options,
    );
  }

  everywhere(
    "goes to the host's reporter in the provider's words, and not to the log",
    async ({ ask, server, host, reported }) => {
      server.script({ status: 400, message: 'Cannot take "a secret question"' });
      await ask('a secret question');
      await eventually(() => expect(inspect(reported())).toContain('Cannot take'), 5000);
      expect(host.logs.join('\n')).not.toContain('secret');
    },
  );
});

describe('the fallback', () => {
  const CAUSES: [string, WireReply, object?][] = [
    ['spent credit', { failure: 'no-credit' }, knows('no-credit')],
    ['a limit that is spent on thinking', { reasoning: 'Hm.', end: 'length' }],
    ['a retired model', { failure: 'unknown-model' }],
    ['an error inside the stream', { reasoning: 'Hm.', end: 'overloaded' }],
  ];
  for (const [cause, reply, options] of CAUSES) {
    everywhere(
      `answers after ${cause}`,
      async ({ ask, server, other }) => {
        server.improvise = () => reply;
        other.script({ text: 'Hi' });
        const { turn } = await ask('Hello.', 'first');
        expect([turn.text, turn.outcome]).toMatchObject(['Hi', COMPLETED]);
      },
      options,
    );
  }

  const STALLS: [string, WireReply][] = [
    ['no response', 'silence'],
    ['a stream with nothing in it', { end: 'hang' }],
    ['white space and then nothing', { text: '\n\n', end: 'hang' }],
    ['reasoning and then nothing', { reasoning: 'Hm.', end: 'hang' }],
  ];
  for (const [stall, reply] of STALLS) {
    everywhere(`answers after ${stall}`, async ({ model, server, other }) => {
      server.improvise = () => reply;
      other.script({ text: 'Hi' });
      const ask = await askerFor({ model: model as never, fallback: other.model() });
      expect(await ask({ timeoutMs: 900 })).toMatchObject({ outcome: 'answered', pieces: ['Hi'] });
      await eventually(
        () => expect(server.requests.filter(({ isClosed }) => !isClosed)).toEqual([]),
        5000,
      );
    });
  }

  everywhere(
    'is booked beside the prompt of a model that took the request and stayed silent',
    async ({ model, server, other }) => {
      server.improvise = () => ({ end: 'hang' });
      other.improvise = () => ({ text: 'Hi' });
      const ask = await askerFor({ model: model as never, fallback: other.model() });
      // On a busy machine the wait can end before the request has been taken.
      await eventually(async () => {
        expect((await ask({ timeoutMs: 900 })).usage.inputTokens).toBeGreaterThan(USAGE.input);
      });
    },
    among('responses', 'completions-instance', 'completions-name', 'anthropic'),
  );

  everywhere('gets none of the signatures', async ({ ask, server, other }) => {
    server.script(
      { reasoning: 'Hm.', calls: [search('a'), search('b')] },
      { failure: 'unknown-model' },
    );
    other.script({ text: 'Found.' });
    expect((await ask('Hello.', 'first')).turn.text).toBe('Found.');
    expect(resultsIn(other.requests[0])).toEqual([found('a'), found('b')]);
  });

  everywhere("takes over another provider's calls", async ({ ask, server, other, requests }) => {
    const calls = [search('a', 'functions.search:0'), search('b', 'functions.search:1')];
    other.script({ reasoning: 'Hm.', calls }, { failure: 'no-credit' });
    server.script({ text: 'Found.' });
    expect((await ask('Hello.', 'second')).turn.text).toBe('Found.');
    expect(resultsIn(requests[0])).toEqual([found('a'), found('b')]);
  });
});

describe('an image', () => {
  everywhere(
    'goes with its message, with a result between signed steps, and again in the next turn',
    async ({ server, person, requests, newChat }) => {
      const [bytes, chat] = [png(), await newChat()];
      const id = await uploadTo(person, chat, 'a.png', bytes);
      const show = { name: 'test_show', args: JSON.stringify({ fileId: id }) };
      server.script(
        { reasoning: 'Look.', calls: [show, search('a')] },
        { reasoning: 'More.', calls: [note('Seen.')] },
        { text: 'Black.' },
        { text: 'Still black.' },
      );
      const turn = await person.send(chat, 'What is this?', { fileIds: [id] });
      expect((await person.decide(chat, turn.approval, 'approve')).text).toBe('Black.');
      await person.send(chat, 'Sure?');

      const shown = requests.map(({ messages }) => messages.flatMap(({ images = [] }) => images));
      expect(shown).toEqual([1, 2, 2, 1].map((count) => Array(count).fill(dataUrl(bytes))));
      expect(requests[0].messages[0]).toMatchObject({ role: 'user', images: [dataUrl(bytes)] });
      const [, ofTool] = requests[1].messages.filter(({ images }) => images);
      expect(ofTool.role === 'tool' || ofTool.text.includes('data from the tools')).toBe(true);
      expect(resultsIn(requests[1])).toMatchObject([{ data: { type: 'image' } }, found('a')]);
      expect(requests[2].messages.slice(0, requests[1].messages.length)).toEqual(
        requests[1].messages,
      );
    },
  );

  const bytes = png();
  const image = { fileId: 'f1', mediaType: 'image/png', size: bytes.length, width: 4, height: 3 };
  const says = (text, images?): any => ({ role: 'user', parts: [{ type: 'text', text }], images });
  const imageBytes = new Map([['f1', bytes]]);
  const later = [says('Look.', [image]), { role: 'assistant', text: 'Well.' }, says('Hello.')];

  for (const [failure, code] of [
    ['no-images', 'assistant-images-not-supported'],
    ['bad-image', 'assistant-model-refused-image'],
  ] as const) {
    everywhere(
      `that is refused with ${failure} fails its own turn, and no later one`,
      async ({ server, model, requests }) => {
        const ask = await askerFor({ model: model as string });
        server.script({ failure }, { text: 'Hi.' });
        expect(await ask({ transcript: later.slice(0, 1), imageBytes })).toMatchObject({ code });
        expect(await ask({ transcript: later, imageBytes })).toMatchObject({ outcome: 'answered' });

        const onOtherNode = await askerFor({ model: model as string });
        server.script({ failure }, { text: 'Hi.' });
        expect((await onOtherNode({ transcript: later, imageBytes })).pieces).toEqual(['Hi.']);
        expect(requests.map(({ messages }) => messages[0].images?.length)).toEqual([
          1,
          undefined,
          1,
          undefined,
        ]);
        expect(requests[3].messages[0].text).toContain('file f1 is not shown');
      },
      knows(failure),
    );
  }

  everywhere(
    'of an earlier turn that sets off a filter is left out',
    async ({ server, model, requests }) => {
      const ask = await askerFor({ model: model as string });
      server.script({ failure: 'blocked-prompt' }, { text: 'Hi.' });
      expect((await ask({ transcript: later, imageBytes })).pieces).toEqual(['Hi.']);
      expect(requests[1].messages[0].images).toBeUndefined();
    },
    knows('blocked-prompt'),
  );

  everywhere(
    'goes to the fallback of a model that takes none',
    async ({ server, other, model }) => {
      const ask = await askerFor({ model: model as string, fallback: other.model() });
      server.script({ failure: 'no-images' });
      other.script({ text: 'Black.' });
      expect((await ask({ transcript: later.slice(0, 1), imageBytes })).pieces).toEqual(['Black.']);
      expect(other.requests[0].messages[0].images).toEqual([dataUrl(bytes)]);
    },
    among('deepseek', 'completions-name'),
  );

  everywhere(
    'that an error quotes does not reach the error reporter',
    async ({ server, model }) => {
      const ask = await askerFor({ model: model as string });
      server.script({ status: 400, message: `Invalid image: ${dataUrl(bytes)}` });
      await ask({ transcript: later.slice(0, 1), imageBytes });
      const reported = inspect(ask.reported, { depth: null });
      expect(reported).toContain('Invalid image');
      expect(reported).not.toContain(bytes.toString('base64').slice(0, 20));
    },
  );

  everywhere(
    "follows the results for a provider's models that take none in them, or when no tools are offered",
    async ({ wire }) => {
      // Gemini's address has the name of the model.
      const server = await WireServer.start({ ...wire, path: '/model' });
      const { requests } = server;
      const older = wire.name.includes('Bedrock') ? 'openai.gpt-6' : 'gemini-2.5-flash';
      const step = {
        role: 'step',
        text: '',
        native: null,
        calls: [{ callId: 'c1', name: 'projects_list', argumentsText: '{}' }],
      };
      const result = { role: 'tool', callId: 'c1', text: '{}', isError: false, images: [image] };
      const transcript: any[] = [says('Draw.'), step, result];
      for (const mayCallTools of [true, false]) {
        server.script({ text: 'Black.' });
        const model = server.model(mayCallTools ? { model: older } : {});
        await (
          await askerFor({ model })
        )({ transcript, imageBytes, mayCallTools });
        expect(requests.at(-1)?.messages.at(-1)?.images).toEqual([dataUrl(bytes)]);
      }
      await server.stop();
      expect(requests[0].messages.at(-1)?.role).toBe('user');
    },
    among('bedrock', 'gemini-genai', 'gemini-google'),
  );
});

describe("one person's cancel", () => {
  everywhere(
    "ends their request, and not another's",
    async ({ start, server, person, host, requests }) => {
      const cancelled = gate();
      server.script({ text: 'Mine', end: 'hang' }, { text: 'Theirs', endsAfter: cancelled.opened });
      const mine = await start();
      const theirs = await start('alone', host.person());

      await person.client.cancel(mine.chat);
      expect((await mine.turn.ended()).outcome.status).toBe('cancelled');
      await eventually(
        () => expect(requests.map(({ isClosed }) => isClosed)).toEqual([true, false]),
        5000,
      );
      cancelled.open();
      await theirs.turn.ended();
      expect([theirs.turn.text, theirs.turn.outcome]).toMatchObject(['Theirs', COMPLETED]);
    },
  );
});
