import { z } from 'zod';
import type { ApprovalPolicyReference, SubjectReference } from '../../governance/index.js';
import { functionSchema, type Localized, localizedSchema } from '../../platform/index.js';
import { asZodSchema } from '../input/input-adapter.js';
import { isZodSchema, type StandardSchema } from '../input/standard-schema.js';

export type ToolEffect = 'read-only' | 'mutation';

/** What a mutation promises when the process dies in the middle of it. */
export type ToolExecution = 'transactional' | 'idempotent' | 'at-most-once';

/** Arguments and results of `confidential` and `restricted` tools are never shown in previews. */
export type Classification = 'public' | 'internal' | 'confidential' | 'restricted';

/** Taken from a method, so that a tool with any input still passes for a `ToolDefinition`. */
type PolicyChoice<Input> = { choose(input: Input): ApprovalPolicyReference | undefined }['choose'];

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
  /**
   * What the person's screen gets of the result, whole, whatever `output` leaves for the model. `[Dto]`
   * is a list.
   */
  display?: z.ZodType | OtherInput | readonly [z.ZodType | DtoClass];
  effect: ToolEffect;
  /** The policy that the actor must pass. */
  policy?: string;
  /** The object that a call is about: a reference, or an instance of a subject type's entity. */
  subject?(input: z.output<Input>): SubjectReference | { id: string | number };
  /** With `none`, an agent whose autonomy is `execute` may run the mutation at once. */
  approval?: 'required' | 'none';
  /** Who decides its proposals, wherever they arise. A function may leave that to the agent. */
  approvalPolicy?: ApprovalPolicyReference | PolicyChoice<z.output<Input>>;
  /** Calls with the same key are not proposed twice while open. By default it is all the arguments. */
  proposalKey?(input: z.output<Input>): string;
  /** Has the `@ProposalExecutor` carry out a deferred proposal, and report on it within this time. */
  executeInApplication?: { reportWithinMs: number };
  /** Of a mutation; `at-most-once` unless given. */
  execution?: Execution;
  /**
   * Finds what a call of a transactional tool will change, by running its handler in a transaction
   * that is rolled back. What the handler does outside the database would still happen.
   */
  preview?: 'rehearsal';
  /** `internal` unless given. */
  classification?: Classification;
  /** A label on the stored call; `default` unless given. */
  retentionCategory?: string;
  /** `['agent']` unless given. */
  exposure?: readonly ('agent' | 'mcp')[];
  /** Lets an agent that lists it in its `grants` call it with no one's rights, on its thread's subject. */
  allowAgentGrant?: boolean;
  /** The result holds text from outside, after which every mutation needs approval. */
  untrustedOutput?: boolean;
  /**
   * Its arguments leave the application, as those of a web search do. Once a conversation holds both
   * outside text and the application's data, even a read of this kind needs approval.
   */
  reachesOutside?: boolean;
}

export type InputOf<Definition extends ToolDefinition> = z.output<Definition['input']>;

type DtoClass = new (...parameters: never[]) => object;

/** A class with class-validator's or Swagger's decorators, or a schema that can give JSON Schema. */
type OtherInput = DtoClass | StandardSchema;

type OutputOf<Input> = Input extends { '~standard': { types?: { output: infer Output } } }
  ? Output
  : Input extends new (...parameters: never[]) => infer Instance
    ? Instance
    : unknown;

interface OtherDefinition<Input, Execution extends ToolExecution> extends Omit<
  ToolDefinition<z.ZodType<OutputOf<Input>>, Execution>,
  'input'
> {
  input: Input;
}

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
>(definition: ToolDefinition<Input, Execution>): ToolDefinition<Input, Execution>;
/**
 * Describes a tool whose `input` is a DTO class or a Standard Schema. In the definition that it gives,
 * `input` is a zod schema that stands for it.
 *
 * @example
 * const createUser = defineTool({
 *   id: 'users.create',
 *   description: 'Create a user.',
 *   input: CreateUserDto,
 *   effect: 'mutation',
 * });
 */
export function defineTool<
  Input extends OtherInput,
  Execution extends ToolExecution = 'at-most-once',
