import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { ConversationAccess, type Membership } from '../conversations/index.js';
import { Audit, originOf } from '../governance/index.js';
import type { IncomingFile } from '../http/index.js';
import { ChatModels } from '../models/index.js';
import { type Actor, AssistantError, type Caller, personKey } from '../platform/index.js';
import { isSensitive } from '../tools/index.js';
import {
  FileReader,
  type FileToRead,
  type Summary,
  type TextSink,
} from './reading/file-reader.service.js';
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
    private readonly models: ChatModels,
    private readonly audit: Audit,
  ) {}

  /** `receive` is called only for someone who may upload, so that nobody else's bytes are looked at. */
  async add(
    caller: Caller,
    conversationId: string,
    receive: (timeoutMs: number) => Promise<IncomingFile>,
  ): Promise<StoredFile> {
    const { actor } = caller;
    const { conversation } = await this.access.require(actor, conversationId, 'participant');
    const { agent } = await this.access.requireWriter(actor, conversation);
    const { tenantId } = conversation;
    const owner = personKey(actor);
    return this.counted(owner, async () => {
      const { name, bytes, signal } = await receive(ARRIVAL_TIMEOUT_MS);
      const examine = async (arrived: FileToRead, text: TextSink): Promise<Summary> => {
        const summary = await this.reader.readInto({ ...arrived, owner, signal }, text);
        if (summary.kind === 'image' && !this.models.takesImages(agent.chatProfile))
          throw new AssistantError('assistant-images-not-supported');
        signal.throwIfAborted();
        return summary;
      };
      const file = { id: randomUUID(), conversationId, tenantId, actorId: actor.id, callId: null };
      return this.stored.save({ ...file, name }, bytes, examine, [
        this.audit.event('FileUploaded', originOf(caller, agent.id), {
          conversationId,
          fileId: file.id,
        }),
      ]);
    });
  }

  async requireReadable(actor: Actor, conversationId: string, id: string): Promise<StoredFile> {
    const { membership } = await this.access.require(actor, conversationId, 'reader');
    const file = await this.files.find(conversationId, id);
    if (file && (await this.maySee(actor, membership, file))) return file;
    throw new AssistantError('assistant-file-not-found');
  }

  async removeUnsent(caller: Caller, conversationId: string, id: string): Promise<void> {
    const { actor } = caller;
    const { conversation } = await this.access.require(actor, conversationId, 'reader');
    const origin = originOf(caller, conversation.agentId);
    const record = this.audit.event('FileRemoved', origin, { conversationId, fileId: id });
    if (!(await this.files.deleteUnsent({ conversationId, actorId: actor.id }, id, record))) {
      const message = 'You have no such file that has not been sent.';
      throw new AssistantError('assistant-file-not-found', { message });
    }
    await this.stored.clearUpAfter(id);
  }

  /** A tool's image is a part of its result, and is shown to those who are shown that. */
  private async maySee(
    actor: Actor,
    membership: Membership | undefined,
    { status, actorId, callId }: StoredFile,
  ): Promise<boolean> {
    if (callId === null) return status === 'sent' || actorId === actor.id;
    const call = await this.files.findCall(callId);
    if (call === undefined || isSensitive(call.classification)) return false;
    // The asker of a consultation gets its answer, and none of its results.
    if (call.thread?.consultation) return false;
    return (await this.access.viewerAt(actor, membership)).maySeeTool(call.toolId);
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
