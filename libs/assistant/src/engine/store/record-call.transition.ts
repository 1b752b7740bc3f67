import { Injectable } from '@nestjs/common';
import { ConversationsRepository, MessagesRepository } from '../../conversations/index.js';
import { Database, NO_CONDITION } from '../../platform/index.js';
import {
  type CallJournal,
  type CatalogTool,
  isRemoteTool,
  type ToolCall,
} from '../../tools/index.js';
import { partFor } from '../turn-events.js';
import type { Turn } from '../turn.js';
import { type Checkpoint, TURNS } from './tables.js';
import { contextOf, mayGoOn } from './turns.repository.js';

/** What a stored turn writes about its calls. */
@Injectable()
export class RecordCall {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
  ) {}

  /** The turn's share of the transition in which the invoker starts or refuses a call. */
  start(turn: Turn, call: ToolCall, tool?: CatalogTool, checkpoint?: Checkpoint): CallJournal {
    const { identity, parts, totals } = turn;
    const writes = [
      this.messages.setParts(identity.assistantMessageId, [...parts, partFor(call, tool)]),
      TURNS.where({ id: identity.id })
        .update({ ...totals, checkpoint, context: checkpoint && contextOf(turn) })
        .asWrite(),
    ];
    if (tool) {
      const brings = { outsideText: tool.untrustedOutput, applicationData: givesData(tool) };
      writes.push(this.conversations.markContents(identity.conversationId, brings));
    }
    return { stillOwns: mayGoOn(identity), writes };
  }

  async markOutsideText(conversationId: string): Promise<void> {
    await this.database.commit(NO_CONDITION, [this.conversations.markOutsideText(conversationId)]);
  }
}

/**
 * A tool that sends outside and answers from outside, as a web search does, gives nothing of the
 * application's. Of the library's own tools, those that read documents and files do.
 */
function givesData({ id, isOwn, reachesOutside, untrustedOutput }: CatalogTool): boolean {
  if (isOwn) return untrustedOutput;
  return !isRemoteTool(id) && !(reachesOutside && untrustedOutput);
}