>(
  definition: OtherDefinition<Input, Execution>,
): ToolDefinition<z.ZodType<OutputOf<Input>>, Execution>;
export function defineTool(definition: { input: unknown }): { input: unknown } {
  const input = asZodSchema(definition.input);
  return input === definition.input ? definition : { ...definition, input };
}

/** The library's own tool for agents with `allowQuestions`. A person's answer is its result. */
export const askTool = defineTool({
  id: 'assistant.ask',
  description:
    'Let the person pick one of a few choices, when you cannot go on without it. Never use it to ask for approval.',
  input: z.object({
    question: z.string().trim().min(1).max(1000),
    choices: z
      .array(z.string().trim().min(1).max(200))
      .min(2)
      .max(6)
      .refine((choices) => new Set(choices).size === choices.length, 'must all be different'),
  }),
  effect: 'read-only',
});

const MAX_REPORT_MS = 365 * 24 * 60 * 60_000;

const zodSchema = z.custom<z.ZodType>(isZodSchema, 'must be a zod 4 schema');

const inputSchema = z.preprocess(
  asZodSchema,
  z.custom<z.ZodType>(isZodSchema, 'must be a zod 4 schema, a DTO class or a Standard Schema'),
);

/** What a tool has unless it says otherwise. */
export const TOOL_DEFAULTS = {
  version: 1,
  classification: 'internal',
  retentionCategory: 'default',
  exposure: ['agent'] as readonly ('agent' | 'mcp')[],
  untrustedOutput: false,
  reachesOutside: false,
  allowAgentGrant: false,
} as const;

export const toolDefinitionSchema = z
  .strictObject({
    id: z
      .string()
      .regex(
        /^[a-z][\w-]*(\.[\w-]+)*$/i,
        'must be letters, digits, dashes and underscores, joined by dots',
      )
      .max(200),
    version: z.int32().min(1).default(TOOL_DEFAULTS.version),
    description: z.string().trim().min(1, 'is empty'),
    displayName: localizedSchema.optional(),
    input: inputSchema,
    output: zodSchema.optional(),
    display: z.unknown().optional(),
    effect: z.enum(['read-only', 'mutation']),
    policy: z.string().optional(),
    subject: functionSchema<(input: unknown) => unknown>().optional(),
    approval: z.enum(['required', 'none']).optional(),
    approvalPolicy: z
      .custom<ApprovalPolicyReference | ((input: unknown) => ApprovalPolicyReference | undefined)>()
      .optional(),
    proposalKey: functionSchema<(input: unknown) => string>().optional(),
    executeInApplication: z
      .strictObject({ reportWithinMs: z.int().min(1).max(MAX_REPORT_MS) })
      .optional(),
    execution: z.enum(['transactional', 'idempotent', 'at-most-once']).optional(),
    preview: z.literal('rehearsal').optional(),
    classification: z
      .enum(['public', 'internal', 'confidential', 'restricted'])
      .default(TOOL_DEFAULTS.classification),
    retentionCategory: z.string().min(1).default(TOOL_DEFAULTS.retentionCategory),
    exposure: z
      .array(z.enum(['agent', 'mcp']))
      .readonly()
      .default(TOOL_DEFAULTS.exposure),
    untrustedOutput: z.boolean().default(TOOL_DEFAULTS.untrustedOutput),
    reachesOutside: z.boolean().default(TOOL_DEFAULTS.reachesOutside),
    allowAgentGrant: z.boolean().default(TOOL_DEFAULTS.allowAgentGrant),
  })
  .superRefine((tool, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (tool.preview !== undefined && tool.execution !== 'transactional')
      refuse('preview', 'only a transactional tool can be rehearsed');
    if (tool.effect === 'mutation') return;
    if (tool.approval === 'required') refuse('approval', 'only a mutation is approved');
    if (tool.execution === 'transactional')
      refuse('execution', 'only a mutation gets a transaction');
    for (const field of ['approvalPolicy', 'proposalKey', 'executeInApplication'] as const)
      if (tool[field] !== undefined) refuse(field, 'only a mutation is proposed');
  });

export type ToolSettings = z.output<typeof toolDefinitionSchema>;
