import { ChatAnthropic } from '@langchain/anthropic';
import { dataUrl, imagesAmong } from './images.js';
import {
  broken,
  claudeThinking,
  signatureOf,
  textOf,
  type Answer,
  type Wire,
  type WireMessage,
} from './wire.js';

interface Block {
  type: string;
  text?: string;
  id: string;
  name: string;
  input: unknown;
  tool_use_id: string;
  content?: string | Block[];
}

interface Message {
  role: 'user' | 'assistant';
  content: string | Block[];
}

interface Body {
  model: string;
  system?: string | Block[];
  messages: Message[];
  tools?: { name: string; description?: string; input_schema: Record<string, unknown> }[];
  max_tokens: number;
  thinking?: { type: string; budget_tokens?: number };
  tool_choice?: { type: string };
}

const BLOCK_FIELDS: Record<string, string[]> = {
  image: ['source', 'cache_control'],
  text: ['text', 'cache_control'],
  thinking: ['thinking', 'signature'],
  redacted_thinking: ['data'],
  tool_use: ['id', 'name', 'input', 'cache_control'],
  tool_result: ['tool_use_id', 'content', 'is_error', 'cache_control'],
};

const isThinking = ({ type }: Block): boolean => type.endsWith('thinking');

const imagesIn = (content) =>
  imagesAmong(
    content,
    ({ type, source }) =>
      type === 'image' && source.type === 'base64' && dataUrl(source.data, source.media_type),
  );

function viewOf({ role, content }: Message): WireMessage[] {
  if (typeof content === 'string') return [{ role, text: content }];
  const results = content.filter(({ type }) => type === 'tool_result');
  if (results.length > 0) {
    return content.map((block) =>
      results.includes(block)
        ? {
            role: 'tool',
            text: textOf(block.content),
            ...imagesIn(block.content),
            answers: block.tool_use_id,
          }
        : { role, text: textOf([block]) },
    );
  }
  const calls = content
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }) => ({ id, name, input }));
  const signed = content.some(isThinking) ? content.filter(isThinking) : undefined;
  return [{ role, text: textOf(content), ...imagesIn(content), calls, signed }];
}

function blockViolations(block: Block, position: number, blocks: Block[]): string[] {
  const allowed = ['type', ...(BLOCK_FIELDS[block.type] ?? [])];
  const isLate = isThinking(block) && !blocks.slice(0, position).every(isThinking);
  return [
    ...Object.keys(block).flatMap((key) => (allowed.includes(key) ? [] : `${block.type}.${key}`)),
    ...(block.type === 'text' && !block.text?.trim() ? ['a text block is empty'] : []),
    ...(isLate ? ['thinking does not come first'] : []),
  ];
}

/** Each block as its opening and its deltas. */
function blocksOf({ reasoning, text, calls }: Answer): [object, object[]][] {
  const blocks: [object, object[]][] = [];
  if (reasoning !== undefined) {
    const deltas = [...reasoning].map((thinking) => ({ type: 'thinking_delta', thinking }));
    const signature = { type: 'signature_delta', signature: signatureOf(reasoning) };
    blocks.push([{ type: 'thinking', thinking: '', signature: '' }, [...deltas, signature]]);
    blocks.push([{ type: 'redacted_thinking', data: signatureOf(reasoning) }, []]);
  }
  const pieces = text.map((piece) => ({ type: 'text_delta', text: piece }));
  if (pieces.length > 0) blocks.push([{ type: 'text', text: '' }, pieces]);
  for (const { id, name, args } of calls) {
    const deltas = args.map((piece) => ({ type: 'input_json_delta', partial_json: piece }));
    blocks.push([{ type: 'tool_use', id, name, input: {} }, deltas]);
  }
  return blocks;
}

function ending({ end, calls, usage }: Answer): object[] {
  if (end === 'overloaded') return [anthropic.error(529, 'Overloaded')];
  const reasons: Record<string, string> = {
    stop: calls.length > 0 ? 'tool_use' : 'end_turn',
    length: 'max_tokens',
    filter: 'refusal',
  };
  if (!reasons[end]) return [];
  const delta = { stop_reason: reasons[end], stop_sequence: null };
  return [
    { type: 'message_delta', delta, usage: { output_tokens: usage?.output ?? 0 } },
    { type: 'message_stop' },
  ];
}

