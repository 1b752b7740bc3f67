import { z } from 'zod';
import { openSet } from './open-set.js';
import type { PageQuery } from './page.js';
import { whenBusySchema } from './runs.js';

export type ApplicationContext = z.infer<typeof applicationContextSchema>;
export const applicationContextSchema = z.object({
  text: z.string(),
  version: z.number().describe("0 while nobody has saved one, and the text is the code's default."),
  hash: z.string(),
  updatedAt: z.string().nullable(),
  updatedBy: z.string().nullable(),
  updatedByName: z.string().optional().describe('In a list of versions, if it is known.'),
});

/** Keeps a save from overwriting what its sender has not seen. */
export interface SaveGuard {
  expectedVersion: number;
  /** A save that would change nothing then succeeds whatever the version, and writes nothing. */
  isRepeatable?: boolean;
}

export interface ContextChange extends SaveGuard {
  text: string;
}

export type AdminTool = z.infer<typeof adminToolSchema>;
export const adminToolSchema = z.object({
  id: z.string(),
  displayName: z.string().optional().describe("In the reader's language, if the tool has one."),
  source: openSet<'local' | 'route' | 'mcp' | 'consultation'>(),
  effect: z.enum(['read-only', 'mutation']),
  description: z.string(),
  problem: z.string().optional().describe('Why a provider cannot be given the tool.'),
  limitation: z.string().optional().describe('Where the tool cannot be used, and why.'),
});

export type AgentState = z.infer<typeof agentStateSchema>;
export const agentStateSchema = z.enum(['active', 'paused', 'off', 'stopped']);

export type AgentStateView = z.infer<typeof agentStateViewSchema>;
export const agentStateViewSchema = z.object({
  state: agentStateSchema,
  offBeforeStop: z.boolean().describe('Whether releasing the kill switch leaves the agent off.'),
});

export interface AgentStateChange {
  state: AgentState;
  /** In any other state nothing changes, and the answer is `409 assistant-version-conflict`. */
  expectedState?: AgentState;
}

/** Who answers for an agent's runs. */
export type Accountability = z.infer<typeof accountabilitySchema>;
export const accountabilitySchema = z.union([
  z.object({ kind: z.enum(['agent', 'responsible-person']) }),
  z.object({ kind: z.literal('service-account'), actorId: z.string() }),
]);

/** Per tenant and UTC day. `null` is no limit. */
export type DailyBudget = z.infer<typeof dailyBudgetSchema>;
export const dailyBudgetSchema = z.object({
  runs: z.number().nullable().optional().describe('No limit unless given.'),
  toolCalls: z.number().nullable().optional().describe('No limit unless given.'),
  tokens: z
    .number()
    .nullable()
    .optional()
    .describe("The host's `limits.dailyTokenBudgetPerAgent` unless given."),
});

export type ScheduleSettings = z.infer<typeof scheduleSettingsSchema>;
export const scheduleSettingsSchema = z.object({
  id: z.string(),
  cron: z.string(),
  timeZone: z.string(),
  subjectSet: z
    .string()
    .nullable()
    .describe('The name of one of `subjectSets`, or `null` for the application.'),
  message: z.string(),
  whenBusy: whenBusySchema,
});

/** How an agent works in the background, as data. It is also a stored format. */
export type RunSettings = z.infer<typeof runSettingsSchema>;
export const runSettingsSchema = z.object({
  worksOn: z
    .array(z.string())
    .describe('Subject types, `*` for every object, and `nh-system` for the application.'),
  perDivision: z
    .boolean()
    .describe('The application is a subject per division, and not one as a whole.'),
  runPolicy: z.string().nullable(),
  viewPolicy: z.string().nullable(),
  accountability: accountabilitySchema,
  delegateFromInitiator: z.boolean(),
  grants: z.array(z.object({ toolId: z.string(), triggerOnly: z.boolean() })),
  approvalPolicy: z.string().nullable().describe('Ids of approval policies.'),
  approvalPolicyByTool: z.record(z.string(), z.string()),
  handOffTo: z.array(z.string()),
  dailyBudget: dailyBudgetSchema,
  schedules: z
    .array(scheduleSettingsSchema)
    .describe("Those that an administrator has made. The code's are among its triggers."),
});

/** A setting that is left out stays as it is, or has its default in a new `run`. */
export interface RunChange extends Partial<Omit<RunSettings, 'grants' | 'schedules'>> {
  grants?: { toolId: string; triggerOnly?: boolean }[];
  schedules?: (Pick<ScheduleSettings, 'id' | 'cron' | 'message'> & Partial<ScheduleSettings>)[];
}

export type ServiceAccount = z.infer<typeof serviceAccountSchema>;
export const serviceAccountSchema = z.object({
  actorId: z.string(),
  description: z.string(),
});

