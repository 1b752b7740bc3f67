import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isNestedDeeperThan, isRecord } from '../../core/json.js';
import { toCleanJson } from '../../core/text.js';
import type { FieldError } from '../../core/wire.js';
import { MAX_PAYLOAD_BYTES } from './tool-outcome.js';

const MAX_DEPTH = 64;
const MAX_FAULTS = 20;

export interface ArgumentFault {
  /** Empty when it concerns the arguments as a whole. */
  path: string;
  reason: FieldError;
  message: string;
}

export type ParsedArguments =
  | {
      isValid: true;
      /** What is stored, shown and hashed. */
      json: string;
      /** What the schema makes of `json`, for the host's code. */
      input: unknown;
    }
  | { isValid: false; faults: ArgumentFault[] };

function wholeFault(reason: FieldError, message: string): ParsedArguments {
  return { isValid: false, faults: [{ path: '', reason, message }] };
}

const TOO_LARGE = wholeFault('too-long', 'they are over 64 KB');

export function describeFaults(faults: ArgumentFault[]): string {
  const clauses = faults.map(({ path, message }) => (path ? `${path}: ${message}` : message));
  return `The arguments are not valid: ${clauses.join('; ')}.`;
}

/** Strictly: text that was cut off must not be repaired into something that was never said. */
export async function parseArgumentsText(
  schema: z.ZodType,
  text: string,
): Promise<ParsedArguments> {
  if (Buffer.byteLength(text) > MAX_PAYLOAD_BYTES) return TOO_LARGE;
  let value: unknown;
  try {
    value = JSON.parse(text.replaceAll('\0', '').trim() || '{}');
  } catch {
    return wholeFault('invalid', 'they are not complete JSON, and may have been cut off');
  }
  return parseArguments(schema, value);
}

export async function parseArguments(schema: z.ZodType, value: unknown): Promise<ParsedArguments> {
  if (!isRecord(value)) return wholeFault('invalid', 'they must be a JSON object');
  if (isNestedDeeperThan(value, MAX_DEPTH)) {
    return wholeFault('too-long', `they are nested more than ${MAX_DEPTH} levels deep`);
  }
  const given = toCleanJson(value);
  const parsed = await z.safeParseAsync(schema, given, { reportInput: true });
  if (!parsed.success) {
    return { isValid: false, faults: parsed.error.issues.slice(0, MAX_FAULTS).map(toFault) };
  }

  // The stored form is parsed again before it runs. So it is the schema's output, with defaults
  // filled in and unknown keys gone, unless a second pass would transform that once more.
  const output = toCleanJson(parsed.data);
  const again = isDeepStrictEqual(output, given) ? parsed : await z.safeParseAsync(schema, output);
  const isSettled = again.success && isRecord(output) && isDeepStrictEqual(again.data, parsed.data);
  const json = JSON.stringify(isSettled ? output : given);
  if (Buffer.byteLength(json) > MAX_PAYLOAD_BYTES) return TOO_LARGE;
  return { isValid: true, json, input: parsed.data };
}

function toFault(issue: z.core.$ZodIssue): ArgumentFault {
  const fault = { path: issue.path.map(String).join('.'), message: issue.message };
  if (issue.code === 'too_big' && issue.origin !== 'number')
    return { ...fault, reason: 'too-long' };
  const isMissing = issue.code !== 'custom' && issue.input === undefined;
  return { ...fault, reason: isMissing ? 'required' : 'invalid' };
}
