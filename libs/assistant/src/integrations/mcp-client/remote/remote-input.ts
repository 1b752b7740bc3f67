import { z } from 'zod';
import type { JsonObject } from '../../../platform/index.js';
import { compileCheck, type SchemaCheck } from '../../../tools/index.js';

/**
 * Validates against a server's JSON Schema, which is compiled on first use. What cannot be compiled
 * or checked is left for the server to check.
 */
export function remoteInput(schema: JsonObject): z.ZodType<Record<string, unknown>> {
  let compiled: Promise<SchemaCheck> | undefined;
  return z.record(z.string(), z.unknown()).superRefine(async (input, context) => {
    compiled ??= compileCheck(schema);
    const fault = await compiled.then((check) => check(input)).catch(() => undefined);
    if (fault !== undefined) context.addIssue({ code: 'custom', message: fault });
  });
}
