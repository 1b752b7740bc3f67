import { ChatMistralAI } from '@langchain/mistralai';
import {
  completionChunk,
  completionView,
  endingWithUsage,
  finishReasonOf,
  type CompletionBody,
} from './chat-completions.wire.js';
import { templateViolations } from './transcript-rules.js';
import { textOf, type Wire } from './wire.js';

const failure = (status: number, type: string, message: unknown, code: string | null = null) => ({
  status,
  body: { object: 'error', message, type, param: null, code },
});

export const mistral: Wire<CompletionBody> = {
  name: 'Mistral',
  path: '/v1/chat/completions',
  callIds: /^[a-zA-Z0-9]{9}$/,
  newCallId: (count) => `aB${String(count).padStart(7, '0')}`,
  counts: ['cached'],
  lacks: ['filter'],

  failures: {
    'wrong-key': { status: 401, body: { detail: 'Unauthorized' } },
    'no-images': failure(
      400,
      'invalid_request_invalid_args',
      'Image input is not enabled for this model',
      '3051',
    ),
    'unknown-model': failure(
      400,
      'invalid_model',
      'Invalid model: magistral-medium-latest',
      '1500',
    ),
    'wrong-parameter': failure(422, 'invalid_request_error', {
      detail: [
        {
          type: 'less_than_equal',
          loc: ['body', 'temperature'],
          msg: 'Input should be less than or equal to 1.5',
        },
      ],
    }),
    'too-long': failure(
      400,
      'invalid_request_invalid_args',
      'Prompt contains 140210 tokens and 0 draft tokens, too large for model with 131072 maximum context length',
      '3051',
    ),
    'rate-limit': failure(429, 'rate_limited', 'Rate limit exceeded', '1300'),
    outage: failure(503, 'internal_server_error', 'Service unavailable.', '3800'),
  },

  model: (url, fields) =>
    new ChatMistralAI({
      model: 'magistral-medium-latest',
      apiKey: 'test',
      serverURL: url,
      maxRetries: 0,
      ...fields,
    }),

  view: (body) =>
    completionView(body, ({ content }) => {
      const parts: any[] = Array.isArray(content) ? content : [];
      return textOf(parts.flatMap(({ thinking = [] }) => thinking)) || undefined;
    }),
  violations: ({ messages }) => templateViolations(messages.map(({ role }) => role)),
  signed: (reasoning) => reasoning,

  // A model that reasons sends lists of typed parts. Calls come whole, in one chunk and without an index.
  events: (answer) => {
    const { reasoning, text, calls, end } = answer;
    const part = (piece: string) => [{ type: 'text', text: piece }];
    const contents = [
      ...[...(reasoning ?? '')].map((piece) => [{ type: 'thinking', thinking: part(piece) }]),
      ...(reasoning === undefined ? text : text.map(part)),
    ];
    const whole = calls.map(({ id, name, args }) => ({
      id,
      function: { name, arguments: args.join('') },
    }));
    return [
      completionChunk({ role: 'assistant', content: '' }),
      ...contents.map((content) => completionChunk({ content })),
      ...(whole.length > 0 ? [completionChunk({ content: null, tool_calls: whole })] : []),
      ...endingWithUsage(answer, end === 'overloaded' ? 'error' : finishReasonOf(answer)),
    ];
  },

  error: (status, message) => failure(status, 'invalid_request_error', message).body,

  schemaError: (name) => failure(400, 'invalid_function', `Invalid tool schema for ${name}.`).body,
};
