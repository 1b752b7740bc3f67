import { Injectable } from '@nestjs/common';
import {
  type ConversationEntity,
  ConversationsRepository,
  MessagesRepository,
  type MessageWindow,
  SummariesRepository,
  type Summary,
} from '../../conversations/index.js';
import {
  allRows,
  type Condition,
  Database,
  mapRead,
  oneOf,
  type Read,
  Settings,
} from '../../platform/index.js';
import { ToolCallsRepository } from '../../tools/index.js';
import { CALL_ARGUMENT_CHARS, type Past, type StoredMessages } from '../prompt/history.js';
import { TURNS } from './tables.js';

const MAX_UNSUMMARIZED = 200;

/** The messages that come next after a conversation's summary. */
export interface Unsummarized extends StoredMessages {
  conversation: ConversationEntity;
  summary: Summary;
  /** The place before which there is no other. */
  end: number;
}

type Reads<Parts> = { [Name in keyof Parts]: Read<Parts[Name]> };

/** Reads a conversation's past for the model. */
@Injectable()
export class HistoriesRepository {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly summaries: SummariesRepository,
    private readonly calls: ToolCallsRepository,
    private readonly settings: Settings,
  ) {}

  /**
   * The parts of a `Past`, to be read in one statement. `windowOf` is asked for one earlier message
   * more than the model may get, which shows whether any is left out.
   */
  read(conversationId: string, windowOf: (size: number) => MessageWindow): Reads<Past> {
    const maxMessages = this.settings.limits.maxHistoryMessages;
    return {
      ...this.partsOf(windowOf(maxMessages), CALL_ARGUMENT_CHARS),
      stored: mapRead(this.summaries.read(conversationId), (summary) => ({ summary, maxMessages })),
    };
  }

  async findUnsummarized(
    id: string,
    end: number,
    isWanted: Condition,
  ): Promise<Unsummarized | undefined> {
    const span = { start: this.summaries.coveredBefore(id), end };
    const { conversation, ...found } = await this.database.read({
      conversation: this.conversations.readAny(id),
      summary: this.summaries.read(id),
      ...this.partsOf(this.messages.oldestIn(id, span, MAX_UNSUMMARIZED, isWanted), 0),
    });
    const last = found.messages[MAX_UNSUMMARIZED - 1];
    return conversation && { conversation, ...found, end: last ? last.sequence + 1 : end };
  }

  private partsOf(
    { history, turnIds }: Omit<MessageWindow, 'messages'>,
    argumentChars: number,
  ): Reads<StoredMessages> {
    const runs = TURNS.where({ id: oneOf(turnIds), kind: 'run' });
    const failed = TURNS.where({ id: oneOf(turnIds), status: 'failed' });
    return {
      messages: history,
      failedAnswerIds: mapRead(allRows(failed.select(['assistantMessageId'])), (turns) =>
        turns.map(({ assistantMessageId }) => assistantMessageId),
      ),
      runInputs: this.messages.readAnsweredInputs(
        runs.select(['userMessageId', 'assistantMessageId']),
      ),
      calls: this.calls.readForHistory(turnIds, argumentChars),
    };
  }
}
