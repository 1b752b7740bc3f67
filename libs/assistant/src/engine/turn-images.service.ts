import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { imagesOf, type StoredImage, type TranscriptEntry } from '../models/index.js';
import { RegisteredFiles } from '../tools/index.js';
import type { Turn } from './turn.js';

/** A transactional call stores its images after its commit, and another node may go on with the turn at once. */
const WAITS_FOR_A_TOOLS_IMAGE_MS = [100, 400, 1500, 3000];

/** Loads the bytes of a turn's images, each once for as long as the model is shown it. */
@Injectable()
export class TurnImages {
  /** `undefined` stands for an image that is not to be had. */
  private readonly known = new WeakMap<Turn, Map<string, Buffer | undefined>>();

  constructor(private readonly files: RegisteredFiles) {}

  /** It rejects only if the store fails on an image of the turn's own message, or the database does. */
  async bytesFor(
    turn: Turn,
    transcript: readonly TranscriptEntry[],
  ): Promise<Map<string, Buffer> | undefined> {
    const ids = idsOf(transcript.flatMap(imagesOf));
    if (ids.length === 0) return undefined;
    const known = this.known.get(turn) ?? new Map<string, Buffer | undefined>();
    this.known.set(turn, known);
    for (const id of known.keys()) if (!ids.includes(id)) known.delete(id);

    const asked = idsOf(turn.driver.history.askedImages ?? []);
    const ofTools = idsOf(turn.checkpoint.entries.flatMap(imagesOf));
    let missing = ids.filter((id) => !known.has(id));
    for (const waitMs of [0, ...WAITS_FOR_A_TOOLS_IMAGE_MS]) {
      if (missing.length === 0 || turn.signal.aborted) break;
      if (waitMs > 0) await sleep(waitMs);
      const loaded = await this.files.source.loadImages(missing);
      for (const id of missing) {
        const image = loaded.get(id);
        if (image && 'error' in image && asked.includes(id)) throw image.error;
        known.set(id, image && 'bytes' in image ? image.bytes : undefined);
      }
      missing = missing.filter((id) => !loaded.has(id) && ofTools.includes(id));
    }
    return new Map([...known].flatMap(([id, bytes]) => (bytes ? [[id, bytes]] : [])));
  }
}

function idsOf(images: readonly StoredImage[]): string[] {
  return [...new Set(images.map(({ fileId }) => fileId))];
}
