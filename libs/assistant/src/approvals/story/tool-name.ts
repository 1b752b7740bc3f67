import { type CatalogTool, displayNameOf } from '../../tools/index.js';
import type { Presentation } from '../../wire.js';

/** What a proposed call is named. A tool without a name of its own goes by the title of its card. */
export function nameOfCall(
  tool: CatalogTool,
  card: Presentation | null | undefined,
  locale: string,
): string {
  return card && tool.displayName === undefined
    ? card.toolDisplayName
    : displayNameOf(tool, locale);
}
