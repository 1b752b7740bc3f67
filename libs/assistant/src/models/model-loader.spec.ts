import { jest } from '@jest/globals';
import { FakeChatModel } from '@langchain/core/utils/testing';
import { initChatModel } from 'langchain/chat_models/universal';
import {
  anthropic,
  askerFor,
  captureOutput,
  chatCompletions,
  WireServer,
} from '../../../../test/support/providers/index.js';

describe('loading models', () => {
  const environment = process.env;

  beforeEach(() => {
    process.env = {};
  });

  afterEach(() => {
    process.env = environment;
    jest.restoreAllMocks();
  });

  it.each([
    ['gpt-5', 'write "gpt-5" as provider:name'],
    ['acme:large', '"acme" is not a known provider'],
    ['ollama:llama3:8b', 'npm install @langchain/ollama'],
    ['openai:gpt-5', 'Set OPENAI_API_KEY'],
    ['anthropic:claude-sonnet-5', 'Set ANTHROPIC_API_KEY'],
    ['azure_openai:gpt-5', 'the model cannot be created: Azure OpenAI API key'],
    [new FakeChatModel({}), 'FakeChatModel cannot call tools'],
    [{}, 'pass "provider:name" or a LangChain chat model'],
  ])('says what to change (%#)', async (model, advice) => {
    await expect(askerFor({ model })).rejects.toThrow(advice);
  });

  it('names the model and the fallback together', async () => {
    await expect(askerFor({ model: 'a', fallback: 'b' })).rejects.toThrow(
      /chatProfiles\.default\.model: .*\n.*chatProfiles\.default\.fallback: /,
    );
  });

  it.each([
    ['openai:llama3:8b', chatCompletions, 'OPENAI'],
    ['openai:gpt-5-codex', chatCompletions, 'OPENAI'],
    ['anthropic:claude-sonnet-5', anthropic, 'ANTHROPIC'],
  ])('reaches %s at the address in the environment, silently', async (model, wire, prefix) => {
    const output = captureOutput();
    const provider = await WireServer.start(wire);
    process.env = {
      [`${prefix}_BASE_URL`]: provider.url,
      [`${prefix}_API_KEY`]: 'test',
      [`${prefix}_LOG`]: 'debug',
    };
    provider.script({ text: 'Hi' });
    const reply = await (await askerFor({ model }))();
    await provider.stop();
    expect(reply).toMatchObject({ pieces: ['Hi'], usage: { inputTokens: 120 } });
    expect(provider.requests[0].body.model).toBe(model.slice(model.indexOf(':') + 1));
    expect(output).toEqual([]);
  });

  it('takes what the host got from initChatModel', async () => {
    const provider = await WireServer.start(chatCompletions);
    const fields = { apiKey: 'test', configuration: { baseURL: provider.url } };
    provider.script({ text: 'Hi' });
    const reply = await (await askerFor({ model: await initChatModel('openai:gpt-5', fields) }))();
    await provider.stop();
    expect(reply).toMatchObject({ outcome: 'answered', pieces: ['Hi'] });
  });
});
