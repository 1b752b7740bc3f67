import type { Json, JsonObject } from '../core/json.js';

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
}

export type TranscriptEntry =
  { role: 'user' | 'assistant'; text: string } | ModelStep | ToolResultEntry;

export interface ModelRequest {
  profile: string;
  /** The start of the system prompt. It is the same from turn to turn, and so can be cached. */
  instructions: string;
  /** The rest of the system prompt. */
  context: string;
  transcript: readonly TranscriptEntry[];
  tools: readonly ToolOffer[];
  /** When false, the reply holds no calls. */
  mayCallTools: boolean;
  signal: AbortSignal;
  /** Gets the answer as it arrives, in pieces that are clean, whole and never empty. */
  onText: (text: string) => void;
}

export interface ModelUsage {
  inputTokens: number;
  outputTokens: number;
  cost: number;
}

/** What to set aside before a call. */
export interface UsageEstimate {
  /** The prompt alone. */
  least: ModelUsage;
  /** The prompt and an ordinary answer. */
  expected: ModelUsage;
}

/** Every outcome has its usage: by estimate where the provider reported none. */
export type ModelReply = { usage: ModelUsage } & (
  | { outcome: 'answered' }
  | { outcome: 'calls-tools'; step: ModelStep }
  | { outcome: 'aborted' }
  /** `isPermanent`: the provider has turned the request down, and would do so again. */
  | { outcome: 'unavailable'; isPermanent?: boolean }
  | { outcome: 'refused' }
);
