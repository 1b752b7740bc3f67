import { ChatDeepSeek } from '@langchain/deepseek';
import {
  answerChunks,
  chatCompletions,
  completionChunk,
  completionView,
  endingWithUsage,
  finishReasonOf,
  openAiFailure,
  type CompletionBody,
} from './chat-completions.wire.js';
import { broken, type Wire } from './wire.js';

const failure = (status: number, message: string) =>
  openAiFailure(status, 'invalid_request_error', message);

export const deepSeek: Wire<CompletionBody> = {
  ...chatCompletions,
  name: 'DeepSeek',
  counts: ['cached'],

  failures: {
    'wrong-key': failure(401, 'Authentication Fails, Your api key: test is invalid'),
    'no-images': failure(
      400,
      'Failed to deserialize the JSON body into the target type: messages[1]: unknown variant `image_url`, expected `text`',
    ),
    'unknown-model': failure(400, 'Model Not Exist'),
    'wrong-parameter': failure(
      422,
      'Invalid temperature value, the valid range of temperature is [0, 2]',
    ),
    'no-credit': failure(402, 'Insufficient Balance'),
    'too-long': failure(
      400,
      "This model's maximum context length is 131072 tokens. However, you requested 140210 tokens (132018 in the messages, 8192 in the completion).",
    ),
    'blocked-prompt': failure(400, 'Content Exists Risk'),
    'rate-limit': failure(429, 'Rate Limit Reached'),
    outage: openAiFailure(503, 'service_unavailable_error', 'Server Overloaded'),
  },

  model: (url, fields) =>
    new ChatDeepSeek({
      model: 'deepseek-reasoner',
      apiKey: 'test',
      configuration: { baseURL: url },
      ...fields,
    }),

  view: (body) => completionView(body, (message) => message.reasoning_content || undefined),

  violations: (body) => [
    ...chatCompletions.violations(body),
    ...broken({
      'the role developer is unknown': body.messages.some(({ role }) => role === 'developer'),
      'a message with calls has no reasoning_content': body.messages.some(
        (message) => message.tool_calls && typeof message.reasoning_content !== 'string',
      ),
    }),
  ],

  signed: (reasoning) => reasoning,

  events: (answer) => [
    completionChunk({ role: 'assistant', content: null, reasoning_content: '' }),
    ...[...(answer.reasoning ?? '')].map((piece) =>
      completionChunk({ content: null, reasoning_content: piece }),
    ),
    ...answerChunks(answer),
    ...endingWithUsage(
      answer,
      answer.end === 'overloaded' ? 'insufficient_system_resource' : finishReasonOf(answer),
    ),
  ],
};
