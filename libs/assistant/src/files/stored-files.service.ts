import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { untilNoneLeft } from '../governance/index.js';
import type { StoredImage } from '../models/index.js';
import {
  asId,
  AssistantError,
  Lifecycle,
  logFailure,
  LOST_RACE,
  Maintenance,
  retryOnLostRace,
  type Write,
} from '../platform/index.js';
import { toFileName } from './file-name.js';
import { HostStore } from './host-store.service.js';
import { inPieces } from './byte-pieces.js';
import type { FileToRead, Summary, TextSink } from './reading/file-reader.service.js';
import {
  FilesRepository,
  MAX_UNSENT_FILES,
  type NewFile,
  type Via,
} from './store/files.repository.js';
import type { Located, StoredFile, TextRange } from './store/tables.js';
import { TextWriter } from './text-writer.js';

/** Retry when another of the person's uploads took the same slot. */
const MAX_ATTEMPTS = 10;

type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** Says what a file holds once its bytes are stored, or throws why it is refused. */
type Examine = (file: FileToRead, text: TextSink) => Promise<Summary>;

function gone(): AssistantError {
  return new AssistantError('assistant-file-not-found');
}

/**
 * Keeps the bytes and the text of conversations' files. It checks nobody's rights. Inside a tool's
 * transaction, give that transaction as `via`, so that no second connection is taken.
 */
@Injectable()
export class StoredFiles {
  constructor(
    private readonly files: FilesRepository,
    private readonly hostStore: HostStore,
    maintenance: Maintenance,
    lifecycle: Lifecycle,
  ) {
    maintenance.register('Deleting files that are left over', async () => {
      const { closing } = lifecycle;
      await untilNoneLeft(() => files.deleteAbandoned(), closing);
      if (hostStore.exists) await hostStore.deleteLeftOver({}, closing);
    });
  }

  /** What people have sent with a message, oldest first. */
  listSent(conversationId: string, via?: Via): Promise<StoredFile[]> {
    return this.files.listSent(conversationId, via);
  }

  /** A file that was sent, or that a tool returned, and never one that waits or was edited away. `id` may be any text. */
  async find(conversationId: string, id: string, via?: Via): Promise<StoredFile | undefined> {
    const file = await this.files.find(conversationId, asId(id), via);
    return file?.status === 'unsent' || file?.status === 'replaced' ? undefined : file;
  }

  /** Holds no connection between two pieces. It throws if the file is deleted meanwhile. */
  async *bytesOf(file: Located, via?: Via): AsyncGenerator<Uint8Array> {
    let size = 0;
    if (file.isWithHost) {
      for await (const piece of this.hostStore.get(file)) {
        size += piece.length;
        if (size > file.size) break;
        yield piece;
      }
      const message = "The application's file store has given other bytes than it got.";
      if (size !== file.size)
        throw new AssistantError('assistant-storage-unavailable', { message });
    }
    while (size < file.size) {
      const piece = await this.files.bytesAt(file.id, size, via);
      if (piece === undefined) throw gone();
      size += piece.length;
      yield piece;
    }
  }

  /** All of it unless a range is given, such as one of `shape.sections`. An image has none. */
  async textOf(file: StoredFile, range?: TextRange, via?: Via): Promise<string> {
    if (file.shape.kind === 'image') return '';
    const { start, end } = range ?? { start: 0, end: file.shape.chars };
    if (start >= end) return '';
    const pieces = await this.files.textPieces(file.id, { start, end }, via);
    if (pieces[0] === undefined) throw gone();
    const text = pieces.map(({ piece }) => piece).join('');
    return text.slice(start - pieces[0].start, end - pieces[0].start);
  }

  /** It is deleted with its call. Not for use inside a transaction, or in a rehearsal. */
  async saveImage(
    call: { id: string; conversationId: string; tenantId: string },
    image: Omit<StoredImage, 'fileId' | 'size'> & {
      fileId?: string;
      name: string;
      bytes: Uint8Array;
    },
  ): Promise<StoredImage> {
    const { id: callId, conversationId, tenantId } = call;
    const { fileId = randomUUID(), name, bytes, mediaType, width, height } = image;
    const file = { id: fileId, conversationId, tenantId, actorId: null, callId, name };
    await this.save(file, [bytes], async () => ({ kind: 'image', mediaType, width, height }));
    return { fileId, mediaType, size: bytes.length, width, height };
  }

  /** If it throws, nothing of the file stays. `writes` commit with the finished file. */
  async save(
    given: Omit<NewFile, 'isWithHost'>,
    bytes: Bytes,
    examine: Examine,
    writes: Write[] = [],
  ): Promise<StoredFile> {
    const file = { ...given, name: toFileName(given.name), isWithHost: this.hostStore.exists };
    await this.begin(file);
    try {
      const size = await this.putBytes(file, bytes);
      const open = async (): Promise<Bytes> => this.bytesOf({ ...file, size });
      const text = new TextWriter((start, piece) => this.putPiece(file.id, start, piece));
      const summary = await examine({ name: file.name, open }, text);
      const shape = await text.finish(summary);
      const status = file.callId === null ? 'unsent' : 'returned';
      const stored = { ...file, status, size, shape, mediaType: summary.mediaType } as const;
      if (!(await this.files.complete(stored, writes))) throw gone();
      return stored;
    } catch (error) {
      // Maintenance finds whatever this leaves.
      await this.files.delete(file.id).then(
        () => this.clearUpAfter(file.id),
        (failure: unknown) => logFailure('Deleting a refused file', failure),
      );
      throw error;
    }
  }

  /** For a file whose row has been deleted. A store that fails now is asked again by maintenance. */
  async clearUpAfter(id: string): Promise<void> {
    if (this.hostStore.exists) await this.hostStore.deleteLeftOver({ id }).catch(() => undefined);
  }

  private async begin(file: NewFile): Promise<void> {
    const attempt = async (): Promise<undefined | typeof LOST_RACE> => {
      if (await this.files.begin(file)) return undefined;
      if (await this.files.hasFreeSlot(file)) return LOST_RACE;
      const message = `You have ${MAX_UNSENT_FILES} files that have not been sent. Send or remove some first.`;
      throw new AssistantError('assistant-too-many-files', { message });
    };
    await retryOnLostRace(MAX_ATTEMPTS, attempt, () => {
      throw new AssistantError('assistant-conversation-not-found');
    });
  }

  /** Gives their number. */
  private async putBytes(file: NewFile, bytes: Bytes): Promise<number> {
    let size = 0;
    if (!file.isWithHost) {
      for await (const piece of inPieces(bytes)) {
        await this.putPiece(file.id, size, piece);
        size += piece.length;
      }
      return size;
    }
    async function* counted(): AsyncGenerator<Uint8Array> {
      for await (const chunk of bytes) {
        size += chunk.length;
        yield chunk;
      }
    }
    await this.hostStore.put(file, counted());
    return size;
  }

  private async putPiece(id: string, start: number, piece: Uint8Array | string): Promise<void> {
    if (!(await this.files.addPiece(id, start, piece))) throw gone();
  }
}
