import { ChatOpenAI } from '@langchain/openai';
import { imagesAmong } from './images.js';
import { templateViolations } from './transcript-rules.js';
import {
  broken,
  isSystemRole,
  parseArguments,
  schemasIn,
  signatureOf,
  textOf,
  type Answer,
  type Wire,
  type WireMessage,
  type WireUsage,
  type WireView,
} from './wire.js';

export interface CompletionMessage {
  role: string;
  content: string | { text?: string }[] | null;
  reasoning_content?: string;
  reasoning_details?: Record<string, any>[];
  tool_call_id?: string;
  tool_calls?: {
    id: string;
    function: { name: string; arguments: string };
    extra_content?: unknown;
  }[];
}

export interface CompletionBody {
  messages: CompletionMessage[];
  tools?: {
    function: { name: string; description?: string; parameters: Record<string, unknown> };
  }[];
  tool_choice?: string;
  stream_options?: { include_usage?: boolean };
}

const CHUNK = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'model' };

export function completionChunk(delta: object, finishReason: string | null = null): object {
  return { ...CHUNK, choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

export function completionView(
  { messages, tools = [], tool_choice: toolChoice }: CompletionBody,
  signedIn: (message: CompletionMessage) => unknown = () => undefined,
): WireView {
  const system = messages.filter(({ role }) => isSystemRole(role));
  return {
    system: system.map(({ content }) => textOf(content)).join(''),
    messages: messages
      .filter((message) => !system.includes(message))
      .map((message) => ({
        role: message.role as WireMessage['role'],
        text: textOf(message.content),
        calls: message.tool_calls?.map(({ id, function: { name, arguments: text } }) => ({
          id,
          name,
          input: parseArguments(text),
        })),
        ...imagesAmong(
          message.content,
          ({ type, image_url: image }) => type === 'image_url' && image.url,
        ),
        answers: message.tool_call_id,
        signed: signedIn(message),
      })),
    tools: tools.map(({ function: { name, description, parameters } }) => ({
      name,
      description,
      schema: parameters,
    })),
    mayCallTools: tools.length > 0 && toolChoice !== 'none',
  };
}

/** The chunks of an answer's text and calls. */
export function answerChunks({ text, calls }: Answer, onCall: object = {}): object[] {
  return [
    ...text.map((content) => completionChunk({ content })),
    ...calls.flatMap(({ id, name, args }, index) =>
      [
        { index, id, type: 'function', function: { name, arguments: '' }, ...onCall },
        ...args.map((piece) => ({ index, function: { arguments: piece } })),
      ].map((fragment) => completionChunk({ tool_calls: [fragment] })),
    ),
  ];
}

export function finishReasonOf({ end, calls }: Answer): string | undefined {
  const stop = calls.length > 0 ? 'tool_calls' : 'stop';
  return { stop, length: 'length', filter: 'content_filter' }[end as string];
}

export function completionUsage({ input, output, cached, written, reasoning = 0 }: WireUsage) {
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
    completion_tokens_details: { reasoning_tokens: reasoning },
  };
}

/** The usage follows in a chunk of its own, and only when it was asked for. */
export function openAiEnding(answer: Answer, body: CompletionBody): (object | string)[] {
  if (answer.end === 'overloaded') return [chatCompletions.error(500, 'Overloaded')];
  const reason = finishReasonOf(answer);
  if (!reason) return [];
  const usage = body.stream_options?.include_usage ? answer.usage : null;
  const counts = usage ? [{ ...CHUNK, choices: [], usage: completionUsage(usage) }] : [];
  return [completionChunk({}, reason), ...counts, '[DONE]'];
}

/** The usage comes with the finish reason, unasked. */
export function endingWithUsage(
  { usage }: Answer,
  reason: string | undefined,
): (object | string)[] {
  if (!reason) return [];
  const counts = usage && { usage: completionUsage(usage) };
  return [{ ...completionChunk({ content: '' }, reason), ...counts }, '[DONE]'];
}

export function openAiSchemaProblem(schema: object): string | undefined {
  const isBare = ({ type, items }: Record<string, unknown>) =>
    type === 'array' && items === undefined;
  return schemasIn(schema).some(isBare) ? 'array schema missing items' : undefined;
}

export function openAiFailure(status: number, code: string | null, message: string, fields = {}) {
  const type = status < 500 ? 'invalid_request_error' : 'server_error';
  return { status, body: { error: { message, type, param: null, code, ...fields } } };
}

const extraContent = (reasoning: string) => ({
  google: { thought_signature: signatureOf(reasoning) },
});

/** With the reasoning fields that compatible servers add. */
export const chatCompletions: Wire<CompletionBody> = {
  name: 'OpenAI Chat Completions',
  path: '/chat/completions',
  callIds: /^.{1,40}$/,
  counts: ['cached', 'written'],

  failures: {
    'wrong-key': openAiFailure(401, 'invalid_api_key', 'Incorrect API key provided: test.'),
    'no-images': openAiFailure(
      400,
      null,
      'Invalid content type. image_url is only supported by certain models.',
    ),
    'bad-image': openAiFailure(
      400,
      'invalid_image_format',
      "You uploaded an unsupported image. Please make sure your image has of one the following formats: ['png', 'jpeg', 'gif', 'webp'].",
    ),
    'unknown-model': openAiFailure(
      404,
      'model_not_found',
      'The model `gpt-5` does not exist or you do not have access to it.',
    ),
    'wrong-parameter': openAiFailure(
      400,
      'unsupported_value',
      "Unsupported value: 'temperature' does not support 0.2 with this model.",
      { param: 'temperature' },
    ),
    'no-credit': openAiFailure(
      429,
      'insufficient_quota',
      'You exceeded your current quota, please check your plan and billing details.',
      { type: 'insufficient_quota' },
    ),
    'too-long': openAiFailure(
      400,
      'context_length_exceeded',
      "This model's maximum context length is 128000 tokens. However, your messages resulted in 130412 tokens.",
      { param: 'messages' },
    ),
    'rate-limit': {
      ...openAiFailure(
        429,
        'rate_limit_exceeded',
        'Rate limit reached for gpt-5 on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000.',
        { type: 'tokens' },
      ),
      headers: { 'retry-after-ms': '1' },
    },
    outage: openAiFailure(503, null, 'The engine is currently overloaded, please try again later.'),
  },

  model: (url, fields) =>
    new ChatOpenAI({ model: 'gpt-5', apiKey: 'test', configuration: { baseURL: url }, ...fields }),

  view: (body) =>
    completionView(body, (message) => {
      const signed = [message.reasoning_content, message.tool_calls?.[0]?.extra_content];
      return signed.some(Boolean) ? signed : undefined;
    }),

  violations: ({ messages, tools, tool_choice: toolChoice }) =>
    broken({
      "an image is not in a message of the user's": completionView({ messages }).messages.some(
        ({ role, images }) => images && role !== 'user',
      ),
      'tools is empty': tools?.length === 0,
      'tool_choice needs tools': toolChoice && !tools,
      'no properties': tools?.some((tool) => !tool.function.parameters.properties),
    }),

  signed: (reasoning) => [reasoning, extraContent(reasoning)],

  events: (answer, body) => [
    completionChunk({ role: 'assistant', content: '' }),
    ...[...(answer.reasoning ?? '')].map((piece) => completionChunk({ reasoning_content: piece })),
    ...answerChunks(
      answer,
      answer.reasoning ? { extra_content: extraContent(answer.reasoning) } : {},
    ),
    ...openAiEnding(answer, body),
  ],

  error: (status, message, code) => openAiFailure(status, code ?? null, message).body,

  schemaError: (name, position, problem = 'a keyword is not permitted') =>
    openAiFailure(
      400,
      'invalid_function_parameters',
      `Invalid schema for function '${name}': ${problem}.`,
      {
        param: `tools[${position}].function.parameters`,
      },
    ).body,
};

/** A server such as vLLM or llama.cpp, which puts the messages through an open model's chat template. */
export const compatibleServer: Wire<CompletionBody> = {
  ...chatCompletions,
  counts: ['cached'],

  failures: {
    ...chatCompletions.failures,
    'no-images': openAiFailure(
      500,
      null,
      'image input is not supported - hint: if this is unexpected, you may need to provide the mmproj',
    ),
    'bad-image': { status: 413, body: '<h1>413 Request Entity Too Large</h1>' },
    'too-long': {
      status: 400,
      body: {
        error: {
          code: 400,
          type: 'exceed_context_size_error',
          message: 'the request exceeds the available context size, try increasing it',
        },
      },
    },
  },

  model: (url, fields) => chatCompletions.model(url, { model: 'qwen3', ...fields }),

  violations: (body) => [
    ...chatCompletions.violations(body),
    ...templateViolations(body.messages.map(({ role }) => role)),
  ],
};
