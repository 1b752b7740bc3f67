import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { IMAGE_BOUND, type StoredImage } from '../../models/index.js';
import {
  AssistantError,
  isRehearsal,
  type Json,
  logFailure,
  Settings,
  withDeadline,
} from '../../platform/index.js';
import { type NewImage, succeeded, type ToolOutcome } from '../calls/tool-outcome.js';
import type { ToolImage } from '../results/tool-image.js';
import type { ToolCall } from '../store/tables.js';
import { RegisteredFiles } from './file-source.js';
import type { CallFiles } from './call-files.js';

const MB = 1024 * 1024;

type Taken = StoredImage | NewImage | { note: string };

/** Stands in for the images of one result while it is made JSON, since its rules may yet leave some out. */
export class ImageMarks {
  private readonly marks = new Map<ToolImage, string>();

  readonly markOf = (image: ToolImage): string => {
    const mark = this.marks.get(image) ?? randomUUID();
    this.marks.set(image, mark);
    return mark;
  };

  /** `json` with null in the place of each image. */
  removedFrom(json: Json): Json {
    if (this.marks.size === 0) return json;
    const marks = new Set<unknown>(this.marks.values());
    const text = JSON.stringify(json, (_key, value: unknown) => (marks.has(value) ? null : value));
    return JSON.parse(text) as Json;
  }

  /** Those that `json` still has, in its order. */
  keptIn(json: Json): { image: ToolImage; mark: string }[] {
    const text = this.marks.size > 0 ? JSON.stringify(json) : '';
    return [...this.marks]
      .map(([image, mark]) => ({ image, mark, at: text.indexOf(`"${mark}"`) }))
      .filter(({ at }) => at >= 0)
      .sort((one, other) => one.at - other.at);
  }
}

/** Takes the images out of a handler's result, and keeps them as files of the conversation. */
@Injectable()
export class ResultImages {
  constructor(
    private readonly files: RegisteredFiles,
    private readonly settings: Settings,
  ) {}

  /** In the result, a description takes the place of each image, or says why it is not shown. */
  async outcomeOf(
    json: Json,
    marks: ImageMarks,
    call: ToolCall,
    files: CallFiles,
  ): Promise<ToolOutcome> {
    const kept = marks.keptIn(json);
    // Nobody reads the result of a rehearsal.
    if (kept.length === 0 || isRehearsal()) return succeeded(json);

    let room = Math.min(IMAGE_BOUND.bytes, this.settings.limits.maxFileBytes);
    const tooLarge = `The images of one result may have ${+(room / MB).toFixed(2)} MB together.`;
    const taken = await Promise.all(
      kept.map(async ({ image }, at): Promise<Taken> => {
        const { source, name = 'image' } = image;
        if (at >= IMAGE_BOUND.count)
          return { note: `One result may have ${IMAGE_BOUND.count} images. Ask for fewer.` };
        if ('fileId' in source) {
          const found = await files.find(source.fileId);
          return found?.image ?? { note: 'This conversation has no image with that id.' };
        }
        if (source.bytes.length > room) return { note: tooLarge };
        room -= source.bytes.length;
        return this.examined(source.bytes, name, call);
      }),
    );

    const described = new Map<unknown, object>(
      kept.map(({ image, mark }, at) => [mark, describe(image, taken[at], call)]),
    );
    const data: unknown = JSON.parse(
      JSON.stringify(json, (_key, value: unknown) => described.get(value) ?? value),
    );
    const shown = taken.filter((each) => 'fileId' in each);
    return {
      ...succeeded(data),
      images: call.conversationId === null ? null : shown.map(referenceTo),
      newImages: shown.filter((each): each is NewImage => 'bytes' in each),
    };
  }

  /**
   * To be called outside any transaction. It never rejects, since the call may have made its change:
   * the model is then told that the image is not stored.
   */
  async store({ id, conversationId, tenantId }: ToolCall, outcome: ToolOutcome): Promise<void> {
    if (conversationId === null) return;
    for (const [callId, { newImages = [] }] of Object.entries(outcome.steps ?? { [id]: outcome })) {
      for (const image of newImages) {
        await this.files.source
          .save({ id: callId, conversationId, tenantId }, image)
          .catch((error: unknown) => logFailure("Storing a tool's image", error));
      }
    }
  }

  private async examined(bytes: Uint8Array, name: string, call: ToolCall): Promise<Taken> {
    const { source } = this.files;
    const owner = call.conversationId ?? call.actorId;
    try {
      // It counts towards the call's time, and must not turn a change that was made into a time-out.
      const facts = await withDeadline(this.settings.limits.toolTimeoutMs / 4, (signal) =>
        source.examine(bytes, owner, signal),
      );
      if (facts === undefined) return { note: 'It is no PNG, JPEG, GIF or WebP image.' };
      return { ...facts, fileId: randomUUID(), size: bytes.length, name, bytes };
    } catch (error) {
      if (error instanceof AssistantError) return { note: error.message };
      logFailure("Reading a tool's image", error);
      return { note: 'It could not be read.' };
    }
  }
}

function referenceTo({ fileId, mediaType, size, width, height }: StoredImage): StoredImage {
  return { fileId, mediaType, size, width, height };
}

function describe({ name }: ToolImage, taken: Taken | undefined, call: ToolCall): object {
  if (taken === undefined || 'note' in taken)
    return { type: 'image', name, omitted: true, ...taken };
  const { fileId, mediaType, width, height } = taken;
  const stored = call.conversationId !== null && { fileId };
  return { type: 'image', ...stored, name, mediaType, width, height };
}
