import { jest } from '@jest/globals';
import { AzureChatOpenAI, ChatOpenAICompletions } from '@langchain/openai';
import {
  askerFor,
  captureOutput,
  chatCompletions,
  completionChunk,
  stepOf,
  WireServer,
} from '../../../../../test/support/providers/index.js';
import { CompletionEvents } from './completion-events.js';

describe('Chat Completions', () => {
  let provider, ask, output;

  beforeEach(async () => {
    output = captureOutput();
    provider = await WireServer.start(chatCompletions);
    ask = await askerFor({ model: provider.model({ temperature: 0.25 }) });
  });

  afterEach(async () => {
    jest.restoreAllMocks();
    await provider.stop();
  });

  it("sends the model's own settings, and asks for usage", async () => {
    provider.script({ text: 'Hi' });
    await ask();
    expect(provider.requests[0].body).toMatchObject({
      model: 'gpt-5',
      temperature: 0.25,
      stream_options: { include_usage: true },
    });
  });

  it.each([0, undefined])(
    'sees two calls at index %s, from a server that sends no role',
    async (index) => {
      const call = (id, query) => ({
        tool_calls: [{ index, id, function: { name: 'projects_search', arguments: query } }],
      });
      const deltas = [call('a', '{"query":"a"}'), call('b', '{"query":"b"}')];
      provider.script({
        events: [...deltas.map((delta) => completionChunk(delta)), completionChunk({}, 'stop')],
      });
      expect(stepOf(await ask()).calls).toMatchObject([
        { callId: 'a', argumentsText: '{"query":"a"}' },
        { callId: 'b', argumentsText: '{"query":"b"}' },
      ]);
    },
  );

  it.each([
    { events: [completionChunk({ refusal: 'No.' }), completionChunk({}, 'stop')] },
    { events: [{ choices: [{ index: 0, finish_reason: 'content_filter' }] }] },
    { status: 400, code: 'content_filter' },
  ])('knows a refusal: %j', async (reply) => {
    provider.script(reply);
    expect(await ask()).toMatchObject({ outcome: 'refused', pieces: [] });
  });

  it('does not print an event that it cannot parse', async () => {
    provider.script({ events: ['{"my secret'] });
    expect(await ask()).toMatchObject({ outcome: 'unavailable' });
    expect(output).toEqual(['chatProfiles.default.model failed: SyntaxError.']);
  });

  it('reads a character whose bytes arrive apart', async () => {
    const bytes = [...Buffer.from('data: "😀"\r\n\r\n')].map((byte) => Uint8Array.of(byte));
    const events = [];
    for await (const event of CompletionEvents.fromSSEResponse({ body: bytes })) events.push(event);
    expect(events).toEqual(['😀']);
  });

  it('serves a model whose streaming is off', async () => {
    ask = await askerFor({ model: provider.model({ disableStreaming: true }) });
    const call = { function: { name: 'projects_search', arguments: '{"query":"cu' } };
    const message = { role: 'assistant', content: 'Looking.', tool_calls: [call, call] };
    provider.script({ json: { choices: [{ index: 0, message }] } });
    const { text, calls } = stepOf(await ask());
    expect(provider.requests[0].body.stream).toBe(false);
    expect(text).toBe('Looking.');
    expect(calls.map((each) => each.argumentsText)).toEqual(['{"query":"cu', '{"query":"cu']);
  });

  it('serves Azure', async () => {
    const model = new AzureChatOpenAI({
      azureOpenAIApiKey: 'test',
      azureOpenAIApiVersion: '2024-10-21',
      azureOpenAIApiDeploymentName: 'chat',
      azureOpenAIBasePath: provider.url,
    });
    ask = await askerFor({ model });
    provider.script({ status: 500, headers: { 'retry-after': '0' } }, { text: 'Hi' });
    expect(await ask()).toMatchObject({ outcome: 'answered', pieces: ['Hi'] });
    expect(provider.requests[1].tools).toHaveLength(2);
  });

  it('does not pass by what a subclass overrides', async () => {
    class Redacting extends ChatOpenAICompletions {
      _streamResponseChunks(messages, options) {
        messages.at(-1).content = '[redacted]';
        return super._streamResponseChunks(messages, options);
      }
    }
    const model = new Redacting({ apiKey: 'test', configuration: { baseURL: provider.url } });
    ask = await askerFor({ model });
    provider.script({ text: 'Hi' });
    expect(await ask()).toMatchObject({ outcome: 'answered', pieces: ['Hi'] });
    expect(provider.requests[0].messages[0].text).toBe('[redacted]');
  });
});
