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
  json,
  mapRead,
  noneOf,
  NOW,
  oneOf,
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
export const IS_IN_TRANSCRIPT = anyOf(
  IS_CURRENT,
  MESSAGES.matches({ keptCallIds: otherThan(null) }),
);

export type HistoryMessage = Pick<MessageEntity, (typeof HISTORY)[number]>;

/** The newest messages of a conversation's transcript, oldest first. */
export interface MessageWindow {
  messages: Read<MessageEntity[]>;
  /** Only what the model needs. */
  history: Read<HistoryMessage[]>;
  /** The turns that they belong to. */
  turnIds: Query;
  /** The calls that are left of its replaced answers. */
  keptCallIds: Query;
}

/** The messages that a retry or an edit replaces. */
export interface Replaced {
  /** Oldest first. */
  messageIds: string[];
  /** By the id of an answer that has made changes. */
  keptCallIds: Record<string, string[]>;
}

function keptCallsOf(messages: Selection<MessageEntity>): Query {
  return query`SELECT unnest(kept_call_ids) FROM (${messages.select(['keptCallIds'])}) kept`;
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
      keptCallIds: keptCallsOf(newest),
    };
  }

  /** The window as it will be once these messages are replaced. */
  windowWithout(
    conversationId: string,
    size: number,
    { messageIds, keptCallIds }: Replaced,
    isWanted: Condition,
  ): Omit<MessageWindow, 'messages'> {
    const goneIds = messageIds.filter((id) => !(id in keptCallIds));
    const stays = MESSAGES.matches({ id: noneOf(goneIds) }, isWanted);
    const window = this.windowWhere(conversationId, size, stays);
    const reduced = (message: HistoryMessage): HistoryMessage =>
      inTranscript({ ...message, keptCallIds: keptCallIds[message.id] ?? message.keptCallIds });
    const newlyKept = Object.values(keptCallIds).flat();
    return {
      history: mapRead(window.history, (messages) => messages.map(reduced)),
      turnIds: window.turnIds,
      keptCallIds: query`${window.keptCallIds} UNION SELECT unnest(${newlyKept}::uuid[])`,
    };
  }

  readOne(id: Query): Read<HistoryMessage | undefined> {
    return firstRow(MESSAGES.where({ id: oneOf(id) }).select(HISTORY));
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
    return {
      history: readShown(oldest.select(HISTORY)),
      turnIds: oldest.select(['turnId']),
      keptCallIds: keptCallsOf(oldest),
    };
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

  replace({ messageIds, keptCallIds }: Replaced): Write {
    const kept = expression<string[] | null>`(
      SELECT array_agg(call_id::uuid)
      FROM json_array_elements_text(${json(keptCallIds)}::json -> ${MESSAGES.c.id}::text) call_id)`;
    return MESSAGES.where({ id: oneOf(messageIds) })
      .update({ replacedAt: NOW, keptCallIds: kept })
      .asWrite();
  }

  /** For a message that is answered again. In a thread its turn decides whose history it is in. */
  moveToTurn(id: string, turnId: string): Write {
    return MESSAGES.where({ id }).update({ turnId }).asWrite();
  }

  /** The files that people's messages before this place have. */
  fileIdsBefore(conversationId: string, place: number): Query {
    const earlier = MESSAGES.matches(
      { conversationId, role: 'user', sequence: below(place) },
      IS_CURRENT,
    );
    return query`
      SELECT (part ->> 'id')::uuid FROM ${MESSAGES}, json_array_elements(${MESSAGES.c.content} -> 'parts') part
      WHERE ${earlier} AND part ->> 'type' = 'file'`;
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
