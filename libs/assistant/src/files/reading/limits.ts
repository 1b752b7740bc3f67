export const MB = 1024 * 1024;

export const MAX_MEMORY_BYTES = 512 * MB;
export const MAX_PAGES = 5000;
export const MAX_IMAGE_PIXELS = 120_000_000;
export const MAX_IMAGE_SIDE = 32_768;
export const MAX_ARCHIVE_ENTRIES = 10_000;

export function maxSeconds(fileBytes: number): number {
  return 15 + Math.round((3 * fileBytes) / MB);
}

/** Plain text of any size that may be uploaded is within it. */
export function maxTextChars(maxFileBytes: number): number {
  return Math.max(25_000_000, maxFileBytes);
}

/** Office files usually inflate to between 5 and 30 times their size. */
export function maxInflatedBytes(fileBytes: number): number {
  return Math.min(Math.max(20 * MB, 100 * fileBytes), 400 * MB);
}
