import type { EntityManager } from 'typeorm';
import type { Subject } from '../../governance/index.js';
import {
  type Actor,
  type ClassDecoratorFor,
  defineMark,
  markClass,
  markMethod,
  watchNextMethod,
} from '../../platform/index.js';
import type { Change, Presentation } from '../../wire.js';
import type { ToolFiles } from '../files/tool-files.js';
import type { InputOf, ToolDefinition } from './tool-definition.js';

/** What an authorizer, a presenter and a handler all know of a call. */
export interface CallContext {
  /** Whose rights the call uses. Under a grant that is the agent, with the id `agent:<id>`. */
  actor: Actor;
  /** Its id is `mcp:client` when an MCP client makes the call. */
  agent: { id: string; version: number; instructionHash: string };
  conversationId?: string;
  /** Of a call that an agent makes in the background. */
  runId?: string;
  /** The actor is not there: it is a run, or they lend their rights to someone else's turn. */
  isBackground: boolean;
  /** In a thread: what the thread is about. */
  subject?: Subject & { type: string };
  /** The object that the tool's `subject` names, as its resolver has just given it. */
  target?: Subject;
  locale: string;
  /** What people have sent in the conversation. */
  files: ToolFiles;
  /** Fires at the time limit and, except for a mutation, when the turn is cancelled. */
  signal: AbortSignal;
}

export type PresenterContext = CallContext;

export interface Decision {
  actorId: string;
  decision: 'approve';
  at: Date;
}

export interface HandlerContext extends CallContext {
  /** The same for every attempt at one call. A rehearsal has one of its own. */
  idempotencyKey: string;
  /** True if the transaction will be rolled back. Leave out whatever a rollback does not take back. */
  isRehearsal?: boolean;
  /** Of a call that was approved. */
  decisions?: Decision[];
  /**
   * The version that the subject had when this was proposed, if the policy wants it unchanged. Make
   * the write depend on it, and throw a `ToolError` with the code `assistant-approval-stale` if not.
   */
  expectedSubjectVersion?: Subject['version'];
}

/** A transactional tool also gets `tx`, the transaction that commits with the record of its call. */
export type ToolContext<
  Definition extends ToolDefinition = ToolDefinition,
  Tx = EntityManager,
> = HandlerContext & TransactionOf<Definition, Tx>;

type TransactionOf<Definition extends ToolDefinition, Tx> =
  NonNullable<Definition['execution']> extends 'transactional' ? { tx: Tx } : unknown;

/** The preview of a transactional tool also gets `tx`. */
export type PreviewContext<
  Definition extends ToolDefinition = ToolDefinition,
  Tx = EntityManager,
> = CallContext & TransactionOf<Definition, Tx>;

/** A change as a `@Previews` method gives it. Each value is shown as text. */
export interface PreviewedChange {
  label: string;
  action: Change['action'];
  fields: readonly { label: string; before?: unknown; after?: unknown }[];
}

/** What the call that is to be undone has done. */
export interface Done<Result = unknown> {
  /** What its handler returned, as the JSON that the model got. */
  result: Result;
  /** All of them, also where the card left some out. `null` if the tool has no preview. */
  changes: Change[] | null;
}

/** Fits only a method with this signature. */
type MethodDecoratorFor<Signature> = <Method extends Signature>(
  prototype: object,
  method: string | symbol,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

export interface PresenterOptions {
  /** Lets the card of a confidential or restricted tool be shown. */
  safeForApprovers?: boolean;
}

export interface ToolFilter {
  /** Gives those of `tools` that the actor is offered. */
  filter(
    tools: ToolDefinition[],
    context: { actor: Actor; agentId: string },
  ): ToolDefinition[] | Promise<ToolDefinition[]>;
}

export const TOOL = defineMark<object, ToolDefinition>('Tool');
export const PRESENTS = defineMark<object, PresenterOptions & { tool: ToolDefinition }>('Presents');
export const AUTHORIZES = defineMark<object, { tool: ToolDefinition }>('Authorizes');
export const PREVIEWS = defineMark<object, PresenterOptions & { tool: ToolDefinition | string }>(
  'Previews',
);
export const UNDOES = defineMark<object, { tool: ToolDefinition | string }>('Undoes');
export const TOOL_FILTER = defineMark<ToolFilter>('ToolFilter', 'filter');

/** Makes a provider's method the handler of a tool. What it returns goes to the model as JSON. */
export function Tool<Definition extends ToolDefinition>(
  tool: Definition,
): MethodDecoratorFor<
  (input: InputOf<Definition>, context: ToolContext<Definition, never>) => unknown
> {
  watchNextMethod();
  return markMethod(TOOL, tool);
}

/** Makes a method the one that explains a tool's proposals to the people who decide them. */
export function Presents<Definition extends ToolDefinition>(
  tool: Definition,
  options: PresenterOptions = {},
): MethodDecoratorFor<
  (input: InputOf<Definition>, context: PresenterContext) => Presentation | Promise<Presentation>
> {
  return markMethod(PRESENTS, { ...options, tool });
}

/**
 * Makes a method the one that says what a call will change. It is asked again just before the call
 * runs, which is stale if the earlier values then differ. A route's tool is named by its id.
 */
export function Previews<Definition extends ToolDefinition>(
  tool: Definition | string,
  options: PresenterOptions = {},
): MethodDecoratorFor<
  (
    input: InputFor<Definition>,
    context: CallContext & { tx: never },
  ) => readonly PreviewedChange[] | Promise<readonly PreviewedChange[]>
> {
  return markMethod(PREVIEWS, { ...options, tool });
}

/** Makes a method the one that takes a call back, once that is approved. A route's tool is named by its id. */
export function Undoes<Definition extends ToolDefinition>(
  tool: Definition | string,
): MethodDecoratorFor<
  (
    input: InputFor<Definition>,
    done: Done<never>,
    context: HandlerContext & { tx: never },
  ) => unknown
> {
  return markMethod(UNDOES, { tool });
}

/** An id says nothing of the input, so the method may declare any. */
type InputFor<Definition extends ToolDefinition> =
  unknown extends InputOf<Definition> ? never : InputOf<Definition>;

/** Makes a method a check on a tool's arguments, before proposing and again before executing. */
export function Authorizes<Definition extends ToolDefinition>(
  tool: Definition,
): MethodDecoratorFor<
  (input: InputOf<Definition>, context: CallContext) => boolean | Promise<boolean>
> {
  return markMethod(AUTHORIZES, { tool });
}

/** Gives a provider the last word on which tools an actor is offered. If it throws, none is. */
export function ToolFilter(): ClassDecoratorFor<ToolFilter> {
  return markClass(TOOL_FILTER, true);
}
