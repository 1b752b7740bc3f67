import { z } from 'zod';
import { SEARCH_TOOL_ID } from '../../conversations/index.js';
import { abbreviate } from '../../platform/index.js';
import { type CatalogTool, defineTool, isRemoteTool } from '../../tools/index.js';

const MAX_DESCRIPTION_CHARS = 200;
const MAX_GROUPS_CHARS = 2000;

/** The library's own tool for an agent that has more tools than a model is sent. */
export const searchTool = defineTool({
  id: SEARCH_TOOL_ID,
  description:
    'Find more tools. You have many more than are listed, so search before you say that you cannot do or know something. The best matches are added to your tools, and you can then call them. Search once for each thing that you need to do.',
  input: z.object({
    query: z
      .string()
      .trim()
      .min(1)
      .max(500)
      .describe(
        'A few keywords: the action and the kind of object, such as "cancel order". Use the words and the language of <tool-groups>, and leave out names, ids and dates.',
      ),
  }),
  effect: 'read-only',
});

/** What a search tells the model. A stored format, since a turn that goes on reads its ids again. */
export interface SearchResult {
  tools: { id: string; name: string; description?: string }[];
  note?: string;
}

/** `matchCount` is how many tools matched, of which `hits` are the best. */
export function searchResult(hits: readonly CatalogTool[], matchCount: number): SearchResult {
  const tools = hits.map(({ id, offer, description }) => ({
    id,
    name: offer.name,
    // A remote server wrote its own. Left out here, it does not make the result outside text.
    description: isRemoteTool(id) ? undefined : abbreviate(description, MAX_DESCRIPTION_CHARS),
  }));
  if (matchCount === 0) {
    const note =
      'No tool matches. Try other words, or a name from <tool-groups>. If that finds nothing either, say that you have no tool for this.';
    return { tools, note };
  }
  if (matchCount === hits.length) return { tools };
  const note = `These are the best of ${matchCount} matches. If none fits, search with other words.`;
  return { tools, note };
}

/** The words that the application uses for its objects, which a search has to use too. */
export function groupsBlock(tools: readonly CatalogTool[]): string {
  const groups = [...new Set(tools.map(({ id }) => groupOf(id)))].sort();
  let chars = 0;
  const listed = groups.filter((group) => (chars += group.length + 2) <= MAX_GROUPS_CHARS);
  if (listed.length < groups.length) listed.push(`and ${groups.length - listed.length} more`);
  return `<tool-groups>\nSearch to get the tools of these groups: ${listed.join(', ')}\n</tool-groups>`;
}

/** `api.users.find-all` is in `api.users`. Of a remote tool's id only the server's part is ours. */
function groupOf(toolId: string): string {
  const parts = toolId.split('.');
  return parts.slice(0, isRemoteTool(toolId) ? 2 : Math.max(1, parts.length - 1)).join('.');
}
