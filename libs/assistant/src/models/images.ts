// Images in a transcript: what they cost, and what the model reads in place of one that it is not shown.
import { type StoredImage, textParts, type TranscriptEntry } from './model-call.js';

/** Claude's rate, which is the highest of the large providers'. */
const PIXELS_PER_TOKEN = 750;
/** Gemini asks this much for the smallest image. */
const LEAST_TOKENS = 258;
/** Providers scale a larger image down. */
const MOST_TOKENS = 4800;

/**
 * The most that is shown of one result, of a turn's results together, and of its history. Mistral takes
 * eight images in a request, and Gemini 20 MB with their encoding.
 */
export const IMAGE_BOUND = { count: 8, bytes: 10 * 1024 * 1024 };

const REASONS = {
  room: 'for lack of room. If you need it, read the file if a person sent it, or else call its tool again',
  gone: 'because it has been deleted, or could not be loaded',
  unsupported: 'because you cannot see images. Say so if it matters, and do not guess',
  refused: 'because your provider has refused it. Say so if it matters, and do not guess',
};

export type Absence = keyof typeof REASONS;

export function imagesOf(entry: TranscriptEntry): readonly StoredImage[] {
  return ('images' in entry ? entry.images : undefined) ?? [];
}

export function imageTokens(images: readonly StoredImage[] = []): number {
  return images.reduce((sum, { width, height }) => {
    const tokens = Math.ceil((width * height) / PIXELS_PER_TOKEN);
    return sum + Math.min(Math.max(tokens, LEAST_TOKENS), MOST_TOKENS);
  }, 0);
}

/** Where the message is that the turn answers. Only its images can fail a call. */
export function placeOfAsked(transcript: readonly TranscriptEntry[]): number {
  return transcript.findLastIndex(({ role }) => role === 'user');
}

/** The entry with a line of words for each image to which `absenceOf` gives a reason. */
export function leavingOut<Entry extends TranscriptEntry>(
  entry: Entry,
  absenceOf: (image: StoredImage) => Absence | undefined,
): Entry {
  const images: StoredImage[] = [];
  let lines = '';
  for (const image of imagesOf(entry)) {
    const absence = absenceOf(image);
    if (absence === undefined) images.push(image);
    else lines += `\n[The image in the file ${image.fileId} is not shown, ${REASONS[absence]}.]`;
  }
  if (lines === '') return entry;
  return entry.role === 'user'
    ? { ...entry, images, parts: [...entry.parts, ...textParts(lines)] }
    : { ...entry, images, text: entry.text + lines };
}
