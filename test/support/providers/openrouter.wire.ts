import { ChatOpenRouter } from '@langchain/openrouter';
import {
  answerChunks,
  chatCompletions,
  completionChunk,
  completionView,
  endingWithUsage,
  finishReasonOf,
  type CompletionBody,
  type CompletionMessage,
} from './chat-completions.wire.js';
import {
  claudeThinking,
  SERVER_SENT_EVENTS,
  signatureOf,
  type Wire,
  type WireView,
} from './wire.js';

const FORMAT = 'anthropic-claude-v1';

const failure = (code: number, message: string, metadata?: object) => ({
  status: code,
  body: { error: { code, message, metadata } },
});

const encrypted = (reasoning: string) => ({
  type: 'reasoning.encrypted',
  data: signatureOf(reasoning),
  format: FORMAT,
  index: 1,
});

function reasoningChunks(reasoning: string): object[] {
  const detail = { type: 'reasoning.text', format: FORMAT, index: 0 };
  return [
    ...[...reasoning].map((text) => ({
      reasoning: text,
      reasoning_details: [{ ...detail, text }],
    })),
    { reasoning_details: [{ ...detail, signature: signatureOf(reasoning) }] },
    { reasoning_details: [encrypted(reasoning)] },
  ].map((delta) => completionChunk({ role: 'assistant', content: '', ...delta }));
}

/** The pieces of a text may come back as they were streamed, or joined. */
function signedIn({ reasoning_details: details }: CompletionMessage): unknown {
  if (!details?.length) return undefined;
  const texts = details.filter(
    ({ type, format }) => type === 'reasoning.text' && format === FORMAT,
  );
  const joined = (field: string) => texts.map((detail) => detail[field] ?? '').join('');
  return [joined('text'), joined('signature'), ...details.filter((each) => !texts.includes(each))];
}

/** `reasoning` becomes a budget for the models that take one. */
function thinkingIn({
  model = '',
  reasoning,
}: CompletionBody & { model?: string; reasoning?: object }): WireView['thinking'] {
  if (!model.includes('anthropic/')) return undefined;
  return claudeThinking(model, reasoning && (model.endsWith('4.5') ? 'enabled' : 'adaptive'));
}

export const openRouter: Wire<CompletionBody> = {
  ...chatCompletions,
  name: 'OpenRouter',

  failures: {
    'wrong-key': failure(401, 'User not found.'),
    'no-images': failure(404, 'No endpoints found that support image input'),
    'bad-image': failure(400, 'Provider returned error', {
      raw: 'messages.0.content.0.image.source.base64: image exceeds 5 MB maximum',
    }),
    'unknown-model': failure(400, 'anthropic/claude-sonnet-4.5 is not a valid model ID'),
    'wrong-parameter': failure(404, 'No endpoints found that can handle the requested parameters.'),
    'no-credit': failure(
      402,
      'This request requires more credits, or fewer max_tokens. You requested up to 64000 tokens, but can only afford 12.',
    ),
    'too-long': failure(
      400,
      "This endpoint's maximum context length is 200000 tokens. However, you requested about 212000 tokens.",
    ),
    'blocked-prompt': failure(
      403,
      'This model requires moderation. Your input was flagged for "violence".',
      {
        reasons: ['violence'],
        flagged_input: 'A secret question',
      },
    ),
    'rate-limit': { ...failure(429, 'Rate limit exceeded'), headers: { 'retry-after': '0' } },
    outage: failure(502, 'Provider returned error'),
  },

  stream: {
    ...SERVER_SENT_EVENTS,
    encode: (event) => `: OPENROUTER PROCESSING\n\n${SERVER_SENT_EVENTS.encode(event)}`,
  },

  model: (url, fields) =>
    new ChatOpenRouter({
      model: 'anthropic/claude-sonnet-4.5',
      apiKey: 'test',
      baseURL: url,
      maxRetries: 0,
      modelKwargs: { reasoning: { max_tokens: 1024 } },
      ...fields,
    }),

  view: (body) => ({ ...completionView(body, signedIn), thinking: thinkingIn(body) }),
  signed: (reasoning) => [reasoning, signatureOf(reasoning), encrypted(reasoning)],

  events: (answer) => [
    completionChunk({ role: 'assistant', content: '' }),
    ...(answer.reasoning === undefined ? [] : reasoningChunks(answer.reasoning)),
    ...answerChunks(answer),
    ...(answer.end === 'overloaded'
      ? [
          {
            ...completionChunk({ content: '' }, 'error'),
            ...failure(502, 'Provider disconnected').body,
          },
        ]
      : endingWithUsage(answer, finishReasonOf(answer))),
  ],

  error: (status, message) => failure(status, message).body,

  // It passes on what the provider behind it said, as a text.
  schemaError: (name, position) =>
    failure(400, 'Provider returned error', {
      raw: JSON.stringify(chatCompletions.schemaError(name, position)),
    }).body,
};
