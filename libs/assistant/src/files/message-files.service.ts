import { Injectable } from '@nestjs/common';
import {
  type FilesToSend,
  MessagesRepository,
  type StoredFilePart,
} from '../conversations/index.js';
import { ChatModels } from '../models/index.js';
import { abbreviate, type Actor, asId, AssistantError, type Write } from '../platform/index.js';
import { FilesRepository } from './store/files.repository.js';
import type { StoredFile } from './store/tables.js';
import { StoredFiles } from './stored-files.service.js';

const MAX_WHOLE_CHARS = 12_000;
const MAX_WHOLE_CHARS_IN_A_MESSAGE = 24_000;
/** A request holds a message's images whole, and once more in base64. */
const IMAGE_BYTES_IN_A_MESSAGE = 40 * 1024 * 1024;
const MAX_TITLES = 20;
const MAX_TITLE_CHARS = 40;

/** How a message, or a list of files, describes one without its text. */
export function partOf({ id, name, mediaType, size, shape }: StoredFile): StoredFilePart {
  const part = { type: 'file', id, name, mediaType, size } as const;
  if (shape.kind === 'image')
    return { ...part, image: { width: shape.width, height: shape.height } };
  const { chars, unit, sections } = shape;
  const titles = sections
    .slice(0, MAX_TITLES)
    .flatMap(({ title }) => (title ? abbreviate(title, MAX_TITLE_CHARS) : []));
  return { ...part, extent: { chars, unit, count: sections.length, titles } };
}

/** Turns the ids that a message names into its parts. */
@Injectable()
export class MessageFiles {
  constructor(
    private readonly files: FilesRepository,
    private readonly messages: MessagesRepository,
    private readonly stored: StoredFiles,
    private readonly models: ChatModels,
  ) {}

  /** The caller has checked that the actor may write there. Without ids it makes no statement. */
  async toSend(
    actor: Actor,
    conversationId: string,
    givenIds: readonly string[],
    chatProfile: string,
  ): Promise<FilesToSend | undefined> {
    if (givenIds.length === 0) return undefined;
    const ids = [...new Set(givenIds.map(asId))];
    const uploader = { conversationId, actorId: actor.id };
    const found = await this.files.findSendable(uploader, ids);
    const images = found.filter(({ shape }) => shape.kind === 'image');
    if (
      images.length > 1 &&
      images.reduce((sum, { size }) => sum + size, 0) > IMAGE_BYTES_IN_A_MESSAGE
    ) {
      const message = 'The images of one message may have 40 MB together. Send fewer at a time.';
      throw new AssistantError('assistant-payload-too-large', { message });
    }
    // As many characters as the window has tokens, which fills about a quarter of it.
    let room = Math.min(MAX_WHOLE_CHARS_IN_A_MESSAGE, this.models.windowOf(chatProfile));
    const parts: StoredFilePart[] = [];
    for (const id of ids) {
      const file = found.find((each) => each.id === id);
      if (file === undefined) throw new AssistantError('assistant-file-not-found');
      const part = partOf(file);
      if (part.image && !this.models.takesImages(chatProfile))
        throw new AssistantError('assistant-images-not-supported');
      if (part.extent && part.extent.chars <= Math.min(MAX_WHOLE_CHARS, room)) {
        part.text = await this.stored.textOf(file);
        room -= part.extent.chars;
      }
      parts.push(part);
    }
    return { parts, ...this.files.sending(uploader, ids) };
  }

  /** Takes from the model the files that only the messages from `place` on have, unless their replacement has them too. */
  replaceFrom(conversationId: string, place: number, sent: FilesToSend | undefined): Write {
    const earlierIds = this.messages.fileIdsBefore(conversationId, place);
    const ownIds = sent?.parts.map(({ id }) => id) ?? [];
    return this.files.replaceAllBut(conversationId, earlierIds, ownIds);
  }
}
