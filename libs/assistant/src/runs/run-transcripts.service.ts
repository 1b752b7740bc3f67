import { Injectable } from '@nestjs/common';
import type { StoredPart } from '../conversations/message.entity.js';
import { type HistoryMessage, MessagesRepository } from '../conversations/messages.repository.js';
import { Settings } from '../core/options/settings.service.js';
import { Database } from '../core/storage/database.service.js';
import { sql } from '../core/storage/sql.js';
import type { TranscriptEntry } from '../models/model-call.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { inputText, replay, SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import type { RunEntity } from './run.entity.js';
import { RunsRepository } from './runs.repository.js';

/** What a run's model reads of its thread, and what the run has written so far. */
@Injectable()
export class RunTranscripts {
  constructor(
    private readonly database: Database,
    private readonly runs: RunsRepository,
    private readonly messages: MessagesRepository,
    private readonly calls: ToolCallsRepository,
    private readonly settings: Settings,
  ) {}

  /** Its inputs come last, as one message, whatever was written in the thread between them. */
  async of(
    run: RunEntity,
    answerId: string,
  ): Promise<{ history: HistoryMessage[]; transcript: TranscriptEntry[]; parts: StoredPart[] }> {
    const { conversationId } = run;
    const window = this.messages.windowUpTo(
      conversationId,
      this.settings.limits.maxHistoryMessages - 1,
      sql`${answerId}`,
      this.runs.isHistoryFor(null),
    );
    const { history, calls, inputs, answer } = await this.database.read({
      history: window.history,
      calls: this.calls.readForHistory(window.turnIds, SUMMARY_ARGUMENT_CHARS),
      inputs: this.messages.readInputs(conversationId, run.inputsOf, run.firstInputId),
      answer: this.messages.windowUpTo(conversationId, 1, sql`${answerId}`).history,
    });
    const asked = { role: 'user', text: inputs.map(inputText).join('\n\n') } as const;
    return {
      history,
      transcript: [...replay(history, calls, true), asked],
      parts: answer[0]?.content.parts ?? [],
    };
  }
}
