import { Injectable } from '@nestjs/common';
import type { StoredImage } from '../../models/index.js';
import type { OpenTransaction } from '../../platform/index.js';
import type { NewImage } from '../calls/tool-outcome.js';
import type { ToolCall } from '../store/tables.js';
import type { ToolFile } from './tool-files.js';

/** A tool's open transaction. Files are read in it, since its handler may not wait for a second connection. */
export type Via = Pick<OpenTransaction, 'query'>;

export type ImageFacts = Pick<StoredImage, 'mediaType' | 'width' | 'height'>;

export interface FoundFile {
  file: ToolFile;
  /** A tool returned it, as opposed to a person having sent it. */
  isFromTool: boolean;
  image?: StoredImage;
}

/** The bytes of an image, or what the store failed with. */
export type LoadedImage = { bytes: Buffer } | { error: unknown };

/** How calls reach files, without depending on the area that keeps them. */
export interface FileSource {
  /** What people have sent, oldest first. */
  list(conversationId: string, via?: Via): Promise<ToolFile[]>;
  /** Never an upload that has not been sent. `id` may be any text. */
  find(conversationId: string, id: string, via?: Via): Promise<FoundFile | undefined>;
  /** Makes the checks that an upload has to pass. It uses no connection. */
  examine(bytes: Uint8Array, owner: string, signal: AbortSignal): Promise<ImageFacts | undefined>;
  /** Not for use inside a transaction. */
  save(
    call: Pick<ToolCall, 'id' | 'tenantId'> & { conversationId: string },
    image: NewImage,
  ): Promise<unknown>;
  /**
   * By id, and without those that are gone. It asks for no conversation, because a replay and a consulted
   * agent are shown another's. So the ids must come from the library's own records, never from a model.
   */
  loadImages(ids: string[]): Promise<Map<string, LoadedImage>>;
}

/** Files are an area above this one, so their source registers here when it is constructed. */
@Injectable()
export class RegisteredFiles {
  private registered?: FileSource;

  register(source: FileSource): void {
    this.registered = source;
  }

  get source(): FileSource {
    if (this.registered === undefined) throw new Error('No source of files is registered.');
    return this.registered;
  }
}
