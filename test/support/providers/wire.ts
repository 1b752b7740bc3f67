import type { BaseChatModel } from '@langchain/core/language_models/chat_models';

export interface WireCall {
  name: string;
  /** The argument text, in the pieces in which it is sent. */
  args: string | string[];
  id?: string;
}

/** A reply in terms that every wire can speak. */
export interface WireAnswer {
  /** Sent signed. It has to come back unchanged with the calls of the same reply. */
  reasoning?: string;
  text?: string | string[];
  calls?: WireCall[];
  end?: 'stop' | 'length' | 'filter' | 'malformed' | 'cut-short' | 'drop' | 'hang' | 'overloaded';
  usage?: WireUsage | null;
  /** The ending is held back until this settles. */
  endsAfter?: Promise<unknown>;
}

/** What is billed. `cached` and `written` are parts of `input`, and `reasoning` is one of `output`. */
export interface WireUsage {
  input: number;
  output: number;
  cached: number;
  written?: number;
  reasoning?: number;
}

export type FailureKind =
  | 'wrong-key'
  | 'unknown-model'
  | 'wrong-parameter'
  | 'no-credit'
  | 'too-long'
  | 'blocked-prompt'
  | 'no-images'
  | 'bad-image'
  | 'rate-limit'
  | 'outage';

export interface WireResponse {
  status: number;
  body: object | string;
  headers?: Record<string, string>;
}

export type WireReply =
  | WireAnswer
  | { status: number; headers?: Record<string, string>; message?: string; code?: string }
  /** In the provider's own words. */
  | { failure: FailureKind }
  | WireResponse
  /** Sent as they are; a string is not even made JSON. */
  | { events: (object | string)[]; staysOpen?: boolean }
  | { json: object }
  /** Closes the connection without a response. */
  | 'reset'
  /** Keeps the connection, and never responds. */
  | 'silence';

/** An answer with its defaults filled in. */
export interface Answer extends Required<Pick<WireAnswer, 'end' | 'usage'>> {
  reasoning: string | undefined;
  text: string[];
  calls: { id: string; name: string; args: string[] }[];
}

/** A request in terms that are the same on every wire. */
export interface WireView {
  system: string;
  messages: WireMessage[];
  tools: { name: string; description?: string; schema: Record<string, unknown> }[];
  mayCallTools: boolean;
  /** Only for Claude, whose signatures hold for the system prompt, the tools and the messages before them. */
  thinking?: 'budget' | 'adaptive' | 'off';
}

export interface WireMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
  calls?: { id: string; name: string; input: unknown }[];
  /** As data addresses. */
  images?: string[];
  /** For a result, the id of its call. */
  answers?: string;
  /** Everything opaque that came with the message. */
  signed?: unknown;
}

export interface Wire<Body = never> {
  name: string;
  path: string;
  refusedPath?: RegExp;
  isHttp2?: boolean;
  /** Missing where calls have no ids, and results are matched by their order. */
  callIds?: RegExp;
  newCallId?(count: number): string;
  /** The parts of the usage that the provider counts apart. */
  counts: ('cached' | 'written')[];
  /** What the cases of the conformance suite cannot ask of this provider. */
  lacks?: ('visible-reasoning' | 'partial-calls' | 'filter')[];
  failures: Partial<Record<FailureKind, WireResponse | { events: object[] }>>;
  /** The default is server-sent events. */
  stream?: { contentType: string; encode(event: any): string | Buffer };
  model(url: string, fields?: object): BaseChatModel;
  view(body: Body, url?: string): WireView;
  /** What this provider refuses, besides what they all do. */
  violations(body: Body): string[];
  /** What `view` has to show as `signed` when a reply with this reasoning comes back. */
  signed(reasoning: string): unknown;
  events(answer: Answer, body: Body): (object | string)[];
  /** Why a tool's schema is refused, if it is. */
  schemaProblem?(schema: Record<string, unknown>): string | undefined;
  error(status: number, message: string, code?: string): object;
  schemaError(name: string, position: number, problem?: string): object;
  errorHeaders?(status: number): Record<string, string>;
}

export const SERVER_SENT_EVENTS = {
  contentType: 'text/event-stream',
  encode(event: object | string): string {
    if (typeof event === 'string') return `data: ${event}\n\n`;
    const name = 'type' in event ? `event: ${String(event.type)}\n` : '';
    return `${name}data: ${JSON.stringify(event)}\n\n`;
  },
};

/** Claude 5 thinks adaptively unless it is told otherwise, and the models before it only when asked. */
export function claudeThinking(model: string, type: string | undefined): WireView['thinking'] {
  if (type === 'enabled') return 'budget';
  return type === 'adaptive' || (!type && /claude-[a-z]+-5/.test(model)) ? 'adaptive' : 'off';
}

export function signatureOf(reasoning: string): string {
  return Buffer.from(reasoning, 'utf16le').toString('base64');
}

export function textOf(content: string | { text?: string }[] | null | undefined): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
}

/** The names of the rules that are broken. */
export function broken(rules: Record<string, unknown>): string[] {
  return Object.keys(rules).filter((rule) => rules[rule]);
}

/** A schema and all those inside it. */
export function schemasIn(schema: any): Record<string, any>[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const { properties = {}, $defs = {}, items, prefixItems, anyOf, oneOf, allOf } = schema;
  const inner = [Object.values(properties), Object.values($defs), items, prefixItems];
  return [schema, ...[...inner, anyOf, oneOf, allOf].flat().flatMap(schemasIn)];
}

export const isSystemRole = (role: string) => role === 'system' || role === 'developer';

export function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** For a wire without ids: a result answers the call at its own place in the step. */
export function withPlacesAsIds(messages: WireMessage[]): WireMessage[] {
  let step = 0;
  return messages.map((message, position) => {
    if (message.role === 'tool') return { ...message, answers: `${step}.${position - step - 1}` };
    step = position;
    return {
      ...message,
      calls: message.calls?.map((call, place) => ({ ...call, id: `${step}.${place}` })),
    };
  });
}
