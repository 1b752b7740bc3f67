import type { Type } from '@nestjs/common';
import { z } from 'zod';
import { cronProblem } from '../core/cron.js';
import { isRecord } from '../core/json.js';
import { functionSchema, timeZoneSchema } from '../core/options/option-schemas.js';

type FromFacts = (facts: unknown) => unknown;

/** By its shape, since the host may have its own copy of zod. */
const zodSchema = z.custom<z.ZodType>(
  (schema) => isRecord(schema) && typeof schema.safeParseAsync === 'function',
  'must be a zod schema',
);

const common = {
  id: z.string().regex(/^[a-z][a-z0-9-]{0,63}$/, 'must be dash-case, in at most 64 characters'),
  whenBusy: z.enum(['coalesce', 'queue', 'supersede', 'ignore']).default('coalesce'),
};

const messageSchema = z.custom<string | FromFacts>(
  (message) => typeof message === 'string' || typeof message === 'function',
  'must be a string, or a function that gives one',
);

const eventSchema = z
  .custom<{ definition: unknown }>(
    (event) => typeof event === 'function' && 'definition' in event,
    'must come from defineEvent()',
  )
  .transform(({ definition }) => definition)
  .pipe(
    z.strictObject({
      id: z.string().regex(/^[\w.:-]{1,100}$/, 'must be a name, such as invoice-mismatched'),
      payload: zodSchema,
      subject: functionSchema<FromFacts>(),
    }),
  );

const secretsSchema = z.preprocess(
  (secret) => [secret].flat().filter((one) => one !== undefined && one !== ''),
  z.array(z.string()).min(1, 'is missing: give the secret that the sender signs with'),
);

const cronSchema = z.string().superRefine((cron, context) => {
  const problem = cronProblem(cron);
  if (problem !== undefined) context.addIssue(problem);
});

export const triggerSchema = z.discriminatedUnion(
  'kind',
  [
    z.strictObject({
      ...common,
      kind: z.literal('event'),
      event: eventSchema,
      message: messageSchema,
    }),
    z.strictObject({
      ...common,
      kind: z.literal('webhook'),
      secret: secretsSchema,
      body: zodSchema,
      subject: functionSchema<FromFacts>(),
      tenantId: functionSchema<FromFacts>().optional(),
      message: messageSchema,
    }),
    z.strictObject({
      ...common,
      kind: z.literal('schedule'),
      cron: cronSchema,
      timeZone: timeZoneSchema.optional(),
      subjects: z
        .custom<Type | string>(
          (subjects) => typeof subjects === 'string' || typeof subjects === 'function',
          'must be the class of a provider, or a name in subjectSets',
        )
        .optional(),
      message: z.string().trim().min(1, 'is empty'),
    }),
  ],
  'must come from onEvent(), onSchedule() or onWebhook()',
);

export type CheckedTrigger = z.output<typeof triggerSchema> & { agentId: string };
export type EventTrigger = Extract<CheckedTrigger, { kind: 'event' }>;
export type WebhookTrigger = Extract<CheckedTrigger, { kind: 'webhook' }>;
export type ScheduleTrigger = Extract<CheckedTrigger, { kind: 'schedule' }> & { timeZone: string };
