import { Injectable } from '@nestjs/common';
import {
  allRows,
  ALWAYS,
  anyOf,
  atLeast,
  atMost,
  below,
  condition,
  type Condition,
  Database,
  expression,
  type Expression,
  firstRow,
  mapRead,
  NOW,
  otherThan,
  query,
  type Query,
  type Read,
  type Selection,
  type Write,
} from '../../platform/index.js';
import { inTranscript } from '../messages.js';
import { type MessageContent, MessageEntity, MESSAGES, type StoredPart } from './tables.js';

type NewMessage = Pick<MessageEntity, 'id' | 'conversationId' | 'role' | 'turnId'> &
  Partial<
    Pick<MessageEntity, 'authorKind' | 'authorActorId' | 'clientMessageId' | 'idempotencyKey'>
  > & {
    sequence: number | Expression<number>;
  };

const HISTORY = [
  'id',
  'sequence',
  'role',
  'content',
  'authorKind',
  'authorActorId',
  'keptCallIds',
] as const;

/** No retry or edit has replaced the message. */
export const IS_CURRENT = MESSAGES.matches({ replacedAt: null });
const IS_IN_TRANSCRIPT = anyOf(IS_CURRENT, MESSAGES.matches({ keptCallIds: otherThan(null) }));

export type HistoryMessage = Pick<MessageEntity, (typeof HISTORY)[number]>;

/** The newest messages of a conversation's transcript, oldest first. */
export interface MessageWindow {
  messages: Read<MessageEntity[]>;
  /** Only what the model needs. */
  history: Read<HistoryMessage[]>;
  /** The turns that they belong to. */
  turnIds: Query;
}

/** Without a key it finds nothing, and not the messages that have no key. */
function withKey(
  conversationId: string,
  column: 'clientMessageId' | 'idempotencyKey',
  key: string | undefined,
): Selection<MessageEntity> {
  return MESSAGES.where({ conversationId }, condition`${MESSAGES.c[column]} = ${key ?? null}`);
}

function sequenceOf(id: string | Query): Expression<number> {
  const marked = MESSAGES.as('marked').where({ id: expression`(${id})` });
  return expression`${marked.value('sequence')}`;
}

/** `before` comes from a request, and may be too large for the column's type. */
function isBefore(before: number | undefined): Condition {
  return before === undefined ? ALWAYS : condition`${MESSAGES.c.sequence} < ${before}::bigint`;
}

function transcriptOf(conversationId: string, ...areWanted: Condition[]): Selection<MessageEntity> {
  return MESSAGES.where({ conversationId }, IS_IN_TRANSCRIPT, ...areWanted);
}

function readShown<Row extends HistoryMessage>(rows: Query<Row>): Read<Row[]> {
  return mapRead(allRows(rows), (found) => found.map(inTranscript));
}

@Injectable()
export class MessagesRepository {
  constructor(database: Database) {
    database.register(MessageEntity);
  }

  window(conversationId: string, size: number, before?: number): MessageWindow {
    return this.windowWhere(conversationId, size, isBefore(before));
  }

  /** Whether the transcript has messages before that window. */
  readHasOlder(conversationId: string, size: number, before?: number): Read<boolean> {
    const newest = transcriptOf(conversationId, isBefore(before)).orderBy('-sequence');
    const next = query`${newest.select(['sequence'])} OFFSET ${size} LIMIT 1`;
    return mapRead(allRows(next), (rows) => rows.length > 0);
  }

  /** It ends with the message `lastId`, whatever was posted after that. */
  windowUpTo(
    conversationId: string,
    size: number,
    lastId: string | Query,
    isWanted = ALWAYS,
  ): MessageWindow {
    const isUpToLast = MESSAGES.matches({ sequence: atMost(sequenceOf(lastId)) }, isWanted);
    return this.windowWhere(conversationId, size, isUpToLast);
  }

  /** `isWanted` may use the columns of `MESSAGES_VIEW`. */
  windowWhere(conversationId: string, size: number, isWanted: Condition): MessageWindow {
    const newest = transcriptOf(conversationId, isWanted).orderBy('-sequence').limit(size);
    const oldestFirst = <Row extends HistoryMessage>(rows: Query<Row>): Read<Row[]> =>
      mapRead(readShown(rows), (found) => found.reverse());
    return {
      messages: oldestFirst(newest.select()),
      history: oldestFirst(newest.select(HISTORY)),
      turnIds: newest.select(['turnId']),
    };
  }