const errorOf = (type: string, message: string) => ({ type: 'error', error: { type, message } });
const invalid = (message: string) => ({
  status: 400,
  body: errorOf('invalid_request_error', message),
});

export const anthropic: Wire<Body> = {
  name: 'Anthropic',
  path: '/v1/messages',
  callIds: /^[\w-]+$/,
  counts: ['cached', 'written'],

  failures: {
    'wrong-key': { status: 401, body: errorOf('authentication_error', 'invalid x-api-key') },
    'bad-image': {
      status: 400,
      body: errorOf(
        'invalid_request_error',
        'messages.0.content.0.image.source.base64.data: At least one of the image dimensions exceed max allowed size: 8000 pixels',
      ),
    },
    'unknown-model': { status: 404, body: errorOf('not_found_error', 'model: claude-sonnet-4-5') },
    'wrong-parameter': invalid('`temperature` may only be set to 1 when thinking is enabled.'),
    'no-credit': invalid('Your credit balance is too low to access the Anthropic API.'),
    'too-long': invalid('prompt is too long: 210345 tokens > 200000 maximum'),
    'rate-limit': {
      status: 429,
      headers: { 'retry-after': '0' },
      body: errorOf(
        'rate_limit_error',
        'This request would exceed your rate limit of 30,000 input tokens per minute. Reduce the prompt length or the maximum tokens requested, or try again later.',
      ),
    },
    outage: { status: 529, body: errorOf('overloaded_error', 'Overloaded') },
  },

  model: (url, fields) =>
    new ChatAnthropic({
      model: 'claude-sonnet-4-5',
      apiKey: 'test',
      anthropicApiUrl: url,
      thinking: { type: 'enabled', budget_tokens: 1024 },
      ...fields,
    }),

  view: ({ model, thinking, system, messages, tools = [], tool_choice: toolChoice }) => ({
    system: textOf(system),
    messages: messages.flatMap(viewOf),
    tools: tools.map(({ name, description, input_schema: schema }) => ({
      name,
      description,
      schema,
    })),
    mayCallTools: tools.length > 0 && toolChoice?.type !== 'none',
    thinking: claudeThinking(model, thinking?.type),
  }),

  violations: ({ system, messages, tools, ...body }) => [
    ...[system, ...messages.map(({ content }) => content)].flatMap((content) =>
      Array.isArray(content) ? content.flatMap(blockViolations) : [],
    ),
    ...broken({
      'the model always thinks':
        /fable|mythos/.test(body.model) && body.thinking?.type === 'disabled',
      'tool_choice needs tools': body.tool_choice && !tools,
      'max_tokens is not above the budget for thinking': !(
        body.max_tokens > (body.thinking?.budget_tokens ?? 0)
      ),
      'more than four cache marks':
        JSON.stringify([system, messages, tools, body]).split('"cache_control":').length > 5,
    }),
  ],

  signed: (reasoning) => [
    { type: 'thinking', thinking: reasoning, signature: signatureOf(reasoning) },
    { type: 'redacted_thinking', data: signatureOf(reasoning) },
  ],

  events: (answer) => {
    const { input = 0, cached = 0, written = 0 } = answer.usage ?? {};
    const usage = {
      input_tokens: input - cached - written,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: written,
      output_tokens: answer.usage ? 1 : 0,
    };
    const message = { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage };
    return [
      { type: 'message_start', message },
      ...blocksOf(answer).flatMap(([block, deltas], index) => [
        { type: 'content_block_start', index, content_block: block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      ...ending(answer),
    ];
  },

  error: (status, message) => {
    const types: Record<number, string> = { 429: 'rate_limit_error', 529: 'overloaded_error' };
    const type = types[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
    return errorOf(type, message);
  },

  schemaError: (_name, position) =>
    anthropic.error(400, `tools.${position}.custom.input_schema: JSON schema is invalid.`),
};
