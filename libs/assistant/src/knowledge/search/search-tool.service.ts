import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Agents } from '../../agents/index.js';
import { KNOWLEDGE_TOOL_ID } from '../../conversations/index.js';
import { Briefings, type Contribution, type TurnContext } from '../../engine/index.js';
import { Subjects } from '../../governance/index.js';
import {
  type Actor,
  escapeTags,
  Lifecycle,
  ToolError,
  toSingleLine,
} from '../../platform/index.js';
import { defineTool, type Mandate, type ToolCall, ToolCatalog } from '../../tools/index.js';
import { type Collection, Collections } from '../collections.service.js';
import { AskersRepository } from '../store/askers.repository.js';
import { type FoundPassage, PassageSearch } from './passage-search.service.js';
import { type Sight, sightOf, sightOfOnly } from './sight.js';

const MAX_QUERY_CHARS = 20_000;
const DOCUMENTS_PER_SEARCH = 5;
/** The answer may be spread over one long document. */
const FURTHER_PASSAGES = 3;

const NOTHING_FOUND = 'Nothing matches. Try other words, or say that the documents do not tell.';
const NO_COLLECTION = 'No collection of documents may be searched in this conversation.';

const searchTool = defineTool({
  id: KNOWLEDGE_TOOL_ID,
  description:
    'Search the documents in <collections>, before you answer anything that they may cover. Each passage comes with a mark in `cite`, such as [1]. Write that mark after each statement that rests on the passage. Marks hold only for the turn in which you got them, so search again to cite something from an earlier turn, and never make one up.',
  input: z.object({
    query: z
      .string()
      .max(MAX_QUERY_CHARS)
      .describe(
        'A question or keywords, in the language and the words that the documents would use.',
      ),
  }),
  effect: 'read-only',
  untrustedOutput: true,
});

type Setting = 'chat' | 'thread' | 'consultation';

/** Gives an agent the search in its collections, confined to what everyone who will read the answer may see. */
@Injectable()
export class SearchTool {
  constructor(
    private readonly collections: Collections,
    private readonly passages: PassageSearch,
    private readonly askers: AskersRepository,
    private readonly agents: Agents,
    private readonly subjects: Subjects,
    catalog: ToolCatalog,
    briefings: Briefings,
    lifecycle: Lifecycle,
  ) {
    if (collections.all.length === 0) return;
    lifecycle.on('load', () =>
      catalog.addOwn(searchTool, ({ query }, call, { actor }) => this.search(query, call, actor)),
    );
    briefings.register(({ turn, mandate, frozen }) => (frozen ? {} : this.describe(turn, mandate)));
  }

  private async search(
    query: string,
    call: ToolCall,
    actor: Actor,
  ): Promise<{ passages: FoundPassage[]; note?: string }> {
    const { agentId, tenantId, thread } = call;
    const setting = thread ? (thread.consultation ? 'consultation' : 'thread') : 'chat';
    const collections = await this.usable(agentId, actor, setting);
    if (collections.length === 0) throw new ToolError('ai-tool-not-authorized', NO_COLLECTION);
    const sight = await this.sightFor(call, actor);
    const passages = await this.passages.find(
      { query, collections, tenantId, sight, limit: DOCUMENTS_PER_SEARCH },
      FURTHER_PASSAGES,
    );
    return passages.length > 0 ? { passages } : { passages, note: NOTHING_FOUND };
  }

  private async describe({ agentId, actor }: TurnContext, mandate: Mandate): Promise<Contribution> {
    if (!mandate.offered.some(({ id }) => id === KNOWLEDGE_TOOL_ID)) return {};
    const lines = (await this.usable(agentId, actor, settingOf(mandate))).map(
      ({ id, description }) => `- ${id}: ${escapeTags(toSingleLine(description))}`,
    );
    return { standing: [`<collections>\n${lines.join('\n') || NO_COLLECTION}\n</collections>`] };
  }

  /**
   * Of a thread's readers, present and future, it is only known that they pass its agent's policies.
   * A consultation's answer also goes to the asker's conversation, which has other readers.
   */
  private async usable(agentId: string, actor: Actor, setting: Setting): Promise<Collection[]> {
    const agent = this.agents.get(agentId);
    if (agent === undefined) return [];
    const own = this.collections.all.filter(({ id }) => agent.knowledge?.includes(id));
    if (setting === 'chat') return this.collections.openTo(actor, own);
    const passed = setting === 'thread' ? [...agent.requiredPolicies, ...agent.viewPolicies] : [];
    return own.filter(({ policy }) => policy === undefined || passed.includes(policy));
  }

  private async sightFor(call: ToolCall, actor: Actor): Promise<Sight> {
    const { thread } = call;
    if (thread === null) return sightOf(actor, this.subjects);
    const goesFurther = thread.consultation && (await this.askers.hasWiderReaders(call, thread));
    return sightOfOnly(goesFurther ? undefined : thread.subject);
  }
}

/** A consulted agent has only its asker's rights, and none of its own. */
function settingOf({ confinedTo, authorities }: Mandate): Setting {
  if (confinedTo === undefined) return 'chat';
  return authorities.some(({ source }) => source === 'agent') ? 'thread' : 'consultation';
}
