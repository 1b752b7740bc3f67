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
  end?: 'stop' | 'length' | 'filter' | 'cut-short' | 'drop' | 'hang' | 'overloaded';
  usage?: WireUsage | null;
}

export interface WireUsage {
  input: number;
  output: number;
  cached: number;
}

export type WireReply =
  | WireAnswer
  | { status: number; headers?: Record<string, string>; message?: string; code?: string }
  /** Sent as they are; a string is not even made JSON. */
  | { events: (object | string)[] }
  | { json: object }
  /** Closes the connection without a response. */
  | 'reset';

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
  tools: { name: string; schema: Record<string, unknown> }[];
  mayCallTools: boolean;
}

export interface WireMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
  calls?: { id: string; name: string; input: unknown }[];
  /** For a result, the id of its call. */
  answers?: string;
  /** Everything opaque that came with the message. */
  signed?: unknown;
}

export interface Wire<Body = never> {
  name: string;
  path: string;
  callIds: RegExp;
  model(url: string, fields?: object): BaseChatModel;
  view(body: Body): WireView;
  /** What this provider refuses, besides what they all do. */
  violations(body: Body): string[];
  /** What `view` has to show as `signed` when a reply with this reasoning comes back. */
  signed(reasoning: string): unknown;
  events(answer: Answer): (object | string)[];
  error(status: number, message: string, code?: string): object;
  schemaError(name: string, position: number): object;
}

export function signatureOf(reasoning: string): string {
  return Buffer.from(reasoning, 'utf16le').toString('base64');
}

export function textOf(content: string | { text?: string }[] | null | undefined): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
}

export function parseArguments(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
