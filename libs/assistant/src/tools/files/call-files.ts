import { ToolError } from '../../platform/index.js';
import type { ToolCall } from '../store/tables.js';
import type { FoundFile, RegisteredFiles, Via } from './file-source.js';
import type { ToolFile, ToolFiles } from './tool-files.js';

type Place = Pick<ToolCall, 'conversationId' | 'thread'>;

/** It reads nothing until it is asked. Its members are private, because a handler may log or return its context. */
export class CallFiles implements ToolFiles {
  readonly #files: RegisteredFiles;
  readonly #place: Place;
  readonly #via: Via | undefined;

  constructor(files: RegisteredFiles, place: Place, via?: Via) {
    this.#files = files;
    this.#place = place;
    this.#via = via;
  }

  /** A consulted agent's call is on record in its asker's conversation, whose files it was not given. */
  get #conversationId(): string | null {
    return this.#place.thread?.consultation ? null : this.#place.conversationId;
  }

  async list(): Promise<ToolFile[]> {
    const conversationId = this.#conversationId;
    return conversationId === null ? [] : this.#files.source.list(conversationId, this.#via);
  }

  async get(id: string): Promise<ToolFile> {
    const found = await this.find(id);
    if (found) return found.file;
    throw new ToolError('assistant-file-not-found', 'This conversation has no file with that id.');
  }

  /** In a thread, a tool's image may have been made with the rights of someone else than this call's actor. */
  async find(id: string): Promise<FoundFile | undefined> {
    const conversationId = this.#conversationId;
    if (conversationId === null) return undefined;
    const found = await this.#files.source.find(conversationId, id, this.#via);
    return found?.isFromTool && this.#place.thread ? undefined : found;
  }

  within(via: Via | undefined): CallFiles {
    return via ? new CallFiles(this.#files, this.#place, via) : this;
  }
}
