import { ChatOpenAI } from '@langchain/openai';
import { parseArguments, signatureOf, textOf, type Answer, type Wire } from './wire.js';

interface Body {
  messages: {
    role: 'system' | 'user' | 'assistant' | 'tool';
    content: string | null;
    reasoning_content?: string;
    tool_call_id?: string;
    tool_calls?: {
      id: string;
      function: { name: string; arguments: string };
      extra_content?: unknown;
    }[];
  }[];
  tools?: { function: { name: string; parameters: Record<string, unknown> } }[];
  tool_choice?: string;
}

export function completionChunk(delta: object, finishReason: string | null = null): object {
  return { id: 'chatcmpl-1', choices: [{ index: 0, delta, finish_reason: finishReason }] };
}

const extraContent = (reasoning: string) => ({
  google: { thought_signature: signatureOf(reasoning) },
});

function ending({ end, calls, usage }: Answer): (object | string)[] {
  if (end === 'overloaded') return [chatCompletions.error(500, 'Overloaded')];
  const reasons: Record<string, string> = {
    stop: calls.length > 0 ? 'tool_calls' : 'stop',
    length: 'length',
    filter: 'content_filter',
  };
  if (!reasons[end]) return [];
  const counts = usage && {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
  };
  return [completionChunk({}, reasons[end]), { choices: [], usage: counts }, '[DONE]'];
}

/** With the reasoning fields that compatible servers add. */
export const chatCompletions: Wire<Body> = {
  name: 'OpenAI Chat Completions',
  path: '/chat/completions',
  callIds: /^.{1,40}$/,

  model: (url, fields) =>
    new ChatOpenAI({ model: 'gpt-5', apiKey: 'test', configuration: { baseURL: url }, ...fields }),

  view: ({ messages, tools = [], tool_choice: toolChoice }) => ({
    system: textOf(messages.find(({ role }) => role === 'system')?.content),
    messages: messages.flatMap(({ role, content, tool_calls: calls, ...message }) => {
      if (role === 'system') return [];
      const signed = [message.reasoning_content, calls?.[0]?.extra_content];
      return {
        role,
        text: textOf(content),
        calls: calls?.map(({ id, function: { name, arguments: text } }) => ({
          id,
          name,
          input: parseArguments(text),
        })),
        answers: message.tool_call_id,
        signed: signed.some(Boolean) ? signed : undefined,
      };
    }),
    tools: tools.map(({ function: { name, parameters } }) => ({ name, schema: parameters })),
    mayCallTools: tools.length > 0 && toolChoice !== 'none',
  }),

  violations: ({ tools, tool_choice: toolChoice }) => [
    ...(tools?.length === 0 ? ['tools is empty'] : []),
    ...(toolChoice && !tools ? ['tool_choice needs tools'] : []),
    ...(tools?.some((tool) => !tool.function.parameters.properties) ? ['no properties'] : []),
  ],

  signed: (reasoning) => [reasoning, extraContent(reasoning)],

  events: (answer) => [
    completionChunk({ role: 'assistant', content: '' }),
    ...[...(answer.reasoning ?? '')].map((piece) => completionChunk({ reasoning_content: piece })),
    ...answer.text.map((content) => completionChunk({ content })),
    ...answer.calls.flatMap(({ id, name, args }, index) => {
      const extra = answer.reasoning ? { extra_content: extraContent(answer.reasoning) } : {};
      const fragments = [
        { index, id, type: 'function', function: { name, arguments: '' }, ...extra },
        ...args.map((piece) => ({ index, function: { arguments: piece } })),
      ];
      return fragments.map((fragment) => completionChunk({ tool_calls: [fragment] }));
    }),
    ...ending(answer),
  ],

  error: (status, message, code) => ({
    error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', code },
  }),

  schemaError: (name, position) => ({
    error: {
      message: `Invalid schema for function '${name}': a keyword is not permitted.`,
      type: 'invalid_request_error',
      param: `tools[${position}].function.parameters`,
      code: 'invalid_function_parameters',
    },
  }),
};
