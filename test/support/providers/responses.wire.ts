import { chatCompletions } from './chat-completions.wire.js';
import {
  parseArguments,
  signatureOf,
  textOf,
  type Answer,
  type Wire,
  type WireMessage,
} from './wire.js';

type Item =
  | { type: 'message'; role: string; content: string | { text: string }[] }
  | { type: 'reasoning' }
  | { type: 'function_call'; call_id: string; name: string; arguments: string }
  | { type: 'function_call_output'; call_id: string; output: string };

interface Body {
  input: Item[];
  tools?: { name: string; parameters: Record<string, unknown> }[];
  tool_choice?: string;
}

const reasoningItem = (text: string) => ({
  type: 'reasoning',
  id: 'rs_1',
  summary: [{ type: 'summary_text', text }],
  encrypted_content: signatureOf(text),
});

/** Neighbouring items of the assistant are one message. */
function messagesOf(items: Item[]): WireMessage[] {
  const messages: WireMessage[] = [];
  const assistant = (): WireMessage => {
    const last = messages.at(-1);
    if (last?.role === 'assistant') return last;
    messages.push({ role: 'assistant', text: '' });
    return assistant();
  };
  for (const item of items) {
    if (item.type === 'reasoning') assistant().signed = item;
    else if (item.type === 'function_call') {
      const call = { id: item.call_id, name: item.name, input: parseArguments(item.arguments) };
      (assistant().calls ??= []).push(call);
    } else if (item.type === 'function_call_output') {
      messages.push({ role: 'tool', text: item.output, answers: item.call_id });
    } else if (item.role === 'assistant') assistant().text += textOf(item.content);
    else if (item.role === 'user') messages.push({ role: 'user', text: textOf(item.content) });
  }
  return messages;
}

function callItem({ id, name }: Answer['calls'][number], args: string): object {
  return { type: 'function_call', id: `fc_${id}`, call_id: id, name, arguments: args };
}

function ending({ end, reasoning, text, calls, usage }: Answer): object[] {
  if (end === 'overloaded') return [{ type: 'error', ...responses.error(500, 'Overloaded') }];
  if (!['stop', 'length', 'filter'].includes(end)) return [];
  const content = [{ type: 'output_text', text: text.join(''), annotations: [] }];
  const status = end === 'stop' ? 'completed' : 'incomplete';
  const reason = end === 'length' ? 'max_output_tokens' : 'content_filter';
  const response = {
    id: 'resp_1',
    object: 'response',
    status,
    incomplete_details: end === 'stop' ? null : { reason },
    output: [
      ...(reasoning === undefined ? [] : [reasoningItem(reasoning)]),
      ...(text.length > 0 ? [{ type: 'message', id: 'msg_1', role: 'assistant', content }] : []),
      ...calls.map((call) => callItem(call, call.args.join(''))),
    ],
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      input_tokens_details: { cached_tokens: usage.cached },
    },
  };
  return [{ type: `response.${status}`, response }];
}

export const responses: Wire<Body> = {
  name: 'OpenAI Responses',
  path: '/responses',
  callIds: /^.{1,64}$/,

  model: (url, fields) => chatCompletions.model(url, { useResponsesApi: true, ...fields }),

  view: ({ input, tools = [], tool_choice: toolChoice }) => ({
    system: input
      .map((item) => ('role' in item && item.role === 'developer' ? textOf(item.content) : ''))
      .join(''),
    messages: messagesOf(input),
    tools: tools.map(({ name, parameters }) => ({ name, schema: parameters })),
    mayCallTools: tools.length > 0 && toolChoice !== 'none',
  }),

  violations: ({ input }) =>
    input.some((item) => item.type === 'message' && textOf(item.content) === '')
      ? ['a message item is empty']
      : [],

  signed: reasoningItem,

  events: (answer) => [
    { type: 'response.created', response: { id: 'resp_1', model: 'gpt-5' } },
    ...[...(answer.reasoning ?? '')].map((delta) => ({
      type: 'response.reasoning_summary_text.delta',
      summary_index: 0,
      delta,
    })),
    ...answer.text.map((delta) => ({
      type: 'response.output_text.delta',
      content_index: 0,
      delta,
    })),
    ...answer.calls.flatMap((call, index) => [
      { type: 'response.output_item.added', output_index: index, item: callItem(call, '') },
      ...call.args.map((delta) => ({
        type: 'response.function_call_arguments.delta',
        output_index: index,
        delta,
      })),
    ]),
    ...ending(answer),
  ],

  error: (...details) => chatCompletions.error(...details),

  schemaError: (_name, position) => ({
    error: { message: 'A keyword is not permitted.', param: `tools[${position}].parameters` },
  }),
};
