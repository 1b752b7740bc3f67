import { Injectable } from '@nestjs/common';
import { READ_FILE_TOOL_ID } from '../../conversations/index.js';
import {
  type ActorKey,
  among,
  type AreaRecords,
  type ErasurePart,
  type ExportedRecord,
  exportOf,
  type ExportSource,
  type Finds,
  type FoundIds,
  RecordRegistry,
  type SubjectKey,
  untilNoneLeft,
} from '../../governance/index.js';
import { condition, Database, noneOf, oneOf, otherThan } from '../../platform/index.js';
import { eraseArguments, TOOL_CALLS_VIEW as CALLS } from '../../tools/index.js';
import { HostStore } from '../host-store.service.js';
import { inPieces } from '../byte-pieces.js';
import { StoredFiles } from '../stored-files.service.js';
import { FILES_PER_BATCH, FilesRepository } from './files.repository.js';
import { FILES } from './tables.js';

/** The calls in threads that read one of the actor's files, in whoever's turn. */
function readingsOf(actor: ActorKey, ids: FoundIds): ReturnType<typeof CALLS.where> {
  const namesTheirs = FILES.where(
    { ...actor, conversationId: CALLS.c.conversationId },
    condition`strpos(${CALLS.c.result}, ${FILES.c.id}::text) > 0`,
  );
  return CALLS.where(
    { conversationId: among(ids('threads')), toolId: READ_FILE_TOOL_ID },
    namesTheirs.exists(),
  );
}

/** A file is deleted with its conversation, and a tool's image with its call. */
@Injectable()
export class FileRecords implements AreaRecords {
  constructor(
    registry: RecordRegistry,
    private readonly database: Database,
    private readonly files: FilesRepository,
    private readonly stored: StoredFiles,
    private readonly hostStore: HostStore,
  ) {
    registry.add(this);
  }

  /** A turn that waits has what it read in its checkpoint, and would give that to the model again. */
  findActor(actor: ActorKey, ids: FoundIds): Finds {
    return { work: () => [readingsOf(actor, ids).select(['turnId'])] };
  }

  /** A tool's image is exported where its call's result is. */
  exportActor(actor: ActorKey): ExportSource[] {
    const calls = CALLS.where({ ...actor, classification: noneOf(['confidential', 'restricted']) });
    return [actor, { callId: among(calls.select(['id'])) }].map((whose) => ({
      ...exportOf('file', FILES, {
        where: FILES.matches({ ...whose, status: otherThan('arriving') }),
        columns: ['id', 'conversationId', 'status', 'name', 'mediaType', 'size', 'createdAt'],
        key: ['id'],
      }),
      recordsAfter: ({ conversationId, id }) => this.contentOf(String(conversationId), String(id)),
    }));
  }

  /** What an agent read from their files in a thread goes too. */
  eraseActor(actor: ActorKey, ids: FoundIds): ErasurePart {
    const batch = FILES.where(actor).limit(FILES_PER_BATCH).select(['id']);
    const deletion = FILES.where({ id: oneOf(batch) }).delete();
    const deleteFiles = async (): Promise<void> => {
      await this.database.rows(eraseArguments(readingsOf(actor, ids).select(['id'])));
      await untilNoneLeft(() => this.database.rows(deletion.alone()));
      await this.hostStore.deleteLeftOver({ tenantId: actor.tenantId });
    };
    return { steps: { deleteFiles } };
  }

  eraseSubject({ tenantId }: SubjectKey): ErasurePart {
    return { steps: { deleteFiles: () => this.hostStore.deleteLeftOver({ tenantId }) } };
  }

  async afterExpiry(signal: AbortSignal): Promise<void> {
    if (this.hostStore.exists) await this.hostStore.deleteLeftOver({}, signal);
  }

  private async *contentOf(conversationId: string, fileId: string): AsyncGenerator<ExportedRecord> {
    const file = await this.files.find(conversationId, fileId);
    if (file === undefined) return;
    let offset = 0;
    for await (const piece of inPieces(this.stored.bytesOf(file))) {
      yield { type: 'file-content', data: { fileId, offset, base64: piece.toString('base64') } };
      offset += piece.length;
    }
  }
}
