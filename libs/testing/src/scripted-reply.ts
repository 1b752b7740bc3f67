import type { ScriptedRequest, ToolReference } from './scripted-request.js';

export interface ScriptedCall {
  tool: ToolReference;
  input: unknown;
}

export interface ScriptedAnswer {
  /** An array is streamed chunk by chunk. */
  text?: string | string[];
  calls?: ScriptedCall[];
  /** What the provider reports: by default 100 tokens in and 20 out, and with `null` nothing. */
  usage?: { inputTokens: number; outputTokens: number } | null;
}

/** The provider fails with this HTTP status. Each retry takes the next reply. */
export interface ScriptedFailure {
  status: number;
}

/** A string is said. */
export type ScriptedPiece = string | ScriptedAnswer | ScriptedFailure;

/** A function can look at the request, hold its reply back, or send it piece by piece. */
export type ScriptedReply =
  | ScriptedPiece
  | ((
      request: ScriptedRequest,
    ) => ScriptedPiece | Promise<ScriptedPiece> | AsyncIterable<ScriptedPiece>);

export async function* piecesOf(
  reply: ScriptedReply,
  request: ScriptedRequest,
): AsyncGenerator<ScriptedPiece> {
  const result = typeof reply === 'function' ? await reply(request) : reply;
  if (typeof result === 'object' && Symbol.asyncIterator in result) yield* result;
  else yield result;
}
