import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { ConversationAccess } from '../conversations/index.js';
import type { IncomingFile } from '../http/index.js';
import { type Actor, AssistantError, personKey } from '../platform/index.js';
import { FileReader } from './reading/file-reader.service.js';
import { ARRIVAL_TIMEOUT_MS, FilesRepository } from './store/files.repository.js';
import type { StoredFile } from './store/tables.js';
import { StoredFiles } from './stored-files.service.js';

/** On each node, since it is the node's memory that this spares. */
const MAX_SIMULTANEOUS_UPLOADS = 20;

/** What people may do with the files of a conversation. */
@Injectable()
export class Uploads {
  /** By person. */
  private readonly underWay = new Map<string, number>();

  constructor(
    private readonly access: ConversationAccess,
    private readonly files: FilesRepository,
    private readonly stored: StoredFiles,
    private readonly reader: FileReader,
  ) {}

  /** `receive` is called only for someone who may upload, so that nobody else's bytes are looked at. */
  async add(
    actor: Actor,
    conversationId: string,
    receive: (timeoutMs: number) => Promise<IncomingFile>,
  ): Promise<StoredFile> {
    const { conversation } = await this.access.require(actor, conversationId, 'participant');
    await this.access.requireWriter(actor, conversation);
    const { tenantId } = conversation;
    return this.counted(personKey(actor), async () => {
      const { name, bytes, signal } = await receive(ARRIVAL_TIMEOUT_MS);
      const file = { id: randomUUID(), conversationId, tenantId, actorId: actor.id, callId: null };
      return this.stored.save({ ...file, name }, bytes, (arrived) =>
        this.reader.read({ ...arrived, signal }),
      );
    });
  }

  async requireReadable(actor: Actor, conversationId: string, id: string): Promise<StoredFile> {
    await this.access.require(actor, conversationId, 'reader');
    const file = await this.files.find(conversationId, id);
    if (file === undefined || (file.status === 'unsent' && file.actorId !== actor.id))
      throw new AssistantError('assistant-file-not-found');
    return file;
  }

  async removeUnsent(actor: Actor, conversationId: string, id: string): Promise<void> {
    await this.access.require(actor, conversationId, 'reader');
    if (!(await this.files.deleteUnsent({ conversationId, actorId: actor.id }, id))) {
      const message = 'You have no such file that has not been sent.';
      throw new AssistantError('assistant-file-not-found', { message });
    }
    await this.stored.clearUpAfter(id);
  }

  private async counted<T>(person: string, upload: () => Promise<T>): Promise<T> {
    const others = this.underWay.get(person) ?? 0;
    if (others >= MAX_SIMULTANEOUS_UPLOADS) {
      const message = `You have ${MAX_SIMULTANEOUS_UPLOADS} uploads under way. Wait for one to end.`;
      throw new AssistantError('assistant-too-many-files', { message });
    }
    this.underWay.set(person, others + 1);
    try {
      return await upload();
    } finally {
      const left = (this.underWay.get(person) ?? 1) - 1;
      if (left > 0) this.underWay.set(person, left);
      else this.underWay.delete(person);
    }
  }
}
