import type { z } from 'zod';
import type { Localized } from '../../core/localized.js';
import type { SubjectReference } from '../../subjects/subject.js';

export type ToolEffect = 'read-only' | 'mutation';

/** What a mutation promises when the process dies in the middle of it. */
export type ToolExecution = 'transactional' | 'idempotent' | 'at-most-once';

/** Arguments and results of `confidential` and `restricted` tools are never shown in previews. */
export type Classification = 'public' | 'internal' | 'confidential' | 'restricted';

export interface ToolDefinition<
  Input extends z.ZodType = z.ZodType,
  Execution extends ToolExecution = ToolExecution,
> {
  /** Words joined by dots, such as `projects.add-note`. */
  id: string;
  /** 1 unless given. Raise it when the tool's meaning changes: waiting proposals then go stale. */
  version?: number;
  /** For the model. */
  description: string;
  /** For people. By default it is made from the id. */
  displayName?: Localized;
  input: Input;
  /** Strips from the result what the model should not see. */
  output?: z.ZodType;
  effect: ToolEffect;
  /** The policy that the actor must pass. */
  policy?: string;
  /** The object that a call is about: a reference, or an instance of a subject type's entity. */
  subject?(input: z.output<Input>): SubjectReference | { id: string | number };
  /** With `none`, an agent whose autonomy is `execute` may run the mutation at once. */
  approval?: 'required' | 'none';
  /** Of a mutation; `at-most-once` unless given. */
  execution?: Execution;
  /** `internal` unless given. */
  classification?: Classification;
  /** A label on the stored call; `default` unless given. */
  retentionCategory?: string;
  /** `['agent']` unless given. */
  exposure?: readonly ('agent' | 'mcp')[];
  /** The result holds text from outside, after which every mutation needs approval. */
  untrustedOutput?: boolean;
}

export type InputOf<Definition extends ToolDefinition> = z.output<Definition['input']>;

/**
 * Describes a tool. `@Tool` gives it its handler, whose types follow from this.
 *
 * @example
 * const getProject = defineTool({
 *   id: 'projects.get',
 *   description: 'Get a project by its id.',
 *   input: z.object({ projectId: z.string() }),
 *   effect: 'read-only',
 *   subject: ({ projectId }) => ({ type: 'project', id: projectId }),
 * });
 */
export function defineTool<
  Input extends z.ZodType,
  Execution extends ToolExecution = 'at-most-once',
>(definition: ToolDefinition<Input, Execution>): ToolDefinition<Input, Execution> {
  return definition;
}
