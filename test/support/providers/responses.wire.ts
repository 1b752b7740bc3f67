import { randomUUID } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { chatCompletions, openAiSchemaProblem } from './chat-completions.wire.js';
import { imagesAmong } from './images.js';
import {
  broken,
  isSystemRole,
  parseArguments,
  signatureOf,
  textOf,
  type Answer,
  type Wire,
  type WireMessage,
} from './wire.js';

type Item =
  | { type: 'message'; role: string; content: string | { text: string }[] }
  | { type: 'reasoning'; id: string; summary: unknown; encrypted_content?: string }
  | { type: 'function_call'; call_id: string; name: string; arguments: string }
  | { type: 'function_call_output'; call_id: string; output: string };

interface Body {
  instructions?: string;
  input: Item[];
  store?: boolean;
  tools?: {
    name: string;
    description?: string;
    parameters: Record<string, unknown>;
    strict?: boolean;
  }[];
  tool_choice?: string;
}

const reasoningItem = (text: string) => ({
  type: 'reasoning',
  id: `rs_${crc32(text)}`,
  summary: [{ type: 'summary_text', text }],
  encrypted_content: signatureOf(text),
});

/** Neighbouring items of the assistant are one message. */
const imagesIn = (content) =>
  imagesAmong(content, (part) => part.type === 'input_image' && part.image_url);

function messagesOf(items: Item[]): WireMessage[] {
  const messages: WireMessage[] = [];
  const assistant = (): WireMessage => {
    const last = messages.at(-1);
    if (last?.role === 'assistant') return last;
    messages.push({ role: 'assistant', text: '' });
    return assistant();
  };
  for (const item of items) {
    if (item.type === 'reasoning') {
      const { type, id, summary, encrypted_content } = item;
      assistant().signed = { type, id, summary, encrypted_content };
    } else if (item.type === 'function_call') {
      const call = { id: item.call_id, name: item.name, input: parseArguments(item.arguments) };
      (assistant().calls ??= []).push(call);
    } else if (item.type === 'function_call_output') {
      messages.push({
        role: 'tool',
        text: textOf(item.output),
        ...imagesIn(item.output),
        answers: item.call_id,
      });
    } else if (item.role === 'assistant') assistant().text += textOf(item.content);
    else if (item.role === 'user')
      messages.push({ role: 'user', text: textOf(item.content), ...imagesIn(item.content) });
  }
  return messages;
}

function callItem({ id, name }: Answer['calls'][number], args: string): object {
  return { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: args };
}

/** Each item as it opens, its deltas, and the item once it is whole. */
function itemsOf({ reasoning, text, calls }: Answer): [object, object[], object][] {
  const items: [object, object[], object][] = [];
  const deltas = (type: string, pieces: string[], fields = {}) =>
    pieces.map((delta) => ({ type: `response.${type}.delta`, ...fields, delta }));
  if (reasoning !== undefined) {
    const item = reasoningItem(reasoning);
    const summary = deltas('reasoning_summary_text', [...reasoning], { summary_index: 0 });
    items.push([{ type: item.type, id: item.id, summary: [] }, summary, item]);
  }
  if (text.length > 0) {
    const item = { type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', content: [] };
    const content = [{ type: 'output_text', text: text.join(''), annotations: [] }];
    items.push([item, deltas('output_text', text, { content_index: 0 }), { ...item, content }]);
  }
  for (const call of calls) {
    const pieces = deltas('function_call_arguments', call.args);
    items.push([callItem(call, ''), pieces, callItem(call, call.args.join(''))]);
  }
  return items;
}

function ending({ end, usage }: Answer, output: object[]): object[] {
  if (end === 'overloaded') return [{ type: 'error', ...responses.error(500, 'Overloaded') }];
  if (!['stop', 'length', 'filter'].includes(end)) return [];
  const status = end === 'stop' ? 'completed' : 'incomplete';
  const reason = end === 'length' ? 'max_output_tokens' : 'content_filter';
  const response = {
    id: 'resp_1',
    object: 'response',
    status,
    incomplete_details: end === 'stop' ? null : { reason },
    output,
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.written ?? 0 },
      output_tokens_details: { reasoning_tokens: usage.reasoning ?? 0 },
    },
  };
  return [{ type: `response.${status}`, response }];
}

export const responses: Wire<Body> = {
  name: 'OpenAI Responses',
  path: '/responses',
  callIds: /^.{1,64}$/,
  counts: ['cached', 'written'],

  failures: {
    ...chatCompletions.failures,
    'too-long': {
      events: [
        { type: 'response.created', response: { id: 'resp_1', model: 'gpt-5' } },
        {
          type: 'error',
          ...chatCompletions.error(
            400,
            'Your input exceeds the context window of this model.',
            'context_length_exceeded',
          ),
        },
      ],
    },
    'blocked-prompt': {
      status: 400,
      body: chatCompletions.error(
        400,
        'Invalid prompt: your prompt was flagged as potentially violating our usage policy.',
        'invalid_prompt',
      ),
    },
  },

  model: (url, fields) => chatCompletions.model(url, { useResponsesApi: true, ...fields }),

  view: ({ instructions = '', input, tools = [], tool_choice: toolChoice }) => ({
    system:
      instructions +
      input
        .map((item) => ('role' in item && isSystemRole(item.role) ? textOf(item.content) : ''))
        .join(''),
    messages: messagesOf(input),
    tools: tools.map(({ name, description, parameters }) => ({
      name,
      description,
      schema: parameters,
    })),
    mayCallTools: tools.length > 0 && toolChoice !== 'none',
  }),

  violations: ({ input }) =>
    input.some((item) => item.type === 'message' && textOf(item.content) === '')
      ? ['a message item is empty']
      : [],

  signed: reasoningItem,

  events: (answer) => {
    const items = itemsOf(answer);
    return [
      { type: 'response.created', response: { id: 'resp_1', model: 'gpt-5' } },
      ...items.flatMap(([opened, deltas, item], output_index) => [
        { type: 'response.output_item.added', output_index, item: opened },
        ...deltas.map((delta) => ({ ...delta, output_index, item_id: item['id'] })),
        { type: 'response.output_item.done', output_index, item },
      ]),
      ...ending(
        answer,
        items.map(([, , item]) => item),
      ),
    ];
  },

  error: (...details) => chatCompletions.error(...details),

  schemaError: (_name, position) => ({
    error: { message: 'A keyword is not permitted.', param: `tools[${position}].parameters` },
  }),
};

/** OpenAI's own host, where a request that leaves out `store` or `strict` does harm without an error. */
export const openAi: Wire<Body> = {
  ...responses,
  violations: (body) => [
    ...responses.violations(body),
    ...broken({
      'the conversation is stored': body.store !== false,
      'optional fields become required': body.tools?.some(({ strict }) => strict !== false),
    }),
  ],
  schemaProblem: openAiSchemaProblem,
};
