import { randomUUID } from 'node:crypto';
import type { Payer, ResolvedSubject, SubjectReference } from '../../governance/index.js';
import type { RequestedCall } from '../../models/index.js';
import {
  type Actor,
  type Caller,
  cleanText,
  cut,
  type LazyRequest,
  tenantKey,
  toSingleLine,
} from '../../platform/index.js';
import type { GrantSource, InstructionsRecord } from '../../wire.js';
import { type CatalogTool, displayNameOf } from '../catalog/tool-source.js';
import type { CallContext } from '../definition/tool.decorators.js';
import { CallFiles } from '../files/call-files.js';
import type { RegisteredFiles } from '../files/file-source.js';
import type { CallJournal } from '../store/start-call.transition.js';
import type { ThreadFacts, ToolCall } from '../store/tables.js';
import { MAX_PREVIEW_CHARS } from './call-views.js';
import type { ArgumentFault, ValidArguments } from './tool-arguments.js';
import type { ToolOutcome } from './tool-outcome.js';

const MAX_UNKNOWN_NAME_CHARS = 100;

/** Someone's rights, and the tools that they open. */
export interface Authority {
  /** `null` in a chat, where there are only the person's own. */
  source: GrantSource | null;
  actor: Actor;
  tools: readonly CatalogTool[];
}

/** With whose rights an agent may call tools, and on what. */
export interface Mandate {
  /** A call is authorized by the first that admits it. */
  authorities: readonly Authority[];
  offered: readonly CatalogTool[];
  /** In a thread. No call may name a subject that it does not cover. */
  confinedTo?: ResolvedSubject;
  accountableOwnerId?: string;
}

/** Who calls a tool, and from where. */
export interface CallSite {
  caller: Caller;
  agent: { id: string; version: number; instructions: InstructionsRecord };
  /** An MCP client's call has neither, and a consulted agent's has no turn. */
  conversationId: string | null;
  turnId: string | null;
  thread: ThreadFacts | null;
  mandate: Mandate;
  payer: Payer;
  /** Whether a mutation that its tool exempts from approval may run at once. */
  mayActAlone: boolean;
  /** Whether the model may have read text from outside. Unless it is `false`, it may have. */
  hasOutsideText?: boolean;
  /** In a thread: whether the call goes beyond the rights of someone who asked for the work. */
  wouldLendRights?(call: ToolCall): Promise<boolean>;
  /** In a conversation: whether outside text could have put the application's data in the arguments. */
  couldLeak?(): Promise<boolean>;
  /** For an agent with plans: the row of changes that the call is one of. */
  neighbours?: PlannedCall[];
  /** Refuses the call without looking at it. */
  refusal?: ToolOutcome;
  /** The answer to each mutation that must not be repeated, by fingerprint. */
  refusals: Readonly<Record<string, ToolOutcome | undefined>>;
  journalFor(call: ToolCall, admitted?: CatalogTool): CallJournal;
}

export type Setting = Omit<CallContext, 'signal'> & { files: CallFiles };

/** A call whose arguments are valid, and which the actor may make at this moment. */
export interface Admitted extends ValidArguments {
  verdict: 'admitted';
  tool: CatalogTool;
  subject?: SubjectReference;
  setting: Setting;
  /** The one that the call's guards have seen. */
  request: LazyRequest;
  /** As its site gave them. */
  neighbours?: PlannedCall[];
  /** Of a plan, in the order in which they run. */
  steps?: Step[];
  /** Of an undo: the call that it takes back, with its result and its preview. */
  undoes?: ToolCall;
}

export interface PlannedCall {
  toolId: string;
  arguments: Record<string, unknown>;
}

export interface Step {
  call: ToolCall;
  admitted: Admitted;
}

export type Admission = Admitted | { verdict: 'invalid'; faults: ArgumentFault[] } | Forbidden;

export interface Forbidden {
  verdict: 'forbidden';
  outcome: ToolOutcome;
  /** Names the check, for the log. */
  refusedBy: string;
  /** No one said no: a check could not reach its database. */
  isOutage?: boolean;
}

/** A stored call runs with the rights that it was authorized by, and with no others. */
export function authorityFor(call: ToolCall, { authorities }: Mandate): Authority | undefined {
  return authorities.find(
    ({ source, actor }) => source === call.grantSource && actor.id === call.actorId,
  );
}

