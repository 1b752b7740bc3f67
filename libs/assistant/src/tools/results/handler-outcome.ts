import type { ClassSerializerContextOptions } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { z } from 'zod';
import {
  isDeliberateRefusal,
  isRecord,
  type Json,
  TimeoutError,
  toCleanJson,
  ToolError,
} from '../../platform/index.js';
import type { ToolResultCode } from '../../wire.js';
import {
  FAILED,
  outcome,
  refusedByHost,
  TIMED_OUT,
  type ToolOutcome,
} from '../calls/tool-outcome.js';
import { type Serialization, toResultJson } from './result-json.js';
import { ToolImage } from './tool-image.js';
import { isObject } from './value-shapes.js';

const CODES: Partial<Record<number, ToolResultCode>> = {
  400: 'ai-tool-invalid-arguments',
  401: 'ai-tool-not-authorized',
  403: 'ai-tool-not-authorized',
  422: 'ai-tool-invalid-arguments',
};

/** What a handler threw. The model reads what a client of the host's routes would, so that it can mend the right field. */
export async function outcomeOfError(error: unknown): Promise<ToolOutcome> {
  if (!isDeliberateRefusal(error)) return error instanceof TimeoutError ? TIMED_OUT : FAILED;
  if (error instanceof ToolError) return refusedByHost(error);
  const response = await toResultJson(error.getResponse()).catch(() => null);
  const text = response === null ? error.message : wordsOf(toCleanJson(response));
  return outcome('failed', codeOfStatus(error.getStatus()), text);
}

export function codeOfStatus(status: number): ToolResultCode {
  return CODES[status] ?? 'ai-tool-failed';
}

/** Just the sentences where Nest's usual body holds nothing else, and otherwise the JSON. */
export function wordsOf(response: Json): string {
  if (typeof response === 'string') return response;
  if (isRecord(response)) {
    const { statusCode, error = '', message, ...more } = response;
    const sentences = [message].flat();
    const isUsual = Object.keys(more).length === 0 && (statusCode !== undefined || error === '');
    if (isUsual && [error, ...sentences].every((part) => typeof part === 'string'))
      return (sentences as string[]).join('; ');
  }
  return JSON.stringify(response);
}

/** Gives the result before and after `output`. Rejects when the result does not fit `output`, or the host's code fails on the way. */
export async function serializeResult(
  result: unknown,
  output: z.ZodType | undefined,
  { type, ...options }: ClassSerializerContextOptions,
  how: Pick<Serialization, 'waitMs' | 'markOf'>,
): Promise<{ whole: Json; json: Json }> {
  const asType = (item: unknown): unknown =>
    type && isObject(item) && !(item instanceof type || item instanceof ToolImage)
      ? plainToInstance(type, item, { ...options, enableCircularCheck: true })
      : item;
  const origin = type && Array.isArray(result) ? result.map(asType) : asType(result);
  const serialize = (value: unknown): Promise<Json> =>
    toResultJson(value, { ...how, options, origin });
  const whole = await serialize(origin);
  if (output === undefined) return { whole, json: whole };

  // A schema that is given what a route would send can reveal nothing more, whatever it transforms.
  for (const candidate of [whole, withDates(whole)]) {
    const parsed = await z.safeParseAsync(output, candidate).catch(() => undefined);
    if (parsed?.success) return { whole, json: await toResultJson(parsed.data, how) };
  }
  // It asks for something that only the objects have, such as a getter. Their rules then hold for its copy.
  return { whole, json: await serialize(await z.parseAsync(output, origin)) };
}

function withDates(json: Json): unknown {
  return JSON.parse(JSON.stringify(json), (_key, value: unknown) =>
    typeof value === 'string' && new Date(value).toJSON() === value ? new Date(value) : value,
  );
}
