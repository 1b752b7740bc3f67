import { Injectable } from '@nestjs/common';
import { CONVERSATIONS_VIEW } from '../../conversations/index.js';
import { deleteUnlocked } from '../../governance/index.js';
import {
  above,
  ALWAYS,
  anyOf,
  atMost,
  below,
  condition,
  type Condition,
  Database,
  expression,
  fromNow,
  list,
  name,
  noneOf,
  NOW,
  oneOf,
  type OpenTransaction,
  otherThan,
  query,
  type Query,
  type Selection,
  sql,
  type Write,
} from '../../platform/index.js';
import { TOOL_CALLS_VIEW, type ToolCall } from '../../tools/index.js';
import {
  FILE_BYTES,
  FILE_KEYS,
  FILE_TEXTS,
  FileBytesEntity,
  FileEntity,
  FileKeyEntity,
  FILES,
  FileTextEntity,
  type StoredFile,
  type TextRange,
} from './tables.js';

export const MAX_UNSENT_FILES = 50;
/** For a file to arrive and be read. */
export const ARRIVAL_TIMEOUT_MS = 30 * 60_000;
export const TEXT_PIECE_CHARS = 128 * 1024;

/** Twice the time-out, so that nothing is still at work on what is then taken for abandoned. */
const ABANDONED_AFTER_MS = 2 * ARRIVAL_TIMEOUT_MS;
const UNSENT_LIFETIME_MS = 24 * 60 * 60_000;
export const FILES_PER_BATCH = 20;
const SLICE_BYTES = 12 * 1024;

/** A tool's open transaction. Its handler reads there, since it may not wait for a second connection. */
export type Via = Pick<OpenTransaction, 'query'>;

export type NewFile = Pick<
  FileEntity,
  'id' | 'conversationId' | 'tenantId' | 'actorId' | 'callId' | 'name' | 'isWithHost'
>;

type Uploader = Pick<FileEntity, 'conversationId' | 'actorId'>;

const KEYS = [
  'id',
  'conversationId',
  'tenantId',
  'actorId',
  'callId',
  'status',
  'name',
  'mediaType',
  'size',
  'shape',
  'isWithHost',
] as const;

/** As one text, which every library that a host's transaction may come from gives back alike. */
const AS_JSON = expression<string>`json_build_object(${list(
  KEYS.map((key) => sql`${name(`'${key}'`)}, ${FILES.c[key]}`),
)})::text`;

function freeSlots({ tenantId, actorId }: NewFile): Query {
  const taken = FILES.where({ tenantId, actorId, slot: otherThan(null) }).select(['slot']);
  return query`SELECT generate_series(1, ${MAX_UNSENT_FILES}::integer) AS slot EXCEPT ${taken}`;
}

function sendable({ conversationId, actorId }: Uploader, ids: string[]): Selection<FileEntity> {
  const status = oneOf(['unsent', 'sent', 'replaced']);
  return FILES.where({ id: oneOf(ids), conversationId, actorId, status });
}

@Injectable()
export class FilesRepository {
  constructor(private readonly database: Database) {
    database.register(FileEntity, FileBytesEntity, FileTextEntity, FileKeyEntity);
  }

  /** False if the uploader has no free slot, another upload took the same, or the conversation or call is gone. */
  async begin(file: NewFile): Promise<boolean> {
    const { id, conversationId, tenantId, actorId, callId } = file;
    const free = freeSlots(file);
    // At random, so that simultaneous uploads rarely want the same.
    const slot = expression<number>`(SELECT slot FROM (${free}) free ORDER BY random() LIMIT 1)`;
    const blank = { status: 'arriving', mediaType: '', size: 0, createdAt: NOW } as const;
    const insertion = FILES.insert(
      { ...file, ...blank, slot: actorId === null ? null : slot },
      actorId === null ? ALWAYS : condition`EXISTS (${free})`,
      CONVERSATIONS_VIEW.where({ id: conversationId }).lockFor('KEY SHARE').exists(),
      callId === null ? ALWAYS : TOOL_CALLS_VIEW.where({ id: callId }).exists(),
    );
    const key = { id, fileId: id, tenantId, writtenAt: fromNow(ABANDONED_AFTER_MS) };
    const writes = file.isWithHost ? [FILE_KEYS.insert(key).asWrite()] : [];
    return (await this.database.commit(insertion.unlessTaken().asGuard(), writes)) !== undefined;
  }

