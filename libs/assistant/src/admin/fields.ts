import { z } from 'zod';
import { normalise } from '../agents/agent-definition.schema.js';
import { AssistantError } from '../core/assistant-error.js';
import { isRecord } from '../core/json.js';
import { isLongerThan } from '../core/text.js';
import type { FieldError } from '../core/wire.js';

export interface Fault {
  field: string;
  reason: FieldError;
  /** Continues a sentence that begins with the field's name. */
  clause: string;
}

export const versionField = z.int32('must be a version').min(0, 'must be a version');

/** What a zod refinement takes, in order to fail with this reason. */
export function because(reason: FieldError, clause: string): z.core.$ZodCustomParams {
  return { error: clause, params: { reason } };
}

export function textField(maxChars: number): z.ZodType<string> {
  return z
    .string('must be text')
    .overwrite(normalise)
    .refine(
      (text) => !isLongerThan(text, maxChars),
      because('too-long', `must have at most ${maxChars} characters`),
    );
}

/** For input that comes from a request and from the host's code alike. */
export function parseFields<Fields>(schema: z.ZodType<Fields>, input: unknown): Fields {
  const given = isRecord(input) ? input : {};
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  throw refusalOf(parsed.error.issues.map((issue) => toFault(issue, given)));
}

/** Names each field once, with its first fault. */
export function refusalOf(faults: readonly Fault[]): AssistantError {
  const firsts = new Map<string, Fault>();
  for (const fault of faults) if (!firsts.has(fault.field)) firsts.set(fault.field, fault);
  const named = [...firsts.values()];
  const clauses = named.map(({ field, clause }) => `${field} ${clause}`);
  return new AssistantError('assistant-validation', {
    message: `The request is not valid: ${clauses.join('; ')}.`,
    errors: Object.fromEntries(named.map(({ field, reason }) => [field, [reason]])),
  });
}

function toFault(issue: z.core.$ZodIssue, given: Record<string, unknown>): Fault {
  const field = String(issue.path[0]);
  const isMissing = given[field] === undefined || given[field] === null;
  if (isMissing) return { field, reason: 'required', clause: 'is required' };
  const reason = issue.code === 'custom' ? (issue.params?.reason as FieldError) : 'invalid';
  return { field, reason, clause: issue.message };
}
