import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import {
  type JsonObject,
  Languages,
  Lifecycle,
  sha256,
  StartupProblems,
} from '../../platform/index.js';
import {
  askTool,
  type InputOf,
  TOOL_DEFAULTS,
  type ToolDefinition,
  toolDefinitionSchema,
  type ToolSettings,
} from '../definition/tool-definition.js';
import type { HandlerContext } from '../definition/tool.decorators.js';
import { RouteTools } from '../routes/route-tools.service.js';
import type { ToolCall } from '../store/tables.js';
import { DecoratedTools } from './decorated-tools.service.js';
import { EffectMethods } from './effect-methods.service.js';
import { jsonSchemaOf, unfillablePartsOf } from './input-schema.js';
import type { CatalogTool, SuppliedTool, ToolSource } from './tool-source.js';

const MAX_NAME_CHARS = 64;
const SUFFIX_CHARS = 8;

/** These tell whether a tool has changed since its source last gave it. */
const ESSENCE = [
  'version',
  'description',
  'displayName',
  'policy',
  'exposure',
  'consulted',
  'reachesOutside',
] as const;

/** Every tool of the application, from whichever source. */
@Injectable()
export class ToolCatalog {
  private readonly byId = new Map<string, CatalogTool>();
  private readonly byName = new Map<string, CatalogTool>();

  /** The remote servers that exist, whether or not they have tools here. */
  mcpServerIds: readonly string[] = [];

  constructor(
    private readonly decorated: DecoratedTools,
    private readonly routes: RouteTools,
    private readonly problems: StartupProblems,
    private readonly languages: Languages,
    lifecycle: Lifecycle,
    effects: EffectMethods,
  ) {
    lifecycle.on('load', () => {
      decorated.discover();
      routes.discover();
      // No handler runs for it: the invoker hands the call back, for the turn to ask.
      this.addOwn(askTool, () => undefined);
      this.loadFrom(decorated);
      this.loadFrom(routes);
      effects.attach(this);
    });
  }

  /** All but the library's own. */
  get tools(): CatalogTool[] {
    return [...this.byId.values()].filter(({ isOwn }) => !isOwn);
  }

  /** The host's code or the library's has it, as opposed to saved configuration. */
  isDeclared(toolId: string): boolean {
    const isHosts = [this.decorated, this.routes].some(({ declaredIds }) =>
      declaredIds.has(toolId),
    );
    return isHosts || this.get(toolId)?.isOwn === true;
  }

  get(toolId: string): CatalogTool | undefined {
    return this.byId.get(toolId);
  }

  /** By its name for providers or, since history shows the model ids, by its id. */
  named(name: string): CatalogTool | undefined {
    return this.byName.get(name) ?? this.byId.get(name);
  }

  /** The name for providers of a tool that is not in here. No tool that is has the same. */
  freeNameFor(toolId: string): string {
    const name = plainName(toolId);
    return name.length > MAX_NAME_CHARS || this.named(name) ? suffixedName(toolId) : name;
  }

  /** For the `load` stage. A run that was interrupted may make the call again, so it must be idempotent. */
  addOwn<Definition extends ToolDefinition>(
    definition: Definition,
    handle: (input: InputOf<Definition>, call: ToolCall, context: HandlerContext) => unknown,
  ): void {
    const displayName = this.languages.namesOfTool(definition.id) ?? definition.displayName;
    const tool: SuppliedTool = {
      definition,
      settings: toolDefinitionSchema.parse({ ...definition, displayName }),
      checks: [],
      handle: (input, context, call) => handle(input as InputOf<Definition>, call, context),
    };
    this.loadFrom({ name: 'library', isOwn: true, listTools: () => [tool] });
  }

  /**
   * Replaces all the tools of one source. A tool that has not changed stays the same object. So a turn
   * under way can still call it, and is refused any that has changed since it was offered.
   */
  loadFrom(source: ToolSource): void {
    const before = new Map([...this.byId].filter(([, tool]) => tool.source === source));
    for (const { id, offer } of before.values()) {
      this.byId.delete(id);
      this.byName.delete(offer.name);
    }
    const supplied = source.listTools().filter((tool) => this.hasFreeId(tool));
    const suppliedIds = supplied.map(({ definition }) => definition.id);
    const nameOf = providerNames([
      ...new Set([...this.decorated.declaredIds, ...this.byId.keys(), ...suppliedIds]),
    ]);
    const current = supplied.map(({ parameters, settings, ...parts }): CatalogTool => {
      const tool = { ...(settings ?? { ...TOOL_DEFAULTS, ...parts.definition }), ...parts };
      const { id, description, where = id } = tool;
      const name = nameOf(id);
      const known = before.get(id);
      if (
        known?.offer.name === name &&
        ESSENCE.every((key) => isDeepStrictEqual(known[key], tool[key]))
      )
        return known;
      parameters ??= this.parametersOf(tool, where);
      const offer = { toolId: id, name, description, parameters };
      return { ...tool, where, source, isOwn: source.isOwn === true, offer };
    });
    for (const tool of current) {
      this.byId.set(tool.id, tool);
      this.byName.set(tool.offer.name, tool);
    }
  }

  /** Otherwise a later source could put its own code behind an id that people have approved calls of. */
  private hasFreeId({ definition: { id }, where = id }: SuppliedTool): boolean {
    const other = this.byId.get(id);
    if (other) this.problems.add(where, `the tool id "${id}" is also used by ${other.where}`);
    return other === undefined;
  }

  private parametersOf({ input }: ToolSettings, where: string): JsonObject {
    try {
      const schema = jsonSchemaOf(input);
      for (const { path, problem } of unfillablePartsOf(input, schema))
        this.problems.add(`${where}.input${path}`, problem);
      return schema;
    } catch (error) {
      this.problems.add(`${where}.input`, `has no JSON Schema: ${(error as Error).message}`);
      return {};
    }
  }
}

function plainName(toolId: string): string {
  return toolId.replace(/[^\w-]/g, '_');
}

/** Gives the name that providers accept for one of `allIds`. It does not depend on their order. */
export function providerNames(allIds: readonly string[]): (toolId: string) => string {
  const uses = new Map<string, number>();
  for (const name of allIds.map(plainName)) uses.set(name, (uses.get(name) ?? 0) + 1);
  return (toolId) => {
    const name = plainName(toolId);
    return name.length <= MAX_NAME_CHARS && uses.get(name) === 1 ? name : suffixedName(toolId);
  };
}

function suffixedName(toolId: string): string {
  const suffix = sha256(toolId).slice(0, SUFFIX_CHARS);
  return `${plainName(toolId).slice(0, MAX_NAME_CHARS - SUFFIX_CHARS - 1)}_${suffix}`;
}