  hasFreeSlot(file: NewFile): Promise<boolean> {
    return this.database.holds(condition`EXISTS (${freeSlots(file)})`);
  }

  /** False if the file has been deleted meanwhile. */
  async addPiece(fileId: string, start: number, piece: Uint8Array | string): Promise<boolean> {
    const isThere = FILES.where({ id: fileId }).lockFor('KEY SHARE').exists();
    const insertion =
      typeof piece === 'string'
        ? FILE_TEXTS.insert({ fileId, start, piece }, isThere).alone()
        : FILE_BYTES.insert({ fileId, start, piece }, isThere).alone();
    return (await this.database.rows(insertion)).length > 0;
  }

  /** False if the file has been deleted meanwhile. */
  async complete(
    { id, status, mediaType, size, shape }: StoredFile,
    writes: Write[],
  ): Promise<boolean> {
    const arriving = FILES.where({ id, status: 'arriving' });
    const change = arriving.update({ status, mediaType, size, shape });
    return (await this.database.commit(change.asGuard(), writes)) !== undefined;
  }

  async find(conversationId: string, id: string, via?: Via): Promise<StoredFile | undefined> {
    const file = FILES.where({ id, conversationId, status: otherThan('arriving') });
    return (await this.filesIn(file, via))[0];
  }

  async findCall(
    id: string,
  ): Promise<Pick<ToolCall, 'toolId' | 'classification' | 'thread'> | undefined> {
    const call = TOOL_CALLS_VIEW.where({ id }).select(['toolId', 'classification', 'thread']);
    return (await this.database.rows(call))[0];
  }

  listSent(conversationId: string, via?: Via): Promise<StoredFile[]> {
    const sent = FILES.where({ conversationId, status: 'sent' });
    return this.filesIn(sent.orderBy('createdAt', 'id'), via);
  }

  findSendable(uploader: Uploader, ids: string[]): Promise<StoredFile[]> {
    return this.filesIn(sendable(uploader, ids));
  }

  /** For the statement that stores a message. The condition's lock makes a removal wait, and then fail. */
  sending(uploader: Uploader, ids: string[]): { areThere: Condition; markSent: Write } {
    const locked = sendable(uploader, ids).orderBy('id').lockFor('NO KEY UPDATE').select(['id']);
    const unsent = FILES.where({ id: oneOf(ids), status: oneOf(['unsent', 'replaced']) });
    return {
      areThere: condition`cardinality(ARRAY(${locked})) = ${ids.length}::integer`,
      markSent: unsent.update({ status: 'sent', slot: null }).asWrite(),
    };
  }

  /** For an edit: all that was sent in the conversation, but for the files of earlier messages and of the edit itself. */
  replaceAllBut(conversationId: string, earlierIds: Query, ownIds: string[]): Write {
    return FILES.where(
      { conversationId, status: 'sent', id: noneOf(earlierIds) },
      FILES.matches({ id: noneOf(ownIds) }),
    )
      .update({ status: 'replaced' })
      .asWrite();
  }

