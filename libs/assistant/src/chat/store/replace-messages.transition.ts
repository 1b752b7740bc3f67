import { Injectable } from '@nestjs/common';
import {
  type FilesToSend,
  type MessageEntity,
  MessagesRepository,
  type Replaced,
  SummariesRepository,
} from '../../conversations/index.js';
import { type Replacement, titleOf, type Turn } from '../../engine/index.js';
import { MessageFiles } from '../../files/index.js';
import { Audit, originOf } from '../../governance/index.js';
import type { Write } from '../../platform/index.js';

/** The share of a retry or an edit in the statement that starts its turn. That statement's guard covers it. */
@Injectable()
export class ReplaceMessages {
  constructor(
    private readonly messages: MessagesRepository,
    private readonly summaries: SummariesRepository,
    private readonly files: MessageFiles,
    private readonly audit: Audit,
  ) {}

  /** No summary covers the last answer, so a retry leaves that alone. */
  forRetry(turn: Turn, replaced: Replaced): Replacement {
    const { id: turnId, userMessageId } = turn.identity;
    return {
      writes: [
        this.messages.replace(replaced),
        this.messages.moveToTurn(userMessageId, turnId),
        this.event('AnswerRetried', turn, replaced),
      ],
    };
  }

  forEdit(
    turn: Turn,
    replaced: Replaced & { message: MessageEntity },
    files: FilesToSend | undefined,
  ): Replacement {
    const { conversationId, sequence, content } = replaced.message;
    const isFirst = !turn.driver.history.earlier.some(({ role }) => role === 'assistant');
    return {
      outdatedTitle: isFirst ? titleOf(content.parts) : undefined,
      writes: [
        this.messages.replace(replaced),
        this.summaries.rewind(conversationId, sequence),
        this.files.replaceFrom(conversationId, sequence, files),
        this.event('MessageEdited', turn, replaced),
      ],
    };
  }

  private event(
    type: 'AnswerRetried' | 'MessageEdited',
    { identity: { id: turnId, conversationId, agentId }, driver }: Turn,
    { messageIds: [messageId] }: Replaced,
  ): Write {
    const origin = originOf(driver.caller, agentId);
    return this.audit.event(type, origin, { conversationId, turnId, messageId });
  }
}
