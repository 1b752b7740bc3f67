import type { ToolOffer } from './model-call.js';

const REFUSED_AT_THE_ROOT = ['oneOf', 'anyOf', 'allOf', 'enum', 'not'];

/** The tools whose schema one model does not accept. A single one would fail every request. */
export class RefusedTools {
  /** By identity: a tool whose schema has changed is a new offer, and gets a new chance. */
  private readonly refused = new WeakSet<ToolOffer>();
  private readonly reportedIds = new Set<string>();

  constructor(private readonly report: (toolId: string) => void) {}

  add(tool: ToolOffer): void {
    this.refused.add(tool);
    if (this.reportedIds.has(tool.toolId)) return;
    this.reportedIds.add(tool.toolId);
    this.report(tool.toolId);
  }

  without(tools: readonly ToolOffer[]): ToolOffer[] {
    for (const tool of tools) if (schemaProblem(tool) !== undefined) this.add(tool);
    return tools.filter((tool) => !this.refused.has(tool));
  }
}

/** What providers are known to refuse, without asking one. */
export function schemaProblem({ parameters }: ToolOffer): string | undefined {
  const keyword = REFUSED_AT_THE_ROOT.find((key) => key in parameters);
  if (keyword) return `Providers refuse an input schema with "${keyword}" at its root.`;
  if (parameters.type !== 'object') return 'Providers refuse an input schema that is no object.';
  return undefined;
}
