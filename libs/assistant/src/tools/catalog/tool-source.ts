import type { ClassSerializerContextOptions } from '@nestjs/common';
import type { ToolOffer } from '../../models/index.js';
import { type Actor, type JsonObject, type LazyRequest, localize } from '../../platform/index.js';
import type { ToolDefinition, ToolSettings } from '../definition/tool-definition.js';
import type { CallContext, Done, HandlerContext } from '../definition/tool.decorators.js';
import type { ToolCall } from '../store/tables.js';

/**
 * Somewhere that tools come from. A source gives itself to `ToolCatalog.loadFrom` at start-up, and
 * again whenever its tools change. Its tools then pass the same invoker as all others.
 */
export interface ToolSource {
  /** Administrators see it beside each of its tools. */
  readonly name: string;
  /** Its tools are the library's own: no selector matches them, and none of the host's hooks is asked about them. */
  readonly isOwn?: boolean;
  listTools(): readonly SuppliedTool[];
}

/** The code behind a tool. */
interface ToolParts {
  /** As the host wrote it. */
  definition: ToolDefinition;
  handle(
    input: unknown,
    context: HandlerContext & { tx?: unknown },
    call: ToolCall,
    request: LazyRequest,
  ): unknown;
  checks: ToolCheck[];
  /** The options that a route of the host's would give class-transformer. */
  serializerOptions?(): Promise<ClassSerializerContextOptions>;
  /** Its code is not given `tx`, so it has to find a transaction through the host's own database library. */
  hasNoTx?: boolean;
  /** Its result was parsed from JSON, so there is nothing to serialize. */
  givesJson?: boolean;
  /** Says which agents get the tool, in place of their selectors. */
  isSelectedBy?: (agent: ToolUser) => boolean;
  /** False keeps the tool from an actor for whom no call of it could be made. */
  isCallableBy?: (actor: Actor) => boolean;
  /** Tells administrators where the tool cannot be used, and why. */
  limitation?: string;
  /** Present if the tool consults another agent. The invoker's caller does that, and `handle` is not used. */
  consulted?: {
    kind: 'consult' | 'request';
    agentId: string;
    subjectType: string;
    /** All that the asker must pass. */
    policies: readonly string[];
    /** `null` unless the consultation is saved as data. */
    dataVersion: number | null;
  };
  presenter?: {
    where: string;
    call(input: unknown, context: CallContext, request: LazyRequest): unknown;
    safeForApprovers: boolean;
  };
  /** Its `@Previews` method. */
  previewer?: ToolParts['presenter'];
  /** Its `@Undoes` method. */
  undo?: {
    where: string;
    call(input: unknown, done: Done, context: HandlerContext, request: LazyRequest): unknown;
  };
}

/** A tool as its source gives it. The catalog adds the defaults and a name for providers. */
export interface SuppliedTool extends ToolParts {
  /** The definition as validation gave it, if the source has validated it. */
  settings?: ToolSettings;
  /** Names the tool's code in errors. By default it is the tool's id. */
  where?: string;
  /** The JSON Schema of its input, where that is not the one of `definition.input`. */
  parameters?: JsonObject;
}

/** A tool with its defaults filled in and all its parts found. */
export interface CatalogTool extends ToolSettings, ToolParts {
  source: ToolSource;
  /** Names the tool's code in errors. */
  where: string;
  offer: ToolOffer;
  /** One of the library's own. No selector matches it. */
  isOwn: boolean;
}

export type Autonomy = 'observe' | 'propose' | 'execute';

/** The settings of an agent that decide which tools it gets. */
export interface ToolUser {
  id: string;
  toolSelectors: readonly string[];
  mcpServerIds: readonly string[];
  autonomy: Autonomy;
  allowQuestions?: boolean;
}

/** A check that every call of a tool must pass. Only `true` lets it through. */
export interface ToolCheck {
  where: string;
  allows(input: unknown, context: CallContext, request: LazyRequest): unknown;
  /** It needs the actor's credential, so it may pass during their request and fail outside it. */
  readsRequest?: boolean;
  /** The call itself makes this check, so it is left out just before the call runs. */
  isPartOfCall?: boolean;
}

export function isRemoteTool(toolId: string): boolean {
  return toolId.startsWith('mcp.');
}

/** `projects.add-note` reads "Projects: add note" unless the tool has a name of its own. */
export function displayNameOf(
  tool: Pick<CatalogTool, 'id' | 'displayName'>,
  locale: string,
): string {
  const words = tool.id.replace(/[-_]/g, ' ').replace('.', ': ').replaceAll('.', ' ');
  const fromId = words.charAt(0).toUpperCase() + words.slice(1);
  return localize(tool.displayName ?? fromId, locale) ?? fromId;
}

export function policiesOf({ policy, consulted }: CatalogTool): readonly string[] {
  return consulted?.policies ?? (policy === undefined ? [] : [policy]);
}

/** A request to another agent needs no approval, but it starts a run, so it is more than a read. */
export function onlyReads({ effect, consulted }: CatalogTool): boolean {
  return effect === 'read-only' && consulted?.kind !== 'request';
}

export function isConsultationTool(toolId: string): boolean {
  return /^assistant\.(consult|request)\./.test(toolId);
}
