import { z } from 'zod';
import type { ChatModel } from '../chat-profile.js';
import { cronProblem } from '../cron.js';
import { isRecord } from '../json.js';

export const DASH_CASE_ID = /^[a-z][a-z0-9-]{0,63}$/;

export const dashCaseIdSchema = z
  .string('must be dash-case, in at most 64 characters')
  .regex(DASH_CASE_ID);

/** For what the library has built-in ones of. */
export const unreservedIdSchema = dashCaseIdSchema.refine(
  (id) => !id.startsWith('nh-'),
  'ids that start with "nh-" are reserved',
);

export const cronSchema = z.string().superRefine((cron, context) => {
  const problem = cronProblem(cron);
  if (problem !== undefined) context.addIssue(problem);
});

export function functionSchema<Signature>(): z.ZodCustom<Signature, Signature> {
  return z.custom<Signature>((value) => typeof value === 'function', 'must be a function');
}

const modelSchema = z.custom<ChatModel>(
  (model) => (typeof model === 'string' ? model !== '' : isRecord(model) && 'invoke' in model),
  'must be "provider:name" or a LangChain chat model',
);

const price = z.number().min(0);

export const chatProfileSchema = z.strictObject({
  model: modelSchema,
  fallback: modelSchema.optional(),
  price: z
    .strictObject({
      input: price,
      output: price,
      cachedInput: price.optional(),
      cacheWrite: price.optional(),
    })
    .optional(),
  contextWindow: z.int().min(1024).optional(),
  images: z.boolean().optional(),
});

function acceptedBy(check: (value: string) => unknown, kind: string): z.ZodString {
  const isAccepted = (value: string): boolean => {
    try {
      check(value);
      return true;
    } catch {
      return false;
    }
  };
  return z.string().refine(isAccepted, {
    error: ({ input }) => `"${String(input)}" is not a known ${kind}`,
  });
}

export const timeZoneSchema = acceptedBy(
  (timeZone) => new Intl.DateTimeFormat('en', { timeZone }),
  'time zone',
);

export const localesSchema = z
  .array(acceptedBy((locale) => new Intl.Locale(locale), 'locale'))
  .min(1)
  .max(8);

export const originSchema = z
  .string()
  .refine(
    (text) => URL.canParse(text) && new URL(text).origin === text,
    'must be an origin without a path, such as https://app.example.com',
  );
