import { crc32 } from 'node:zlib';
import { ChatBedrockConverse } from '@langchain/aws';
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
  text?: string;
  reasoningContent?: object;
  toolUse?: { toolUseId: string; name: string; input: unknown };
  toolResult?: { toolUseId: string; content: { text?: string; json?: unknown }[] };
}

interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

interface Body {
  additionalModelRequestFields?: { thinking?: { type: string } };
  system?: Block[];
  messages: Message[];
  toolConfig?: {
    tools: {
      toolSpec?: {
        name: string;
        description?: string;
        inputSchema: { json: Record<string, unknown> };
      };
    }[];
  };
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** AWS frames an event as two lengths, a checksum, string headers, the payload and another checksum. */
function frame(event: object): Buffer {
  const [type, payload] = Object.entries(event)[0]!;
  const kind = type.endsWith('Exception') ? 'exception' : 'event';
  const STRING = '\x07';
  const size = (text: string) => String.fromCharCode(text.length);
  const headers = Object.entries({
    ':message-type': kind,
    [`:${kind}-type`]: type,
    ':content-type': 'application/json',
  })
    .map(([name, value]) => `${size(name)}${name}${STRING}\0${size(value)}${value}`)
    .join('');
  const rest = Buffer.from(headers + JSON.stringify(payload));
  const prelude = Buffer.concat([uint32(rest.length + 16), uint32(headers.length)]);
  const message = Buffer.concat([prelude, uint32(crc32(prelude)), rest]);
  return Buffer.concat([message, uint32(crc32(message))]);
}

const imagesIn = (content) =>
  imagesAmong(
    content,
    ({ image }) => image && dataUrl(image.source.bytes, `image/${image.format}`),
  );

function viewOf({ role, content }: Message): WireMessage[] {
  if (content.some(({ toolResult }) => toolResult)) {
    return content.flatMap(({ toolResult, text }): WireMessage[] => {
      if (!toolResult) return text === undefined ? [] : [{ role, text }];
      const pieces = toolResult.content.map(
        (piece) => piece.text ?? JSON.stringify(piece.json) ?? '',
      );
      return [
        {
          role: 'tool',
          text: pieces.join(''),
          ...imagesIn(toolResult.content),
          answers: toolResult.toolUseId,
        },
      ];
    });
  }
  const calls = content
    .flatMap(({ toolUse }) => toolUse ?? [])
    .map(({ toolUseId: id, name, input }) => ({ id, name, input }));
  const signed = content.flatMap(({ reasoningContent }) => reasoningContent ?? []);
  return [
    {
      role,
      text: textOf(content),
      ...imagesIn(content),
      calls,
      signed: signed.length > 0 ? signed : undefined,
    },
  ];
}

function violations({ system = [], messages, toolConfig }: Body): string[] {
  const blocks = [...system, ...messages.flatMap(({ content }) => content)];
  return broken({
    'roles do not alternate': messages.some(
      ({ role }, position) => role === messages[position - 1]?.role,
    ),
    'a text block is blank': blocks.some(({ text }) => text?.trim() === ''),
    'a block has not exactly one member': blocks.some((block) => Object.keys(block).length !== 1),
    'reasoning does not come first': messages.some(({ content }) =>
      content.some(
        (block, position) =>
          position > 0 && block.reasoningContent && !content[position - 1]!.reasoningContent,
      ),
    ),
    'calls need a toolConfig': !toolConfig && blocks.some(({ toolUse }) => toolUse),
    'toolConfig has no tools': toolConfig?.tools.length === 0,
    'more than four cache points':
      [...blocks, ...(toolConfig?.tools ?? [])].filter((block) => 'cachePoint' in block).length > 4,
  });
}

/** Each block as its deltas. Only a call has a start. */
function blocksOf({ reasoning, text, calls }: Answer): { start?: object; deltas: object[] }[] {
  const thoughts =
    reasoning === undefined
      ? []
      : [
          ...[...reasoning].map((piece) => ({ text: piece })),
          { signature: signatureOf(reasoning) },
        ];
  return [
    { deltas: thoughts.map((reasoningContent) => ({ reasoningContent })) },
    { deltas: text.map((piece) => ({ text: piece })) },
    ...calls.map(({ id, name, args }) => ({
      start: { toolUse: { toolUseId: id, name } },
      deltas: args.map((input) => ({ toolUse: { input } })),
    })),
  ].filter(({ deltas }) => deltas.length > 0);
}

function ending({ end, calls, usage }: Answer): object[] {
  if (end === 'overloaded')
    return [
      { serviceUnavailableException: { message: 'Bedrock is unable to process your request.' } },
    ];
  const stopReason = {
    stop: calls.length > 0 ? 'tool_use' : 'end_turn',
    length: 'max_tokens',
    filter: 'guardrail_intervened',
    malformed: 'malformed_tool_use',
  }[end as string];
  if (!stopReason) return [];
  const counts = usage && {
    inputTokens: usage.input - usage.cached - (usage.written ?? 0),
    cacheReadInputTokens: usage.cached,
    cacheWriteInputTokens: usage.written ?? 0,
    outputTokens: usage.output,
    totalTokens: usage.input + usage.output,
  };
  return [
    { messageStop: { stopReason } },
    { metadata: { usage: counts, metrics: { latencyMs: 1 } } },
  ];
}

const failure = (status: number, type: string, message: string) => ({
  status,
  headers: { 'x-amzn-errortype': `${type}Exception` },
  body: { message },
});

export const bedrock: Wire<Body> = {
  name: 'Bedrock',
  path: '/converse-stream',
  isHttp2: true,
  callIds: /^[\w-]{1,64}$/,
  counts: ['cached', 'written'],

  failures: {
    'wrong-key': failure(
      403,
      'UnrecognizedClient',
      'The security token included in the request is invalid.',
    ),
    'no-images': failure(
      400,
      'Validation',
      "This model doesn't support the image content block that you provided. Update the content block and try again.",
    ),
    'bad-image': failure(
      400,
      'Validation',
      'The model returned the following errors: The provided image does not match the specified image format.',
    ),
    'unknown-model': failure(
      404,
      'ResourceNotFound',
      'This model version has reached the end of its life.',
    ),
    'wrong-parameter': failure(
      400,
      'Validation',
      'The model returned the following errors: `temperature` and `top_p` cannot both be specified for this model.',
    ),
    'no-credit': failure(
      429,
      'Throttling',
      'Too many tokens per day, please wait before trying again.',
    ),
    'too-long': failure(400, 'Validation', 'Input is too long for requested model.'),
    'rate-limit': failure(429, 'Throttling', 'Too many tokens, please wait before trying again.'),
    outage: failure(503, 'ServiceUnavailable', 'Bedrock is unable to process your request.'),
  },

  stream: { contentType: 'application/vnd.amazon.eventstream', encode: frame },

  model: (url, fields) =>
    new ChatBedrockConverse({
      model: 'eu.anthropic.claude-sonnet-4-5-20250929-v1:0',
      region: 'eu-west-1',
      credentials: { accessKeyId: 'test', secretAccessKey: 'test' },
      // LangChain overwrites `endpoint`, and its `endpointHost` is always HTTPS.
      clientOptions: {
        endpointProvider: () => ({ url: new URL(url) }),
        defaultsMode: 'standard',
        maxAttempts: 1,
      },
      additionalModelRequestFields: { thinking: { type: 'enabled', budget_tokens: 1024 } },
      ...fields,
    }),

  view: ({ system, messages, toolConfig, additionalModelRequestFields: fields }, url = '') => ({
    system: textOf(system),
    messages: messages.flatMap(viewOf),
    tools: (toolConfig?.tools ?? [])
      .flatMap(({ toolSpec }) => toolSpec ?? [])
      .map(({ name, description, inputSchema }) => ({
        name,
        description,
        schema: inputSchema.json,
      })),
    mayCallTools: toolConfig !== undefined,
    thinking: url.includes('claude') ? claudeThinking(url, fields?.thinking?.type) : undefined,
  }),

  violations,

  signed: (text) => [{ reasoningText: { text, signature: signatureOf(text) } }],

  events: (answer) => [
    { messageStart: { role: 'assistant' } },
    ...blocksOf(answer).flatMap(({ start, deltas }, contentBlockIndex) => [
      ...(start ? [{ contentBlockStart: { contentBlockIndex, start } }] : []),
      ...deltas.map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta } })),
      { contentBlockStop: { contentBlockIndex } },
    ]),
    ...ending(answer),
  ],

  error: (_status, message) => ({ message }),

  errorHeaders: (status) =>
    failure(
      status,
      status === 429 ? 'Throttling' : status < 500 ? 'Validation' : 'ServiceUnavailable',
      '',
    ).headers,

  schemaError: (_name, position) => ({
    message: `The json schema definition at toolConfig.tools.${position}.toolSpec.inputSchema is invalid.`,
  }),
};
