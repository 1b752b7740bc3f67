import { Injectable } from '@nestjs/common';
import { Audit } from '../audit/audit.service.js';
import { Lifecycle } from '../core/lifecycle.service.js';
import { Database } from '../core/storage/database.service.js';
import { auditDetailsOf } from '../tools/calls/call-identity.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { ToolCatalog } from '../tools/catalog/tool-catalog.service.js';
import { memoryTool } from './own-tools.js';
import { ThreadsRepository } from './threads.repository.js';

/** Gives an agent the tool with which it keeps notes in a thread. */
@Injectable()
export class WorkingMemory {
  constructor(
    private readonly database: Database,
    private readonly threads: ThreadsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly audit: Audit,
    catalog: ToolCatalog,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () =>
      catalog.addOwn(memoryTool, ({ memory }, call) => this.save(memory, call)),
    );
  }

  private async save(memory: string, call: ToolCall): Promise<object> {
    const saved = await this.database.commit(
      this.threads.saveMemory(call.conversationId, memory, this.calls.isStillHeld(call)),
      [this.audit.event('MemoryUpdated', call, auditDetailsOf(call))],
    );
    return { saved: saved !== undefined };
  }
}
