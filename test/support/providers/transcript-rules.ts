import { isDeepStrictEqual } from 'node:util';
import type { WireMessage, WireView } from './wire.js';

const TOOL_NAME = /^[\w-]{1,64}$/;

/** What any provider would refuse. `signedByCall` holds what this server sent with each call. */
export function transcriptViolations(
  { messages, tools }: WireView,
  callIds: RegExp,
  signedByCall: Map<string, unknown>,
): string[] {
  const calls = messages.flatMap((message) => message.calls ?? []);
  const rules: Record<string, boolean> = {
    'the first message is not from the user': messages[0]?.role !== 'user',
    'a message is empty': messages.some(isEmpty),
    'a text is not valid Unicode': messages.some(
      ({ text }) => !text.isWellFormed() || text.includes('\0'),
    ),
    'a tool name is invalid': [...tools, ...calls].some(({ name }) => !TOOL_NAME.test(name)),
    'two tools share a name': hasRepeats(tools.map(({ name }) => name)),
    'a call id is invalid': calls.some(({ id }) => !callIds.test(id)),
    'two calls share an id': hasRepeats(calls.map(({ id }) => id)),
    'arguments are not an object': calls.some(({ input }) => !isObject(input)),
    'calls and results do not pair up': !callsPairUp(messages),
    'reasoning was changed, left out or made up': messages.some(
      (message) =>
        !isDeepStrictEqual(message.signed, signedByCall.get(message.calls?.[0]?.id ?? '')),
    ),
  };
  return Object.keys(rules).filter((rule) => rules[rule]);
}

export function isRefusedSchema(schema: Record<string, unknown>): boolean {
  const isComposed = ['oneOf', 'anyOf', 'allOf'].some((key) => key in schema);
  return schema.type !== 'object' || isComposed;
}

function isEmpty({ role, text, calls = [] }: WireMessage): boolean {
  return role !== 'tool' && calls.length === 0 && text.trim() === '';
}

function isObject(value: unknown): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function hasRepeats(values: string[]): boolean {
  return new Set(values).size < values.length;
}

function callsPairUp(messages: WireMessage[]): boolean {
  let open = new Set<string>();
  for (const { answers, calls = [] } of messages) {
    if (answers !== undefined) {
      if (!open.delete(answers)) return false;
    } else if (open.size > 0) return false;
    else open = new Set(calls.map(({ id }) => id));
  }
  return open.size === 0;
}
