import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { FORGET_TOOL_ID, REMEMBER_TOOL_ID } from '../conversations/index.js';
import {
  escapeTags,
  Lifecycle,
  LOST_RACE,
  retryOnLostRace,
  ToolError,
  toSingleLine,
} from '../platform/index.js';
import { defineTool, type ToolCall, ToolCatalog } from '../tools/index.js';
import { MemoriesRepository } from './store/memories.repository.js';
import { MAX_MEMORIES_PER_AGENT, MAX_MEMORY_CHARS, type MemoryEntity } from './store/tables.js';

/** Retry when another of the person's chats took the same slot between our read and our write. */
const MAX_ATTEMPTS = 10;

const rememberTool = defineTool({
  id: REMEMBER_TOOL_ID,
  description:
    'Keep one lasting fact for your later chats with this person: something that they say of themselves, or ask you to keep. Never what you read elsewhere, a passing remark, a secret, or what <memories> has already. To change a fact, forget the old one.',
  input: z.object({
    text: z.string().trim().min(1).max(MAX_MEMORY_CHARS).describe('One short sentence.'),
  }),
  effect: 'mutation',
  execution: 'idempotent',
});

const forgetTool = defineTool({
  id: FORGET_TOOL_ID,
  description: 'Drop one fact about this person, when they ask for that or it no longer holds.',
  input: z.object({
    text: z.string().trim().min(1).max(2000).describe('The fact, as <memories> has it.'),
  }),
  effect: 'mutation',
  execution: 'idempotent',
});

/** Gives an agent the tools with which it keeps facts about the person whom it chats with. */
@Injectable()
export class MemoryTools {
  constructor(
    private readonly memories: MemoriesRepository,
    catalog: ToolCatalog,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () => {
      catalog.addOwn(rememberTool, ({ text }, call) => this.remember(call, toSingleLine(text)));
      catalog.addOwn(forgetTool, ({ text }, call) => this.forget(call, text));
    });
  }

  private remember(call: ToolCall, text: string): Promise<{ remembered: string }> {
    if (text === '') throw new ToolError('ai-tool-invalid-arguments', 'The text is blank.');
    const attempt = async (): Promise<{ remembered: string } | typeof LOST_RACE> => {
      const known = await this.knownTo(call);
      if (known.some((memory) => isSameFact(memory.text, text))) return { remembered: text };
      if (known.length >= MAX_MEMORIES_PER_AGENT)
        throw new ToolError(
          'assistant-memory-full',
          `Not remembered: the memory is full, at ${MAX_MEMORIES_PER_AGENT} facts. Tell the person, and ask what may be forgotten.`,
        );
      let slot = 0;
      while (known.some((memory) => memory.slot === slot)) slot += 1;
      return (await this.memories.add(call, slot, text)) ? { remembered: text } : LOST_RACE;
    };
    return retryOnLostRace(MAX_ATTEMPTS, attempt, () => {
      throw new ToolError('ai-tool-failed', 'Not remembered: the memory is busy. Try again.');
    });
  }

  private async forget(call: ToolCall, text: string): Promise<{ forgotten: string }> {
    const matches = (await this.knownTo(call)).filter((memory) => isSameFact(memory.text, text));
    if (matches[0] === undefined)
      throw new ToolError(
        'ai-tool-invalid-arguments',
        'Nothing was forgotten: no memory has that text. Give it as <memories> has it.',
      );
    await this.memories.forget(matches.map(({ id }) => id));
    return { forgotten: matches[0].text };
  }

  private async knownTo(call: ToolCall): Promise<MemoryEntity[]> {
    const { memories, isEnabled } = await this.memories.list(call, call.agentId);
    if (isEnabled) return memories;
    throw new ToolError('ai-tool-not-authorized', 'The person has turned memory off.');
  }
}

/** The model reads a fact with its tags escaped, and may copy it so. */
function isSameFact(one: string, other: string): boolean {
  const folded = (text: string): string =>
    escapeTags(toSingleLine(text))
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[.。]$/, '');
  return folded(one) === folded(other);
}
