import type { StoredImage } from '../../models/index.js';
import { abbreviate, cleanText, cut, toCleanJson, type ToolError } from '../../platform/index.js';
import type { ToolCallStatus, ToolResultCode } from '../../wire.js';
import { jsonWithin } from '../results/cut-result.js';

export const MAX_PAYLOAD_BYTES = 64 * 1024;
/** Room for the field errors of an application's own validation. */
const MAX_MESSAGE_CHARS = 16_000;
const MAX_CODE_CHARS = 100;

/** An image that a handler has returned, and that has yet to be stored. */
export type NewImage = StoredImage & { name: string; bytes: Uint8Array };

export interface ToolOutcome {
  status: Exclude<ToolCallStatus, 'running' | 'awaiting-approval'>;
  resultCode: string | null;
  /** JSON when it succeeded, and otherwise a sentence for the model. */
  result: string;
  /** The JSON for the person's screen. */
  display?: string | null;
  /** What the model is shown beside the result. */
  images?: readonly StoredImage[] | null;
  /** Those that the handler has just made, with their bytes. They are no part of the call's record. */
  newImages?: readonly NewImage[];
  /** Of a plan, by the id of a step. A step that is not in here ends as the plan does. */
  steps?: Record<string, ToolOutcome>;
}

export function outcome(
  status: ToolOutcome['status'],
  resultCode: ToolResultCode,
  result: string,
): ToolOutcome {
  return { status, resultCode, result: abbreviate(cleanText(result), MAX_MESSAGE_CHARS) };
}

/** One answer for unknown, not offered and forbidden, so that it gives away nothing. */
export const NOT_AUTHORIZED = outcome(
  'failed',
  'ai-tool-not-authorized',
  'This tool, or the object that it names, does not exist or is not available to this person.',
);

export const FAILED = outcome('failed', 'ai-tool-failed', 'The tool ran into an error.');

export const TIMED_OUT = outcome('failed', 'ai-tool-timeout', 'The tool did not answer in time.');

export const UNKNOWN = outcome(
  'unknown',
  'ai-tool-outcome-unknown',
  'It is not known whether this change was made. Do not try it again: a person has to check.',
);

export const NOT_REPEATED = outcome(
  'not-executed',
  'ai-tool-outcome-unknown',
  'Not run: this same call may already have taken effect. A person has to check.',
);

export const STALE = outcome(
  'not-executed',
  'assistant-approval-stale',
  'The tool or its subject has changed since this call was proposed, so it was not run.',
);

export const ACTOR_UNAVAILABLE = outcome(
  'failed',
  'assistant-actor-unavailable',
  'The rights that this call was proposed with could not be established, so it was not run.',
);

export const NO_CREDENTIAL = outcome(
  'failed',
  'assistant-actor-unavailable',
  "This call would have to be made outside the person's own request, and the application has no credential for that, so it was not run.",
);

export const BUDGET_EXHAUSTED = outcome(
  'not-executed',
  'assistant-budget-exhausted',
  "Not run: today's tool calls are used up. Answer with what you have.",
);

export const LIMIT_REACHED = outcome(
  'not-executed',
  'assistant-tool-call-limit-reached',
  'Not run: the tool calls for this answer are used up. Answer with what you have.',
);

export const INTERRUPTED = outcome(
  'not-executed',
  'assistant-turn-interrupted',
  'The turn ended before this call was carried out.',
);

export const EXPIRED = outcome(
  'not-executed',
  'assistant-approval-expired',
  'No one approved this in time.',
);

export const ALREADY_OPEN = outcome(
  'not-executed',
  'assistant-proposal-already-open',
  'This has already been proposed, and is still open. Do not propose it again.',
);

export const VETOED = outcome(
  'not-executed',
  'assistant-proposal-vetoed',
  'The application did not let this approved call run.',
);

export function rejected(reason: string | undefined): ToolOutcome {
  const why = reason ? ` Their reason: ${reason}` : '';
  const message = `The person rejected this call, so it was not run. Do not repeat it.${why}`;
  return outcome('rejected', 'assistant-approval-rejected', message);
}

export function refusedByHost(refusal: ToolError): ToolOutcome {
  if (refusal.code === UNKNOWN.resultCode) return UNKNOWN;
  if (refusal.code === STALE.resultCode) return STALE;
  const resultCode = cut(cleanText(refusal.code), MAX_CODE_CHARS);
  return { ...outcome('failed', 'ai-tool-failed', refusal.message), resultCode };
}

/** For plain data. A value of the host's goes through `toResultJson` first. */
export function succeeded(data: unknown): ToolOutcome {
  const result = jsonWithin(toCleanJson(data), MAX_PAYLOAD_BYTES);
  return { status: 'succeeded', resultCode: null, result };
}