/** Whether a call of this tool may ever have to be approved. */
export function mayBeProposed({ effect, reachesOutside }: CatalogTool): boolean {
  return effect === 'mutation' || reachesOutside;
}

/** Whether a person has to approve this call before it runs. */
export async function needsApproval(
  site: CallSite,
  tool: CatalogTool,
  call: ToolCall,
): Promise<boolean> {
  if (!mayBeProposed(tool)) return false;
  if (tool.effect === 'read-only') return (await site.couldLeak?.()) === true;
  // It changes only what is remembered of the person, whatever the agent may do in the application.
  if (tool.isOwn) return site.hasOutsideText !== false;
  const isExempt = tool.approval === 'none' && tool.approvalPolicy === undefined;
  return !(site.mayActAlone && isExempt) || (await site.wouldLendRights?.(call)) === true;
}

export function executionOf(tool: CatalogTool | undefined): ToolCall['execution'] {
  return tool?.effect === 'mutation' ? (tool.execution ?? 'at-most-once') : null;
}

export function newCall(
  site: CallSite,
  request: RequestedCall,
  tool: CatalogTool | undefined,
): ToolCall {
  const { actor, channel, locale } = site.caller;
  const toolId = tool?.id ?? cut(toSingleLine(request.name), MAX_UNKNOWN_NAME_CHARS);
  return {
    id: randomUUID(),
    conversationId: site.conversationId,
    turnId: site.turnId,
    tenantId: tenantKey(actor),
    ...madeBy({ source: null, actor }, site.mandate),
    thread: site.thread,
    agentId: site.agent.id,
    agentVersion: site.agent.version,
    instructions: site.agent.instructions,
    channel,
    locale,
    toolId,
    toolVersion: tool?.version ?? 0,
    displayName: tool ? displayNameOf(tool, locale) : toolId,
    classification: tool?.classification ?? 'internal',
    retentionCategory: tool?.retentionCategory ?? 'default',
    execution: executionOf(tool),
    // A misspelt name may stand for a restricted tool, so such a call keeps no arguments.
    arguments: tool ? cut(cleanText(request.argumentsText), 2 * MAX_PREVIEW_CHARS) : '',
    subject: null,
    approvalId: null,
    preview: null,
    planId: null,
    undoOf: null,
    isDeferred: false,
    approverIds: null,
    status: 'running',
    resultCode: null,
    result: null,
    display: null,
    images: null,
    attempts: 0,
    settledAttempts: 0,
    fence: 0,
  };
}

export function subjectNamedBy({ tool, input, subject }: Admitted): ToolCall['subject'] {
  if (tool.consulted === undefined) return subject ?? null;
  return { type: tool.consulted.subjectType, id: (input as { subjectId: string }).subjectId };
}

export function madeBy(
  { source, actor }: Omit<Authority, 'tools'>,
  mandate: Mandate,
): Pick<ToolCall, 'actorId' | 'divisionId' | 'accountableOwnerId' | 'grantSource'> {
  return {
    actorId: actor.id,
    divisionId: actor.divisionId ?? null,
    accountableOwnerId: mandate.accountableOwnerId ?? actor.accountableOwnerId ?? actor.id,
    grantSource: source,
  };
}

/** The copy keeps the class, and so its rules for serializing, in case a handler returns it. */
function withType({ type, subject }: NonNullable<Mandate['confinedTo']>): Setting['subject'] {
  return Object.create(Object.getPrototypeOf(subject) as object | null, {
    ...Object.getOwnPropertyDescriptors(subject),
    ...Object.getOwnPropertyDescriptors({ type }),
  }) as Setting['subject'];
}

export function settingOf(
  call: ToolCall,
  { actor, source }: Authority,
  { confinedTo }: Mandate,
  files: RegisteredFiles,
  locale: string,
): Setting {
  const { runId, consultation } = call.thread ?? {};
  return {
    actor,
    subject: confinedTo && withType(confinedTo),
    agent: {
      id: call.agentId,
      version: call.agentVersion,
      instructionHash: call.instructions.hash,
    },
    conversationId: call.conversationId ?? undefined,
    runId: runId ?? consultation?.askingRunId,
    isBackground:
      Boolean(runId) ||
      consultation?.isBackground === true ||
      source === 'accountable' ||
      source === 'agent',
    locale,
    files: new CallFiles(files, call),
  };
}
