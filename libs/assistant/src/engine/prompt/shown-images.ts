import {
  IMAGE_BOUND,
  imagesOf,
  leavingOut,
  type StoredImage,
  type TranscriptEntry,
} from '../../models/index.js';

/**
 * The entries with only their newest images, and words for the others. Once the bound is passed half
 * of them go, because each one that goes costs the provider's cache. What is left out depends only on
 * what comes before, so it is the same in the next step and the next turn.
 */
export function withNewestImages(
  entries: TranscriptEntry[],
  maxCount: number = IMAGE_BOUND.count,
): TranscriptEntry[] {
  const kept: { at: number; image: StoredImage }[] = [];
  // A single image is shown whatever its size, or the model could never ask for it.
  const exceeds = (share: number): boolean =>
    kept.length > share * maxCount ||
    (kept.length > 1 &&
      kept.reduce((sum, { image }) => sum + image.size, 0) > share * IMAGE_BOUND.bytes);
  for (const [at, entry] of entries.entries()) {
    for (const image of imagesOf(entry)) kept.push({ at, image });
    if (!exceeds(1)) continue;
    while (exceeds(kept[0]?.at === at ? 1 : 0.5)) kept.shift();
  }
  return entries.map((entry, at) =>
    leavingOut(entry, (image) =>
      kept.some((each) => each.at === at && each.image === image) ? undefined : 'room',
    ),
  );
}
