import { buffer } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { AssistantError, ToolError } from '../../platform/index.js';
import {
  type FileSource,
  type FoundFile,
  type ImageFacts,
  type LoadedImage,
  RegisteredFiles,
  type ToolFile,
} from '../../tools/index.js';
import { FileReader } from '../reading/file-reader.service.js';
import type { Via } from '../store/files.repository.js';
import type { StoredFile } from '../store/tables.js';
import { StoredFiles } from '../stored-files.service.js';
import { ImagesRepository } from './store/images.repository.js';

/** Gives tools the files of their conversation, and keeps the images that they return. */
@Injectable()
export class FilesForCalls implements FileSource {
  constructor(
    private readonly stored: StoredFiles,
    private readonly reader: FileReader,
    private readonly images: ImagesRepository,
    registered: RegisteredFiles,
  ) {
    registered.register(this);
  }

  async list(conversationId: string, via?: Via): Promise<ToolFile[]> {
    const files = await this.stored.listSent(conversationId, via);
    return files.map((file) => this.toToolFile(file, via));
  }

  async find(conversationId: string, id: string, via?: Via): Promise<FoundFile | undefined> {
    const file = await this.stored.find(conversationId, id, via);
    if (file === undefined) return undefined;
    const { id: fileId, mediaType, size, shape } = file;
    return {
      file: this.toToolFile(file, via),
      isFromTool: file.callId !== null,
      ...(shape.kind === 'image' && {
        image: { fileId, mediaType, size, width: shape.width, height: shape.height },
      }),
    };
  }

  async examine(
    bytes: Uint8Array,
    owner: string,
    signal: AbortSignal,
  ): Promise<ImageFacts | undefined> {
    try {
      const content = await this.reader.read({
        name: '',
        open: async () => [bytes],
        owner,
        signal,
      });
      if (content.kind !== 'image') return undefined;
      const { mediaType, width, height } = content;
      return { mediaType, width, height };
    } catch (error) {
      // Its message advises a person on what to upload.
      if (error instanceof AssistantError && error.code === 'assistant-file-type-unknown')
        return undefined;
      throw error;
    }
  }

  readonly save: FileSource['save'] = (call, image) => this.stored.saveImage(call, image);

  async loadImages(ids: string[]): Promise<Map<string, LoadedImage>> {
    const loaded = new Map<string, LoadedImage>();
    await Promise.all(
      (await this.images.locate(ids)).map(async (file) => {
        try {
          loaded.set(file.id, { bytes: await buffer(this.stored.bytesOf(file)) });
        } catch (error) {
          if (!isGone(error)) loaded.set(file.id, { error });
        }
      }),
    );
    return loaded;
  }

  private toToolFile(file: StoredFile, via: Via | undefined): ToolFile {
    const { id, name, mediaType, size } = file;
    return {
      id,
      name,
      mediaType,
      size,
      bytes: () => buffer(this.stored.bytesOf(file, via)).catch(rethrowForModel),
      text: async () => {
        if (file.shape.kind === 'image')
          throw new ToolError(
            'ai-tool-invalid-arguments',
            'That file is an image, and has no text.',
          );
        return this.stored.textOf(file, undefined, via).catch(rethrowForModel);
      },
    };
  }
}

function isGone(error: unknown): error is AssistantError {
  return error instanceof AssistantError && error.code === 'assistant-file-not-found';
}

function rethrowForModel(error: unknown): never {
  throw isGone(error) ? new ToolError(error.code, 'That file has been deleted.') : error;
}
