import { Column, Entity, PrimaryColumn } from 'typeorm';
import { tableOf } from '../../platform/index.js';

/** A part of a file's text, in UTF-16 code units. `end` is the first that is not in it. */
export interface TextRange {
  start: number;
  end: number;
}

/** What reading found. A stored format. */
export type FileShape =
  | { kind: 'image'; width: number; height: number }
  | {
      kind: 'text';
      chars: number;
      /** With a unit, each section has a heading in the text, just before its range. */
      unit?: 'page' | 'sheet';
      sections: (TextRange & { title?: string })[];
    };

@Entity('files')
export class FileEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') conversationId!: string;
  @Column('text') tenantId!: string;
  /** Who uploaded it. */
  @Column('text', { nullable: true }) actorId!: string | null;
  /** The call that returned it. */
  @Column('uuid', { nullable: true }) callId!: string | null;
  /** An upload ends as `sent`, and a tool's image as `returned`. It is `replaced` once edits have left no message with it. */
  @Column('text') status!: 'arriving' | 'unsent' | 'sent' | 'replaced' | 'returned';
  /** Unique among a person's files until it is sent, which makes their limit exact without a counter. */
  @Column('integer', { nullable: true }) slot!: number | null;
  @Column('text') name!: string;
  @Column('text') mediaType!: string;
  @Column('integer') size!: number;
  @Column('json', { nullable: true }) shape!: FileShape | null;
  /** Its bytes are in the host's `@FileStore()`. */
  @Column('boolean') isWithHost!: boolean;
  @Column('timestamptz') createdAt!: Date;
}

/** A file that has arrived whole, and has been read. */
export type StoredFile = Omit<FileEntity, 'shape' | 'slot' | 'createdAt'> & { shape: FileShape };

/** Enough to read a file's bytes. */
export type Located = Pick<StoredFile, 'id' | 'tenantId' | 'size' | 'isWithHost'>;

@Entity('file_bytes')
export class FileBytesEntity {
  @PrimaryColumn('uuid') fileId!: string;
  @PrimaryColumn('integer') start!: number;
  @Column('bytea') piece!: Uint8Array;
}

@Entity('file_texts')
export class FileTextEntity {
  @PrimaryColumn('uuid') fileId!: string;
  @PrimaryColumn('integer') start!: number;
  @Column('text') piece!: string;
}

/**
 * A key that may be in the host's store. It is written before the store gets a byte, and outlives its
 * file until the store has deleted it, so no crash leaves bytes there that nothing knows of.
 */
@Entity('file_keys')
export class FileKeyEntity {
  /** The id that its file has, or had. */
  @PrimaryColumn('uuid') id!: string;
  /** The database empties it when the file is deleted, by whatever statement. */
  @Column('uuid', { nullable: true }) fileId!: string | null;
  @Column('text') tenantId!: string;
  /** While the store is still writing: the time by which it will have stopped. */
  @Column('timestamptz') writtenAt!: Date;
}

export const FILES = tableOf(FileEntity);
export const FILE_BYTES = tableOf(FileBytesEntity);
export const FILE_TEXTS = tableOf(FileTextEntity);
export const FILE_KEYS = tableOf(FileKeyEntity);
