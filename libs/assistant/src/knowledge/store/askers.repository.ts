import { Injectable } from '@nestjs/common';
import { SYSTEM_TYPE } from '../../governance/index.js';
import { Database, otherThan } from '../../platform/index.js';
import { type ThreadFacts, TOOL_CALLS_VIEW, type ToolCall } from '../../tools/index.js';

@Injectable()
export class AskersRepository {
  constructor(private readonly database: Database) {}

  /**
   * Whether a consulted agent's answer may reach people without a role on its subject. Only a thread
   * on the application as a whole can ask about another subject than its own. Its question is then an
   * open call of the conversation in which the chain of consultations began.
   */
  async hasWiderReaders({ conversationId }: ToolCall, { subject }: ThreadFacts): Promise<boolean> {
    if (conversationId === null) return true;
    const open = TOOL_CALLS_VIEW.where({ conversationId, endedAt: null, thread: otherThan(null) });
    return (await this.database.rows(open.select(['thread']))).some(
      ({ thread }) =>
        thread?.subject.type === SYSTEM_TYPE &&
        (subject.type !== SYSTEM_TYPE || subject.id !== thread.subject.id),
    );
  }
}
