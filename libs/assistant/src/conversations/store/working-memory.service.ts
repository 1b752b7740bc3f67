import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Audit } from '../../governance/index.js';
import { Database, expression, Lifecycle, NOW } from '../../platform/index.js';
import {
  auditDetailsOf,
  defineTool,
  type ToolCall,
  ToolCallsRepository,
  ToolCatalog,
} from '../../tools/index.js';
import { CONVERSATIONS } from './tables.js';

const MAX_MEMORY_CHARS = 8000;

export const memoryTool = defineTool({
  id: 'assistant.memory.update',
  description:
    'Replace your working memory for this subject. Your next run starts from it, and everyone who reads the subject can see it.',
  input: z.object({ memory: z.string().max(MAX_MEMORY_CHARS) }),
  effect: 'read-only',
});

/** Gives an agent the tool with which it keeps notes in a thread. */
@Injectable()
export class WorkingMemory {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly calls: ToolCallsRepository,
    catalog: ToolCatalog,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () =>
      catalog.addOwn(memoryTool, ({ memory }, call) => this.save(call, memory)),
    );
  }

  /** Nothing is saved if the call is outside any thread, or has passed to another holder. */
  private async save(call: ToolCall, memory: string): Promise<{ saved: boolean }> {
    const id = expression<string>`${call.conversationId}`;
    const thread = CONVERSATIONS.where({ id }, this.calls.isStillHeld(call));
    const saved = await this.database.commit(
      thread.update({ memory, memoryUpdatedAt: NOW }).asGuard(),
      [this.audit.event('MemoryUpdated', call, auditDetailsOf(call))],
    );
    return { saved: saved !== undefined };
  }
}
