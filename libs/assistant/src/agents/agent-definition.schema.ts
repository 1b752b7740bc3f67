import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { idOf, policyReferenceSchema, SYSTEM_TYPE } from '../governance/index.js';
import {
  cleanText,
  dashCaseIdSchema,
  isRecord,
  localizedSchema,
  normalise,
  withoutUndefined,
} from '../platform/index.js';
import type { RunSettings } from '../wire.js';
import type { TextFile } from './agent-definition.js';
import type { CodeAgent } from './agent.js';
import { ceilingSchema, consultationSchema } from './run/consultation-definition.js';
import { DEFAULT_RUN, EVERY_OBJECT } from './run/run-settings.js';

export const MAX_INSTRUCTION_CHARS = 32_768;
export const MAX_SELECTORS = 128;
export const SELECTOR = /^[^*\s]{1,200}(\.\*)?$/;

function readText(source: string | TextFile, context: z.RefinementCtx): string {
  if (typeof source === 'string') return source;
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(source.textFile));
    // Some editors remove the blanks at the end of a line when they save, and some keep them.
    return text.replace(/[ \t]+$/gm, '');
  } catch (error) {
    context.addIssue(
      `cannot read ${source.textFile.toString()} as UTF-8: ${(error as Error).message}`,
    );
    return z.NEVER;
  }
}

/** A string or a `textFile()`. */
export const textSchema = z
  .custom<string | TextFile>(
    (value) => typeof value === 'string' || (isRecord(value) && 'textFile' in value),
    'must be a string or textFile(path)',
  )
  .transform((source, context) => readText(source, context))
  .transform(normalise);

const selectorSchema = z.preprocess(
  (tool) => (isRecord(tool) ? tool.id : tool),
  z.string().regex(SELECTOR, 'must be a tool, its id, or a prefix that ends in ".*"'),
);

export const pageActionNameSchema = z
  .string('must be the name of an action')
  .regex(/^[\w-]{1,64}$/, 'must have 1 to 64 letters, digits, "-" or "_"');

const idSchema = z.preprocess(
  (named) => (isRecord(named) ? named.id : named),
  z.string('must be a definition, or its id'),
);

export const accountabilitySchema = z.discriminatedUnion(
  'kind',
  [
    z.strictObject({ kind: z.literal(['agent', 'responsible-person']) }),
    z.strictObject({ kind: z.literal('service-account'), actorId: z.string().min(1, 'is empty') }),
  ],
  'must have the kind agent, responsible-person or service-account',
);

const NOT_A_LIMIT = 'must be a whole number, 0 or more, or null';
const limitSchema = z.int(NOT_A_LIMIT).min(0, NOT_A_LIMIT).nullish();

export const dailyBudgetSchema = z
  .strictObject(
    { runs: limitSchema, toolCalls: limitSchema, tokens: limitSchema },
    'must be an object',
  )
  .transform((budget) => withoutUndefined(budget));

const runFields = {
  worksOn: z
    .array(z.string())
    .min(1, 'is empty')
    .overwrite((types) => [...new Set(types)])
    .default(DEFAULT_RUN.worksOn),
  perDivision: z.boolean().default(DEFAULT_RUN.perDivision),
  runPolicy: z.string().optional(),
  viewPolicy: z.string().optional(),
  accountability: accountabilitySchema.default(DEFAULT_RUN.accountability),
  delegateFromInitiator: z.boolean().default(DEFAULT_RUN.delegateFromInitiator),
  grants: z
    .array(z.strictObject({ tool: idSchema, triggerOnly: z.boolean().default(false) }))
    .default([]),
  approvalPolicy: policyReferenceSchema.optional(),
  approvalPolicyByTool: z.record(z.string(), policyReferenceSchema).default({}),
  handOffTo: z.array(idSchema).default([]),
  dailyBudget: dailyBudgetSchema.default({}),
  triggers: z.array(z.unknown()).default([]),
  consultations: z.array(consultationSchema).default([]),
  consultableAsData: ceilingSchema.optional(),
};

