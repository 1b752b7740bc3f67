import { ChatOllama } from '@langchain/ollama';
import { completionView, type CompletionBody } from './chat-completions.wire.js';
import { dataUrl, imagesAmong } from './images.js';
import { templateViolations } from './transcript-rules.js';
import { withPlacesAsIds, type Answer, type Wire, type WireMessage } from './wire.js';

interface Body extends Pick<CompletionBody, 'tools'> {
  messages: {
    role: string;
    content: string;
    tool_calls?: { function: { name: string; arguments: unknown } }[];
  }[];
}

const failure = (status: number, error: string) => ({ status, body: { error } });

const line = (fields: object, ending?: object) => ({
  model: 'qwen3',
  created_at: '2026-01-01T00:00:00Z',
  message: { role: 'assistant', content: '', ...fields },
  done: ending !== undefined,
  ...ending,
});

function ending({ end, usage }: Answer): object[] {
  if (end === 'overloaded')
    return [{ error: 'an error was encountered while running the model: unexpected EOF' }];
  if (end === 'malformed')
    return [{ error: "error parsing tool call: raw='{\"a', err=unexpected end of JSON input" }];
  if (end !== 'stop' && end !== 'length') return [];
  return [
    line({}, { done_reason: end, prompt_eval_count: usage?.input, eval_count: usage?.output }),
  ];
}

export const ollama: Wire<Body> = {
  name: 'Ollama',
  path: '/api/chat',
  counts: [],
  lacks: ['partial-calls', 'filter'],

  failures: {
    'no-images': {
      status: 500,
      body: { error: 'this model is missing data required for image input' },
    },
    'bad-image': {
      status: 500,
      body: { error: 'failed to process inputs: image: unknown format' },
    },
    'unknown-model': failure(404, "model 'qwen3' not found"),
    'wrong-parameter': failure(
      400,
      'registry.ollama.ai/library/qwen3:latest does not support tools',
    ),
    outage: failure(503, 'server busy, please try again.  maximum pending requests exceeded'),
  },

  stream: { contentType: 'application/x-ndjson', encode: (event) => `${JSON.stringify(event)}\n` },

  model: (url, fields) =>
    new ChatOllama({ model: 'qwen3', baseUrl: url, think: true, maxRetries: 0, ...fields }),

  view: ({ messages, tools }) => ({
    ...completionView({
      messages: messages.filter(({ role }) => role === 'system') as never,
      tools,
    }),
    messages: withPlacesAsIds(
      messages
        .filter(({ role }) => role !== 'system')
        .map(({ role, content, tool_calls: calls, ...rest }) => ({
          role: role as WireMessage['role'],
          text: content,
          ...imagesAmong(rest['images'], dataUrl),
          calls: calls?.map(({ function: { name, arguments: input } }) => ({
            id: '',
            name,
            input,
          })),
        })),
    ),
  }),

  // Ollama joins neighbours of one role before the template sees them.
  violations: ({ messages }) =>
    templateViolations(
      messages
        .map(({ role }) => role)
        .filter((role, position, roles) => role !== roles[position - 1]),
    ),

  signed: () => undefined,

  events: (answer) => [
    ...[...(answer.reasoning ?? '')].map((thinking) => line({ thinking })),
    ...answer.text.map((content) => line({ content })),
    ...answer.calls.map(({ name, args }, index) =>
      line({
        tool_calls: [{ function: { index, name, arguments: JSON.parse(args.join('') || '{}') } }],
      }),
    ),
    ...ending(answer),
  ],

  error: (_status, error) => ({ error }),
  schemaError: () => ({
    error: 'json: cannot unmarshal object into Go struct field .tools.function.parameters',
  }),
};
