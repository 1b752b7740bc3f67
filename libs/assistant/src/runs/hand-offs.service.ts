import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { CodeAgents } from '../agents/index.js';
import { ConversationsRepository, found, handOffToolId } from '../conversations/index.js';
import {
  Database,
  hashJson,
  Languages,
  Lifecycle,
  Settings,
  ToolError,
} from '../platform/index.js';
import {
  causeOf,
  defineTool,
  type ToolCall,
  ToolCallsRepository,
  ToolCatalog,
} from '../tools/index.js';
import type { RunInput } from './run-input.js';
import { RunIntake } from './run-intake.service.js';
import { RunsRepository } from './store/runs.repository.js';

/** Gives agents the tools with which they start each other. */
@Injectable()
export class HandOffs {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly runs: RunsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly intake: RunIntake,
    private readonly agents: CodeAgents,
    private readonly catalog: ToolCatalog,
    private readonly settings: Settings,
    private readonly languages: Languages,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('load', () => this.load());
  }

  private load(): void {
    const targetIds = this.agents.all.flatMap(({ settings }) => settings.run?.handOffTo ?? []);
    for (const { id, settings } of this.agents.all) {
      if (!targetIds.includes(id)) continue;
      const { displayName, description } = settings;
      const tool = defineTool({
        id: handOffToolId(id),
        displayName: this.languages.inEach(({ agents }) => agents.handOff(displayName)),
        description: `Start the agent "${displayName}" on this subject. It sees only your message, and does not answer you. ${description ?? ''}`,
        input: z.object({
          message: z.string().trim().min(1).max(this.settings.limits.maxMessageChars),
        }),
        effect: 'read-only',
      });
      this.catalog.addOwn(tool, ({ message }, call) => this.handOff(id, message, call));
    }
  }

  private async handOff(agentId: string, text: string, call: ToolCall): Promise<object> {
    const { thread: facts, conversationId, tenantId } = call;
    if (facts === null || conversationId === null)
      throw new Error('A hand-off was made outside a thread.');
    const { thread, run } = await this.database.read({
      thread: this.conversations.readAny(conversationId),
      run: this.runs.read(facts.runId),
    });
    const { subject, initiatorIds, isUnattended } = facts;
    const input: RunInput = {
      source: 'hand-off',
      triggerId: `hand-off:${call.agentId}`,
      whenBusy: 'coalesce',
      agentId,
      subject,
      tenantId,
      text,
      initiatorIds,
      // Not the call's id, which is another when a run makes the call again after a crash.
      deduplicationKey: hashJson([call.turnId, agentId, text]),
      cause: causeOf(call),
      handOff: {
        depth: (run?.depth ?? 0) + 1,
        isUnattended,
        hasOutsideText: found(thread).hasOutsideText,
      },
    };
    const { outcome, reasonCode } = await this.intake.accept(input, this.calls.isStillHeld(call));
    if (reasonCode !== null)
      throw new ToolError(reasonCode, 'The agent cannot take this work now.');
    return { outcome };
  }
}
