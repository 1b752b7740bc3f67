import type { Type } from '@nestjs/common';
import type { z } from 'zod';
import type { ApprovalPolicy, ApprovalPolicyReference } from '../governance/index.js';
import type { Localized } from '../platform/index.js';
import type { Autonomy, ToolDefinition } from '../tools/index.js';
import type { Accountability, DailyBudget, ServiceAccount, WhenBusy } from '../wire.js';
import type { CeilingDefinition, ConsultationDefinition } from './run/consultation-definition.js';

export interface TextFile {
  readonly textFile: string | URL;
}

/**
 * Instructions in a UTF-8 file, read at start-up. A relative path starts at the working directory.
 *
 * @example
 * instructions: textFile(new URL('./planner.md', import.meta.url))
 */
export function textFile(path: string | URL): TextFile {
  return { textFile: path };
}

export interface AgentDefinition {
  /** Dash-case. */
  id: string;
  /** 1 unless given. Raise it with each change: a node with a lower one never overwrites what a higher recorded. */
  version?: number;
  /** Made from the id unless given. */
  displayName?: string;
  description?: string;
  instructions: string | TextFile;
  /** `default` unless given. */
  chatProfile?: string;
  /** Tools, their ids, or prefixes such as `projects.*`. */
  tools: readonly (string | ToolDefinition)[];
  /** `propose` unless given. */
  autonomy?: Autonomy;
  /** The policy that someone must pass to use the agent. */
  requiredPolicy?: string;
  /** Lets the agent ask the person a question, and wait for the answer. Off unless given. */
  allowQuestions?: boolean;
  /** Makes neighbouring transactional changes one proposal, which runs whole or not at all. Off unless given. */
  plans?: boolean;
  /** The collections of the option `knowledge` that it may search. */
  knowledge?: readonly string[];
  /** Lets it keep facts about a person, for their later chats with it. Off unless given. */
  memory?: boolean;
  /** Has the model summarize the messages that no longer fit its window. On unless `false`. */
  summarize?: boolean;
  /** The names of the page's actions that its model may call, such as `navigate`. None unless given. */
  pageActions?: readonly string[];
  /** Messages to start a chat with. Each is one text, or a text per language. */
  suggestions?: readonly Localized[];
  /**
   * Whether a new chat offers it. Unless given, an agent with `run` is offered only in an application
   * that has no other agent to chat with.
   */
  canChat?: boolean;
  /** Lets the agent work in the background, on the application's objects. */
  run?: RunDefinition;
}

/**
 * @example
 * const planner = defineAgent({
 *   id: 'planner',
 *   version: 1,
 *   displayName: 'Project planner',
 *   instructions: 'Help people with their projects.',
 *   tools: ['projects.*'],
 * });
 */
export function defineAgent(definition: AgentDefinition): AgentDefinition {
  return definition;
}

/** How an agent works in the background. `{}` lets people start it on any object. */
export interface RunDefinition {
  /** Subject types, `*` for every object (the default), and `nh-system` for the application. */
  worksOn?: readonly string[];
  /** With `nh-system`: one thread for each division, in place of one for the whole. */
  perDivision?: boolean;
  /** The policy that someone must pass to start it, or to write in its threads. */
  runPolicy?: string;
  /** The policy that someone must pass to see it and its threads. */
  viewPolicy?: string;
  /** Who answers for its runs, and lends them their rights. The agent itself unless given. */
  accountability?: Accountability;
  /** Lets a run that has exactly one initiator use that person's rights. */
  delegateFromInitiator?: boolean;
  /**
   * Tools that it may call in its own name. Each needs `allowAgentGrant`. With `triggerOnly` the
   * grant holds only in a run that no person started or wrote to.
   */
  grants?: readonly { tool: ToolDefinition | string; triggerOnly?: boolean }[];
  /** For its proposals, unless a selector, the tool or `approvalPolicyByTool` names another. */
  approvalPolicy?: ApprovalPolicyReference;
  /** By tool id. */
  approvalPolicyByTool?: Readonly<Record<string, ApprovalPolicyReference>>;
  /** The agents, or their ids, that it may start on its subject. */
  handOffTo?: readonly (string | { id: string })[];
  /** Without `tokens` it has `limits.dailyTokenBudgetPerAgent`. */
  dailyBudget?: DailyBudget;
  triggers?: readonly Trigger[];
  consultations?: readonly ConsultationDefinition[];
  /** Lets administrators add consultations, within this and the option `consultationsAsData`. */
  consultableAsData?: CeilingDefinition;
}

export interface RunOptions {
  /** The approval policies that the code can name by id, and that an administrator may choose. */
  approvalPolicies?: readonly ApprovalPolicy[];
  /** The accounts that an administrator may make answer for an agent, which then has their rights. */
  serviceAccounts?: readonly ServiceAccount[];
  /** The most that administrators may give a consultation. Without it they can define none. */
  consultationsAsData?: CeilingDefinition;
}

/** A reference, or an instance of a subject type's entity. */
export interface SubjectLike {
  type?: string;
  id: string | number;
}

export interface EventDefinition<Payload extends z.ZodType = z.ZodType> {
  id: string;
  payload: Payload;
  /** What the event is about. Start-up also calls it once with a stand-in, to learn the type. */
  subject(payload: z.output<Payload>): SubjectLike;
}

export interface TriggerSettings<Facts> {
  /** Dash-case, and unique within its agent. */
  id: string;
  /** Tells the agent why it was started. Everyone who reads the subject can read it. */
  message: string | ((facts: Facts) => string);
  /** `coalesce` unless given. */
  whenBusy?: WhenBusy;
}

export interface WebhookSettings<Body extends z.ZodType = z.ZodType> extends TriggerSettings<
  z.output<Body>
> {
  /**
   * Any of several is valid, for rotation. They may be `undefined` so that `process.env` fits;
   * start-up says so if none is left.
   */
  secret: string | undefined | readonly (string | undefined)[];
  body: Body;
  /** Nothing, when the body names no subject. */
  subject(body: z.output<Body>): SubjectLike | null | undefined;
  /**
   * Without one, the subject's own counts. Where the application has tenants, a delivery with neither
   * is refused, unless this gives `null`.
   */
  tenantId?(body: z.output<Body>): string | null | undefined;
}

export interface ScheduleTriggerSettings extends TriggerSettings<never> {
  cron: string;
  /** The option `timeZone` unless given. */
  timeZone?: string;
  /** A provider that lists them, or its name in `subjectSets`. Without it, the application. */
  subjects?: Type | string;
  message: string;
}

/** What starts an agent's runs. `onEvent`, `onSchedule` and `onWebhook` make one. */
export interface Trigger {
  readonly kind: 'event' | 'schedule' | 'webhook';
  readonly id: string;
}