  /** In short rows of Base64. For one long row the driver allocates several times its size, which piles up between collections. */
  async bytesAt(fileId: string, start: number, via?: Via): Promise<Uint8Array | undefined> {
    const { piece } = FILE_BYTES.c;
    const slices = query<{ slice: string; size: number }>`
      SELECT encode(substring(${piece} FROM place FOR ${SLICE_BYTES}::integer), 'base64') AS slice, length(${piece}) AS size
      FROM ${FILE_BYTES}, generate_series(1, length(${piece}), ${SLICE_BYTES}::integer) place
      WHERE ${FILE_BYTES.matches({ fileId, start })} ORDER BY place`;
    const rows = await this.rows(slices, via);
    if (rows[0] === undefined) return undefined;
    const bytes = Buffer.alloc(rows[0].size);
    for (const [at, { slice }] of rows.entries()) bytes.write(slice, at * SLICE_BYTES, 'base64');
    return bytes;
  }

  /** The pieces that hold any of the range, in order. */
  textPieces(
    fileId: string,
    { start, end }: TextRange,
    via?: Via,
  ): Promise<Pick<FileTextEntity, 'start' | 'piece'>[]> {
    const pieces = FILE_TEXTS.where(
      { fileId, start: above(start - TEXT_PIECE_CHARS) },
      FILE_TEXTS.matches({ start: below(end) }),
    );
    return this.rows(pieces.orderBy('start').select(['start', 'piece']), via);
  }

  async delete(id: string): Promise<void> {
    await this.database.rows(FILES.where({ id }).delete().alone());
  }

  async deleteUnsent(
    { conversationId, actorId }: Uploader,
    id: string,
    record: Write,
  ): Promise<boolean> {
    const own = FILES.where({ id, conversationId, actorId, status: 'unsent' });
    return (await this.database.commit(own.delete().asGuard(), [record])) !== undefined;
  }

  /** One batch of those that a crash cut short, that nobody sent, or that no longer can be sent. */
  deleteAbandoned(): Promise<unknown[]> {
    const isInDeletedChat = CONVERSATIONS_VIEW.where({
      id: FILES.c.conversationId,
      archivedAt: otherThan(null),
    }).exists();
    const abandoned = FILES.where(
      { status: oneOf(['arriving', 'unsent']) },
      anyOf(
        FILES.matches({ status: 'arriving', createdAt: below(fromNow(-ABANDONED_AFTER_MS)) }),
        FILES.matches({ createdAt: below(fromNow(-UNSENT_LIFETIME_MS)) }),
        isInDeletedChat,
      ),
    );
    return this.database.rows(deleteUnlocked(FILES, abandoned.limit(FILES_PER_BATCH)));
  }

  async markKeyWritten(id: string): Promise<void> {
    await this.database.rows(FILE_KEYS.where({ id }).update({ writtenAt: NOW }).alone());
  }

  /** One batch of the keys whose file is gone, and that the store is not writing. */
  findLeftKeys(
    which: Partial<Pick<FileKeyEntity, 'id' | 'tenantId'>>,
    afterId?: string,
  ): Promise<Pick<FileKeyEntity, 'id' | 'tenantId'>[]> {
    const left = FILE_KEYS.where(
      { ...which, fileId: null, writtenAt: atMost(NOW) },
      afterId === undefined ? ALWAYS : FILE_KEYS.matches({ id: above(afterId) }),
    );
    return this.database.rows(left.orderBy('id').limit(FILES_PER_BATCH).select(['id', 'tenantId']));
  }

  async forgetKey(id: string): Promise<void> {
    await this.database.rows(FILE_KEYS.where({ id }).delete().alone());
  }

  private async filesIn(files: Selection<FileEntity>, via?: Via): Promise<StoredFile[]> {
    const rows = await this.rows(files.select([], { file: AS_JSON }), via);
    return rows.map(({ file }) => JSON.parse(file) as StoredFile);
  }

  /** A host's transaction does not rename columns, so each name must be one word. */
  private async rows<Row>(statement: Query<Row>, via?: Via): Promise<Row[]> {
    if (via === undefined) return this.database.rows(statement);
    const { text, parameters } = this.database.prepare(statement);
    return (await via.query(text, parameters as string[])) as Row[];
  }
}
