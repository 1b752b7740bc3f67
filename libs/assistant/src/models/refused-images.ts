import { type Absence, imagesOf, leavingOut, placeOfAsked } from './images.js';
import type { StoredImage, TranscriptEntry } from './model-call.js';

const MAX_REMEMBERED = 10_000;

export type ImageRefusal = Extract<Absence, 'unsupported' | 'refused'>;

/** By `keyOf`. */
type Withheld = Map<string, ImageRefusal>;

/** A tool may show a file again that was withheld among others, and it then gets a new chance. */
function keyOf(entry: TranscriptEntry, { fileId }: StoredImage): string {
  return entry.role === 'tool' ? `${fileId} ${entry.callId}` : fileId;
}

function keysIn(entries: readonly TranscriptEntry[]): string[] {
  return entries.flatMap((entry) => imagesOf(entry).map((image) => keyOf(entry, image)));
}

/**
 * The images that one model does not accept. A single one in the history would fail every later
 * request. Remembering them spares those requests a failure, and keeps their prompts the same.
 */
export class RefusedImages {
  private readonly known: Withheld = new Map();

  trialOf(transcript: readonly TranscriptEntry[]): ImageTrial {
    if (this.known.size > MAX_REMEMBERED) this.known.clear();
    return new ImageTrial(transcript, this.known);
  }
}

/** Finds which images one call has to do without. Providers do not say which of them is at fault. */
export class ImageTrial {
  /** A failure may have passed by itself, so an answer proves nothing of the images. */
  isInDoubt = false;
  private readonly withheld: Withheld = new Map();
  private readonly askedAt: number;

  constructor(
    private readonly whole: readonly TranscriptEntry[],
    private readonly known: Withheld,
  ) {
    this.askedAt = placeOfAsked(whole);
  }

  get transcript(): readonly TranscriptEntry[] {
    const { whole, withheld, known, askedAt } = this;
    if (withheld.size + known.size === 0) return whole;
    return whole.map((entry, at) =>
      at === askedAt
        ? entry
        : leavingOut(entry, (image) => {
            const key = keyOf(entry, image);
            return withheld.get(key) ?? known.get(key);
          }),
    );
  }

  get sendsImages(): boolean {
    return this.transcript.some((entry) => imagesOf(entry).length > 0);
  }

  /** Leaves out the likeliest cause of a failure. False if asking again cannot help. */
  withholdMore(refusal: ImageRefusal): boolean {
    const { transcript, askedAt } = this;
    const earlier = keysIn(transcript.slice(0, askedAt));
    const ofTools = keysIn(transcript.slice(askedAt + 1));
    // What came before the last step has been accepted once.
    const lastStepAt = transcript.findLastIndex(({ role }) => role === 'step');
    const newest = lastStepAt > askedAt ? keysIn(transcript.slice(lastStepAt)) : [];
    const suspects =
      refusal === 'unsupported' ? [[...earlier, ...ofTools]] : [newest, earlier, ofTools];
    const keys = suspects.find(({ length }) => length > 0) ?? [];
    for (const key of keys) this.withheld.set(key, refusal);
    return keys.length > 0;
  }

  /** The model has answered without the withheld images, so they were the cause. */
  noteAnswer(): void {
    if (this.isInDoubt) return;
    for (const [key, refusal] of this.withheld) this.known.set(key, refusal);
  }

  /** The call has failed for the images of the turn's own message, which the next turn has in its history. */
  noteFailure(refusal: ImageRefusal): void {
    for (const key of keysIn(this.whole.slice(this.askedAt, this.askedAt + 1)))
      this.known.set(key, refusal);
  }
}