/** The fields that refer to other things, so that those are checked even if another is wrong. */
const runReferencesSchema = z.object({
  worksOn: runFields.worksOn.catch([EVERY_OBJECT, SYSTEM_TYPE]),
  perDivision: runFields.perDivision.catch(false),
  runPolicy: runFields.runPolicy.catch(undefined),
  viewPolicy: runFields.viewPolicy.catch(undefined),
  accountability: runFields.accountability.catch(DEFAULT_RUN.accountability),
  delegateFromInitiator: runFields.delegateFromInitiator.catch(false),
  grants: runFields.grants.catch([]),
  approvalPolicy: runFields.approvalPolicy.catch(undefined),
  approvalPolicyByTool: runFields.approvalPolicyByTool.catch({}),
  handOffTo: runFields.handOffTo.catch([]),
});

export type RunReferences = z.output<typeof runReferencesSchema>;

const runDefinitionSchema = z
  .strictObject(runFields)
  .transform(({ triggers, consultations, consultableAsData, ...run }) => {
    const byTool = Object.entries(run.approvalPolicyByTool);
    const settings: RunSettings = {
      ...run,
      runPolicy: run.runPolicy ?? null,
      viewPolicy: run.viewPolicy ?? null,
      grants: run.grants.map(({ tool, triggerOnly }) => ({ toolId: tool, triggerOnly })),
      approvalPolicy: run.approvalPolicy === undefined ? null : idOf(run.approvalPolicy),
      approvalPolicyByTool: Object.fromEntries(byTool.map(([id, policy]) => [id, idOf(policy)])),
      schedules: [],
    };
    return { settings, triggers, consultations, consultableAsData };
  });

/** The fields that refer to other things, so that those are checked even if another is wrong. */
export const agentReferencesSchema = z.object({
  id: z.string().optional().catch(undefined),
  chatProfile: z.string().default('default').catch('default'),
  requiredPolicy: z.string().optional().catch(undefined),
  tools: z.array(selectorSchema.catch('.*')).catch([]),
  run: runReferencesSchema.optional().catch(undefined),
});

export type AgentReferences = z.output<typeof agentReferencesSchema>;

export const agentDefinitionSchema = z
  .strictObject({
    id: dashCaseIdSchema,
    version: z.int32().min(1).default(1),
    displayName: z.string().trim().min(1, 'is empty').transform(cleanText).optional(),
    description: z.string().transform(cleanText).optional(),
    instructions: textSchema.pipe(z.string().min(1, 'is empty').max(MAX_INSTRUCTION_CHARS)),
    chatProfile: z.string().default('default'),
    tools: z.array(selectorSchema).max(MAX_SELECTORS),
    autonomy: z.enum(['observe', 'propose', 'execute']).default('propose'),
    requiredPolicy: z.string().optional(),
    allowQuestions: z.boolean().default(false),
    plans: z.boolean().optional(),
    knowledge: z.array(z.string()).optional(),
    memory: z.boolean().optional(),
    summarize: z.boolean().optional(),
    pageActions: z.array(pageActionNameSchema).optional(),
    suggestions: z.array(localizedSchema).optional(),
    canChat: z.boolean().optional(),
    run: runDefinitionSchema.optional(),
  })
  .transform(({ id, version, tools, description, requiredPolicy, run, ...rest }): CodeAgent => ({
    id,
    codeVersion: version,
    settings: {
      ...rest,
      displayName:
        rest.displayName ?? id.charAt(0).toUpperCase() + id.slice(1).replaceAll('-', ' '),
      toolSelectors: tools,
      mcpServerIds: [],
      description: description ?? null,
      requiredPolicy: requiredPolicy ?? null,
      run: run?.settings ?? null,
    },
    triggers: run?.triggers ?? [],
    consultations: run?.consultations ?? [],
    consultableAsData: run?.consultableAsData,
  }));
