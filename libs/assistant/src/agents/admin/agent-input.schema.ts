import { z } from 'zod';
import {
  because,
  filledText,
  flagField,
  guardFields,
  nameField,
  textField,
  versionField,
} from '../../governance/index.js';
import {
  cleanText,
  cronSchema,
  dashCaseIdSchema,
  timeZoneSchema,
  withoutUndefined,
} from '../../platform/index.js';
import {
  accountabilitySchema,
  dailyBudgetSchema,
  MAX_INSTRUCTION_CHARS,
  MAX_SELECTORS,
  pageActionNameSchema,
  SELECTOR,
} from '../agent-definition.schema.js';

const MAX_NAME_CHARS = 200;
const MAX_DESCRIPTION_CHARS = 2000;
export const MAX_SCHEDULES = 32;
const MAX_SUGGESTIONS = 12;
const MAX_SUGGESTION_CHARS = 500;
export const MAX_CRON_CHARS = 200;
const MAX_MESSAGE_CHARS = 8000;

const NOT_AN_OBJECT = 'must be an object';
const NOT_SELECTORS = 'must be a list of tool ids and prefixes that end in ".*"';
const NOT_SERVERS = `must be a list of at most ${MAX_SELECTORS} ids of MCP servers`;

function listOf<Item extends z.ZodType>(item: Item, most = MAX_SELECTORS): z.ZodArray<Item> {
  return z
    .array(item, 'must be a list')
    .refine((items) => items.length <= most, because('too-long', `takes at most ${most}`));
}

const scheduleSchema = z.strictObject(
  {
    id: dashCaseIdSchema,
    cron: textField(MAX_CRON_CHARS).pipe(cronSchema),
    timeZone: nameField.pipe(timeZoneSchema).optional(),
    subjectSet: nameField.nullable().default(null),
    message: filledText(MAX_MESSAGE_CHARS),
    whenBusy: z
      .enum(
        ['coalesce', 'queue', 'supersede', 'ignore'],
        'must be coalesce, queue, supersede or ignore',
      )
      .default('coalesce'),
  },
  NOT_AN_OBJECT,
);

const suggestionSchema = z.union(
  [filledText(MAX_SUGGESTION_CHARS), z.record(nameField, filledText(MAX_SUGGESTION_CHARS))],
  `must be a text of 1 to ${MAX_SUGGESTION_CHARS} characters, or one for each language`,
);

const grantSchema = z.strictObject(
  { toolId: nameField, triggerOnly: flagField.default(false) },
  NOT_AN_OBJECT,
);

/** Strict, because a misspelt `viewPolicy` that was ignored would leave the threads open. */
export const runChangeSchema = z
  .strictObject(
    {
      worksOn: listOf(nameField)
        .refine((types) => types.length > 0, because('required', 'is empty'))
        .overwrite((types) => [...new Set(types)]),
      perDivision: flagField,
      runPolicy: nameField.nullable(),
      viewPolicy: nameField.nullable(),
      accountability: accountabilitySchema,
      delegateFromInitiator: flagField,
      grants: listOf(grantSchema),
      approvalPolicy: nameField.nullable(),
      approvalPolicyByTool: z.record(z.string(), nameField, NOT_AN_OBJECT),
      handOffTo: listOf(nameField),
      dailyBudget: dailyBudgetSchema,
      schedules: listOf(scheduleSchema, MAX_SCHEDULES),
    },
    'must be an object or null',
  )
  .partial()
  .transform((change) => withoutUndefined(change));

const essentials = {
  displayName: filledText(MAX_NAME_CHARS),
  instructions: filledText(MAX_INSTRUCTION_CHARS),
  toolSelectors: z
    .array(z.string(NOT_SELECTORS).overwrite(cleanText).regex(SELECTOR), NOT_SELECTORS)
    .refine(
      (selectors) => selectors.length <= MAX_SELECTORS,
      because('too-long', `must have at most ${MAX_SELECTORS} selectors`),
    ),
};

const fieldsSchema = z
  .object({
    ...essentials,
    description: textField(MAX_DESCRIPTION_CHARS).nullable(),
    chatProfile: nameField,
    requiredPolicy: nameField.nullable(),
    autonomy: z.enum(['observe', 'propose', 'execute'], 'must be observe, propose or execute'),
    isEnabled: flagField,
    mcpServerIds: z.array(z.string(NOT_SERVERS), NOT_SERVERS).max(MAX_SELECTORS, NOT_SERVERS),
    run: runChangeSchema.nullable(),
    canChat: flagField.nullable(),
    suggestions: listOf(suggestionSchema, MAX_SUGGESTIONS),
    pageActions: listOf(pageActionNameSchema),
  })
  .partial();

export const newAgentSchema = fieldsSchema.extend({ id: dashCaseIdSchema, ...essentials });

export const agentChangeSchema = fieldsSchema.extend(guardFields);
export const resetSchema = z.object(guardFields);
export const deletionSchema = z.object({ expectedVersion: versionField.optional() });
export const killSwitchSchema = z.object({ engaged: flagField });

const stateField = z.enum(
  ['active', 'paused', 'off', 'stopped'],
  'must be active, paused, off or stopped',
);

export const stateSchema = z.object({ state: stateField, expectedState: stateField.optional() });
