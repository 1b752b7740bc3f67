import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import type { ChatOllama, ChatOllamaInput } from '@langchain/ollama';
import { isRecord } from '../../platform/index.js';
import { parsedOrText } from '../drivers/completion-error.js';
import { copyWith } from '../langchain-model.js';
import { base64Of, withoutImages } from '../prompt-images.js';
import { imagesIn, type Prompt } from '../prompt.js';
import { UnusableReply } from '../reply-draft.js';
import { plainTool } from '../schemas/reduced-schema.js';
import type { Dialect } from './dialect.js';
import { generalDialect, toFunctionTool } from './general.js';
import { type LangChainNative, toLangChainMessages } from './langchain-messages.js';

type Client = ChatOllama['client'];
type ChatRequest = Parameters<Client['chat']>[0];

export function ollamaDialect(model: BaseChatModel): Dialect {
  return {
    ...generalDialect(model),
    givesFinishReasons: true,
    takesImagesInResults: false,
    // Ollama has no way to forbid calls but to offer no tools.
    withoutCalls: { tools: [] },
    // It drops references and constraints in silence, and so the model would never see them.
    toolDefinitions: (tools) => tools.map((tool) => toFunctionTool(plainTool(tool))),
    // The package would make a message of each image, so they are added to its request.
    toMessages: (prompt) => toLangChainMessages(withoutImages(prompt)),
    forCall: (limited, { prompt, signal }) => {
      const client = clientFor(signal, limited as ChatOllama);
      // Ollama would otherwise drop the start of a prompt that is too long, and say nothing.
      const chat = (request: ChatRequest) =>
        client.chat(Object.assign(completed(request, prompt), { truncate: false }));
      return { model: copyWith(limited, { client: copyWith(client, { chat }) }) };
    },
  };
}

/**
 * On a signal the package aborts every stream of its client, and only once another chunk has come.
 * So each call has a client of its own, whose requests end with the signal.
 */
function clientFor(signal: AbortSignal, { client, baseUrl, lc_kwargs }: ChatOllama): Client {
  const { headers, fetch: send = fetch } = lc_kwargs as ChatOllamaInput;
  const Ollama = client.constructor as new (config: object) => Client;
  const cancellable: typeof fetch = async (url, init) => {
    const response = await send(url, { ...init, signal });
    // Only what is posted is answered line by line.
    if (!response.ok || !response.body || init?.method !== 'POST') return response;
    const lines = wholeLines(response.body.pipeThrough(new TextDecoderStream()));
    return new Response(ReadableStream.from(lines), { headers: response.headers });
  };
  return new Ollama({ host: baseUrl, headers, fetch: cancellable });
}

/** The SDK prints a line that does not parse, and goes on as if the answer had no gap. */
async function* wholeLines(body: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  let rest = '';
  for await (const piece of body) {
    const lines = (rest + piece).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.trim() !== '') yield checked(line);
  }
  if (rest.trim() !== '') yield checked(rest);
}

function checked(line: string): Uint8Array {
  if (!isRecord(parsedOrText(line))) throw new UnusableReply('a line of its reply is not JSON');
  return Buffer.from(`${line}\n`);
}

/** Templates use a step's reasoning and the name of each result's tool, which the package leaves out. */
function completed(request: ChatRequest, { entries }: Prompt): ChatRequest {
  const steps = entries.filter((entry) => entry.role === 'step');
  const names = new Map(steps.flatMap(({ calls }) => calls.map(({ id, name }) => [id, name])));
  const results = entries.filter((entry) => entry.role === 'tool');
  const asked = entries.filter(({ role }) => role === 'user');
  const messages = request.messages?.map((message) => {
    if (message.role === 'user') {
      const images = asked.splice(0, 1).flatMap(imagesIn).map(base64Of);
      return images.length > 0 ? { ...message, images } : message;
    }
    if (message.role === 'tool') {
      const id = results.shift()?.callId ?? '';
      return { ...message, tool_call_id: id, tool_name: names.get(id) };
    }
    const { kwargs }: LangChainNative = (message.tool_calls && steps.shift()?.native) ?? {};
    return { ...message, thinking: kwargs?.reasoning_content as string | undefined };
  });
  return { ...request, messages };
}
