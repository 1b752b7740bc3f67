import { Injectable } from '@nestjs/common';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import type { Actor } from '../core/actor.js';
import { Settings } from '../core/options/settings.service.js';
import { Database } from '../core/storage/database.service.js';
import type { TranscriptEntry } from '../models/model-call.js';
import { RunsRepository } from '../runs/runs.repository.js';
import type { ResolvedSubject } from '../subjects/subject.js';
import { ConversationAccess } from '../threads/conversation-access.service.js';
import { REDACTED } from '../tools/calls/tool-call-view.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { Briefings } from '../turns/briefings.service.js';
import { applicationBlocks } from '../turns/prompt/application-messages.js';
import { replay, SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import { threadBlocks } from '../turns/prompt/thread-blocks.js';

export interface Knowledge {
  history: TranscriptEntry[];
  blocks: string[];
  hasOutsideText: boolean;
}

/** What a consulted agent knows of its thread: as much as the asker could read there. */
@Injectable()
export class ThreadKnowledge {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly calls: ToolCallsRepository,
    private readonly runs: RunsRepository,
    private readonly briefings: Briefings,
    private readonly access: ConversationAccess,
    private readonly settings: Settings,
  ) {}

  async of(threadId: string, about: ResolvedSubject, asker: Actor): Promise<Knowledge> {
    const window = this.messages.windowWhere(
      threadId,
      this.settings.limits.maxHistoryMessages - 1,
      this.runs.isHistoryFor(null),
    );
    const [{ thread, history, calls, runs }, maySeeTool] = await Promise.all([
      this.database.read({
        thread: this.conversations.readAny(threadId),
        history: window.history,
        calls: this.calls.readForHistory(window.turnIds, SUMMARY_ARGUMENT_CHARS),
        runs: this.briefings.readEarlierRuns(threadId),
      }),
      this.access.toolSightOf(asker),
    ]);
    const seen = calls.map((call) =>
      maySeeTool(call.toolId) ? call : { ...call, arguments: REDACTED },
    );
    return {
      history: replay(history, seen, true),
      blocks: [
        ...threadBlocks({ about, memory: thread?.memory ?? null, runs, rejections: [] }),
        ...applicationBlocks(history),
      ],
      hasOutsideText: thread?.hasOutsideText ?? false,
    };
  }
}