/** What the code offers for an agent's fields. */
export type AdminChoices = z.infer<typeof adminChoicesSchema>;
export const adminChoicesSchema = z.object({
  chatProfiles: z.array(z.string()),
  policies: z
    .array(z.object({ name: z.string(), description: z.string() }))
    .describe('For `requiredPolicy`, `run.runPolicy` and `run.viewPolicy`.'),
  subjectTypes: z.array(z.string()),
  hasDivisions: z.boolean(),
  approvalPolicies: z.array(z.string()),
  serviceAccounts: z.array(serviceAccountSchema),
  subjectSets: z.array(z.string()),
  dailyTokenBudget: z
    .number()
    .nullable()
    .describe('What an agent has whose `run.dailyBudget` names no `tokens`.'),
});

/** What an administrator can set. */
export type AgentFields = z.infer<typeof agentFieldsSchema>;
export const agentFieldsSchema = z.object({
  displayName: z.string(),
  description: z.string().nullable(),
  instructions: z.string(),
  chatProfile: z.string(),
  toolSelectors: z.array(z.string()),
  mcpServerIds: z.array(z.string()),
  requiredPolicy: z.string().nullable(),
  autonomy: z.enum(['observe', 'propose', 'execute']),
  isEnabled: z.boolean(),
  run: runSettingsSchema.nullable(),
  canChat: z
    .boolean()
    .nullable()
    .optional()
    .describe('Whether a new chat offers it. Without it, that depends on `run`.'),
  suggestions: z
    .array(z.union([z.string(), z.record(z.string(), z.string())]))
    .optional()
    .describe('Messages to start a chat with. Each is one text, or a text per language.'),
  pageActions: z
    .array(z.string())
    .optional()
    .describe("The names of the page's actions that its model may call."),
});

export type AdminAgent = z.infer<typeof adminAgentSchema>;
export const adminAgentSchema = z.object({
  ...agentFieldsSchema.shape,
  ...agentStateViewSchema.shape,
  id: z.string(),
  version: z.number(),
  codeVersion: z.number().nullable(),
  source: z.enum(['code', 'admin']),
  isOverridden: z.boolean(),
  hasCodeChanged: z.boolean().describe('The code has changed since the override was saved.'),
  code: agentFieldsSchema
    .nullable()
    .describe(
      "As the code has it, whether or not it is overridden. `null` for an administrator's agent.",
    ),
  instructionsHash: z.string(),
  problem: z
    .string()
    .optional()
    .describe("What the agent's settings name that the node that answers does not have."),
  limitation: z.string().optional().describe('Why its runs go without some of its tools.'),
});

type GivenFields = Partial<Omit<AgentFields, 'run'>> & { run?: RunChange | null };

export type NewAgent = { id: string } & GivenFields &
  Pick<AgentFields, 'displayName' | 'instructions' | 'toolSelectors'>;

/** A field that is left out stays as it is. */
export type AgentChange = GivenFields & SaveGuard;

/** The next page is `before` the last version of this one. */
export interface VersionsQuery {
  /** Only versions with a lower number. */
  before?: number;
  /** At most 100. All of them unless given. */
  limit?: number;
}

export type AgentVersion = z.infer<typeof agentVersionSchema>;
export const agentVersionSchema = z.object({
  ...agentFieldsSchema.shape,
  version: z.number(),
  change: z
    .enum(['recorded', 'created', 'changed', 'reset', 'deleted'])
    .describe('`recorded` is a deploy.'),
  instructionsHash: z.string(),
  updatedAt: z.string(),
  updatedBy: z.string().nullable(),
  updatedByName: z.string().optional().describe('If it is known.'),
});

/** Each is a date or an ISO 8601 time, and both ends are included. */
export interface PeriodQuery {
  from?: string;
  to?: string;
}

/** An event has to fit all that are given. `type`, `subjectType` and those that end in `Id` are exact. */
export interface AuditQuery extends PeriodQuery, PageQuery {
  type?: string;
  agentId?: string;
  actorId?: string;
  runId?: string;
  approvalId?: string;
  subjectType?: string;
  /** Also finds the events of the subject's threads, runs and proposals. */
  subjectId?: string;
  conversationId?: string;
  turnId?: string;
  /** The start of any id, or a part of a person's or an agent's name, in any case. */
  search?: string;
  /** The start of the actor's id, or a part of their name. */
  actor?: string;
  /** The start of a run's id. */
  run?: string;
  /** The start of a proposal's id. */
  approval?: string;
  /** The start of a subject's id. */
  subject?: string;
}

export type DailyUsage = z.infer<typeof dailyUsageSchema>;
export const dailyUsageSchema = z.object({
  day: z.string(),
  agentId: z.string(),
  turns: z.number(),
  toolCalls: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cost: z.number(),
});

export interface DeletionQuery {
  expectedVersion?: number;
}

export type ResetRequest = SaveGuard;

export interface KillSwitchRequest {
  engaged: boolean;
}
