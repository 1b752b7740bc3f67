import { Injectable } from '@nestjs/common';
import { Database } from '../core/storage/database.service.js';
import {
  allRows,
  ALWAYS,
  GUARD_HELD,
  insertWhere,
  json,
  mapRead,
  type Read,
  type Sql,
  sql,
  type Write,
} from '../core/storage/sql.js';
import { type MessageContent, MessageEntity, type StoredPart } from './message.entity.js';

type NewMessage = Pick<MessageEntity, 'id' | 'conversationId' | 'sequence' | 'role' | 'turnId'> &
  Partial<Pick<MessageEntity, 'authorKind' | 'authorActorId' | 'clientMessageId'>>;

export type HistoryMessage = Pick<MessageEntity, 'id' | 'role' | 'content'>;

/** The newest messages of a conversation, oldest first. */
export interface MessageWindow {
  messages: Read<MessageEntity[]>;
  /** Only what the model needs. */
  history: Read<HistoryMessage[]>;
  /** A query for the turns that they belong to. */
  turnIds: Sql;
}

function contentOf(parts: StoredPart[]): Sql {
  return json({ version: 1, parts } satisfies MessageContent);
}

@Injectable()
export class MessagesRepository {
  constructor(database: Database) {
    database.register(MessageEntity);
  }

  window(conversationId: string, size: number, before?: number): MessageWindow {
    const isEarlier = before === undefined ? ALWAYS : sql`sequence < ${before}::bigint`;
    const newest = sql`FROM nhai.messages WHERE conversation_id = ${conversationId} AND ${isEarlier}
      ORDER BY sequence DESC LIMIT ${size}`;
    const oldestFirst = <Row>(query: Sql): Read<Row[]> =>
      mapRead(allRows<Row>(query), (rows) => rows.reverse());
    return {
      messages: oldestFirst(sql`SELECT * ${newest}`),
      history: oldestFirst(sql`SELECT id, role, content ${newest}`),
      turnIds: sql`SELECT turn_id ${newest}`,
    };
  }

  readIsSent(conversationId: string, clientMessageId: string): Read<boolean> {
    const found = allRows(sql`
      SELECT id FROM nhai.messages
      WHERE conversation_id = ${conversationId} AND client_message_id = ${clientMessageId}`);
    return mapRead(found, (rows) => rows.length > 0);
  }

  insert(message: NewMessage, parts: StoredPart[]): Write {
    return insertWhere(
      'messages',
      { ...message, content: contentOf(parts), createdAt: sql`now()` },
      GUARD_HELD,
    );
  }

  setParts(id: string, parts: StoredPart[]): Write {
    return sql`UPDATE nhai.messages SET content = ${contentOf(parts)} WHERE id = ${id} AND ${GUARD_HELD}`;
  }
}