  /** The first messages from `start` up to, and without, `end`. */
  oldestIn(
    conversationId: string,
    { start, end }: { start: Expression<number>; end: number },
    size: number,
    isWanted: Condition,
  ): Omit<MessageWindow, 'messages'> {
    const isInSpan = MESSAGES.matches(
      { sequence: atLeast(start) },
      MESSAGES.matches({ sequence: below(end) }),
    );
    const oldest = transcriptOf(conversationId, isInSpan, isWanted).orderBy('sequence').limit(size);
    return { history: readShown(oldest.select(HISTORY)), turnIds: oldest.select(['turnId']) };
  }

  /** What was written for each of `runs`, from its first input on. Each has the place of its answer. */
  readAnsweredInputs(
    runs: Query<{ userMessageId: string; assistantMessageId: string }>,
  ): Read<HistoryMessage[]> {
    const [first, answer] = [MESSAGES.as('first_input'), MESSAGES.as('answer')];
    const { c } = MESSAGES;
    return allRows(query<HistoryMessage>`
      SELECT ${c.id}, ${answer.c.sequence}, ${c.role}, ${c.content},
        ${c.authorKind} AS "authorKind", ${c.authorActorId} AS "authorActorId", ${c.keptCallIds}
      FROM (${runs}) run (first_id, answer_id)
      JOIN ${first} ON ${first.c.id} = first_id
      JOIN ${answer} ON ${answer.c.id} = answer_id
      JOIN ${MESSAGES} ON ${c.conversationId} = ${first.c.conversationId}
        AND ${c.sequence} BETWEEN ${first.c.sequence} AND ${answer.c.sequence}
        AND ${c.turnId} = ${first.c.turnId} AND ${c.role} = 'user'
      ORDER BY ${c.sequence}`);
  }

  readIsSent(conversationId: string, clientMessageId: string | undefined): Read<boolean> {
    return mapRead(this.readSent(conversationId, clientMessageId), (sent) => sent !== undefined);
  }

  readSent(
    conversationId: string,
    clientMessageId: string | undefined,
  ): Read<Pick<MessageEntity, 'id' | 'replacedAt'> | undefined> {
    const sent = withKey(conversationId, 'clientMessageId', clientMessageId);
    return firstRow(sent.select(['id', 'replacedAt']));
  }

  isPosted(conversationId: string, idempotencyKey: string | undefined): Condition {
    return withKey(conversationId, 'idempotencyKey', idempotencyKey).exists();
  }

  readPosted(
    conversationId: string,
    idempotencyKey: string | undefined,
  ): Read<MessageEntity | undefined> {
    return firstRow(withKey(conversationId, 'idempotencyKey', idempotencyKey).select());
  }

  /** It loses the race to a message with the same place or the same key. */
  insert(message: NewMessage, content: MessageContent): Write {
    return MESSAGES.insert({ ...message, content, createdAt: NOW })
      .expecting(...MESSAGES.uniqueIndexes)
      .asWrite();
  }

  setParts(id: string, parts: StoredPart[]): Write {
    return MESSAGES.where({ id })
      .update({ content: { version: 1, parts } })
      .asWrite();
  }

  /** The start of the text that a message ends with. */
  closingWordsOf(id: Expression<string | null>, maxChars: number): Expression<string | null> {
    const words = expression`left(${MESSAGES.c.content} -> 'parts' -> -1 ->> 'text', ${maxChars})`;
    return expression`(${MESSAGES.where({ id }).select([], { words })})`;
  }

  /** What was written for a run, from its first input on. */
  readInputs(conversationId: string, runId: string, firstId: string): Read<MessageEntity[]> {
    const sequence = atLeast(sequenceOf(firstId));
    const inputs = MESSAGES.where({ conversationId, turnId: runId, role: 'user', sequence });
    return allRows(inputs.orderBy('sequence').select());
  }
}
