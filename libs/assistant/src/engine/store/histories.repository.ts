import { Injectable } from '@nestjs/common';
import { PROPOSALS_VIEW } from '../../approvals/index.js';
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
  condition,
  type Condition,
  Database,
  expression,
  mapRead,
  oneOf,
  type Query,
  type Read,
  Settings,
} from '../../platform/index.js';
import {
  isPlan,
  MAX_PREVIEW_CHARS,
  type PastCall,
  TOOL_CALLS_VIEW as CALLS,
  ToolCallsRepository,
} from '../../tools/index.js';
import {
  CALL_ARGUMENT_CHARS,
  type KeptChange,
  type Past,
  type StoredMessages,
} from '../prompt/history.js';
import { TURNS } from './tables.js';

const MAX_UNSUMMARIZED = 200;

/** The messages that come next after a conversation's summary. */
export interface Unsummarized extends StoredMessages {
  conversation: ConversationEntity;
  summary: Summary;
  /** The place before which there is no other. */
  end: number;
}

/** Of a call of `TOOL_CALLS_VIEW`. The status is written out, so that the planner can use the index of undos. */
const IS_UNDONE = PROPOSALS_VIEW.where(
  { undoOf: CALLS.c.approvalId },
  condition`${PROPOSALS_VIEW.c.status} = 'executed'`,
).exists();

function readChanges(ids: Query | string[]): Read<PastCall[]> {
  const changes = CALLS.where({ id: oneOf(ids) }).select(
    ['id', 'toolId', 'classification', 'status'],
    {
      arguments: expression<string>`left(${CALLS.c.arguments}, ${MAX_PREVIEW_CHARS + 1})`,
      resultCode: expression<
        string | null
      >`CASE WHEN ${IS_UNDONE} THEN 'undone since' ELSE ${CALLS.c.resultCode} END`,
    },
  );
  return mapRead(allRows(changes), (calls) => calls.filter((call) => !isPlan(call)));
}

type Reads<Parts> = { [Name in keyof Parts]: Read<Parts[Name]> };

/** Reads a conversation's past for the model. */
@Injectable()
export class HistoriesRepository {
  readonly isUndone = IS_UNDONE;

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
  read(
    conversationId: string,
    windowOf: (size: number) => Omit<MessageWindow, 'messages'>,
  ): Reads<Past> {
    const maxMessages = this.settings.limits.maxHistoryMessages;
    return {
      ...this.partsOf(windowOf(maxMessages), CALL_ARGUMENT_CHARS),
      stored: mapRead(this.summaries.read(conversationId), (summary) => ({ summary, maxMessages })),
    };
  }

  /** In the order of `places`, which has the sequence of its answer for each call's id. */
  async findChanges(places: ReadonlyMap<string, number>): Promise<KeptChange[]> {
    if (places.size === 0) return [];
    const { changes } = await this.database.read({ changes: readChanges([...places.keys()]) });
    return [...places].flatMap(([id, sequence]) =>
      changes.filter((change) => change.id === id).map((change) => ({ ...change, sequence })),
    );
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
    { history, turnIds, keptCallIds }: Omit<MessageWindow, 'messages'>,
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
      changes: readChanges(keptCallIds),
    };
  }
}
