import type { CallScopeContext, Json, JsonObject } from '../platform/index.js';
import type { TurnErrorCode } from '../wire.js';

/** A tool as a provider sees it. The catalog makes each once, so identity is a valid cache key. */
export interface ToolOffer {
  toolId: string;
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: JsonObject;
}

export interface RequestedCall {
  /** The provider's id for the call; never empty, and unique within the turn. */
  callId: string;
  name: string;
  /** Exactly as the model wrote it: it may be empty, cut off or not JSON at all. */
  argumentsText: string;
}

/** A reply that asks for tools. It is stored during a pause, so its shape is a stored format. */
export interface ModelStep {
  role: 'step';
  text: string;
  calls: RequestedCall[];
  /** What else the provider needs back unchanged: reasoning blocks, signatures. */
  native: Json;
}

export interface ToolResultEntry {
  role: 'tool';
  callId: string;
  text: string;
  isError: boolean;
  images?: readonly StoredImage[];
}

/** A picture among the files of the conversation. Its bytes are loaded once for a turn. A stored format. */
export interface StoredImage {
  fileId: string;
  mediaType: string;
  /** In bytes. */
  size: number;
  width: number;
  height: number;
}

/** A piece of what a person, or a trigger, says to the model. */
export interface ContentPart {
  type: 'text';
  text: string;
}

export type TranscriptEntry =
  | { role: 'user'; parts: readonly ContentPart[]; images?: readonly StoredImage[] }
  | { role: 'assistant'; text: string }
  | ModelStep
  | ToolResultEntry;

export function textParts(text: string): ContentPart[] {
  return [{ type: 'text', text }];
}

export function textOfParts(parts: readonly ContentPart[]): string {
  return parts.map(({ text }) => text).join('');
}

export function userEntry(text: string): TranscriptEntry {
  return { role: 'user', parts: textParts(text) };
}

export function textOf(entry: TranscriptEntry): string {
  return entry.role === 'user' ? textOfParts(entry.parts) : entry.text;
}

export interface ModelRequest {
  profile: string;
  /** The start of the system prompt. It is the same from turn to turn, and so can be cached. */
  instructions: string;
  /** The rest of the system prompt: what is about this conversation, and seldom changes. */
  context: string;
  /** It starts with a user entry. Entries of one role may follow each other. */
  transcript: readonly TranscriptEntry[];
  /** The content of the transcript's images, by the id of the file. One that is not in here is gone. */
  imageBytes?: ReadonlyMap<string, Buffer>;
  /** How many of its first entries the next turn will repeat, so that they are worth caching. */
  repeatedEntries: number;
  tools: readonly ToolOffer[];
  /** When false, the reply holds no calls. */
  mayCallTools: boolean;
  /** Where the answer has to end, reasoning included. */
  maxAnswerTokens?: number;
  signal: AbortSignal;
  /** How long the caller waits in all, where that is not `turnTimeoutMs`. A fallback needs its share. */
  timeoutMs?: number | undefined;
  /** Gets the answer as it arrives, in pieces that are clean, whole and never empty. */
  onText: (text: string) => void;
  /** Called when the model begins to reason, which is never shown. */
  onThinking?: () => void;
  /** Whose call it is, for the host's error reporter. */
  scope: CallScopeContext;
}

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cost: number;
}

/** In tokens. */
export interface AnswerRange {
  least: number;
  most: number;
}

/** The least and the most that a call may use. */
export interface UsageEstimate {
  prompt: ModelUsage;
  answer: AnswerRange;
  costPerAnswerToken: number;
}

/**
 * Every outcome has its usage: by estimate where the provider reported none. `isFree` says that no
 * provider took the request on, and the usage is then zero.
 */
export type ModelReply = { usage: ModelUsage; isFree: boolean } &
  /** It has text that is more than white space, or made only calls where it may make none. */
  (
    | { outcome: 'answered' }
    /** A limit on tokens ended the answer, which may have no text. */
    | { outcome: 'cut-off' }
    | { outcome: 'calls-tools'; step: ModelStep }
    | { outcome: 'aborted' }
    | { outcome: 'failed'; code: ModelFailureCode }
  );

/** After `assistant-context-too-long` nothing has been shown, so the caller may ask again with less. */
export type ModelFailureCode = Extract<
  TurnErrorCode,
  `assistant-model-${string}` | 'assistant-context-too-long' | 'assistant-images-not-supported'
>;
