import { imageSize } from 'image-size';
import { MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE } from '../limits.js';
import type { Summary } from '../file-content.js';
import { damaged, tooComplex } from './refusal.js';

/** A provider refuses an image that was cut off, and would do so again in every later turn. */
const IS_WHOLE = {
  png: (bytes: Buffer) => bytes.includes('IEND'),
  jpeg: (bytes: Buffer) => bytes.includes('ffd9', firstScanOf(bytes), 'hex'),
  gif: (bytes: Buffer) => bytes.includes('003b', 0, 'hex'),
  webp: (bytes: Buffer) => bytes.readUInt32LE(4) + 8 <= bytes.length,
};

const START_OF_SCAN = 0xda;

/**
 * Where a JPEG's own picture starts. A thumbnail before it has an end marker too, and what a camera
 * appends, such as a video, may hold any bytes. So this goes from segment to segment.
 */
function firstScanOf(bytes: Buffer): number {
  let at = 2;
  while (at + 4 <= bytes.length) {
    const marker = bytes[at + 1];
    const isPadding = bytes[at] !== 0xff || marker === 0xff || marker === 0;
    if (!isPadding && marker === START_OF_SCAN) return at;
    at += isPadding ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return bytes.length;
}

export function readImage(bytes: Buffer, type: keyof typeof IS_WHOLE): Summary {
  const { width, height } = imageSize(bytes);
  if (width * height > MAX_IMAGE_PIXELS || Math.max(width, height) > MAX_IMAGE_SIDE) {
    const limits = `${MAX_IMAGE_PIXELS / 1e6} million in all, and ${MAX_IMAGE_SIDE} on a side`;
    throw tooComplex(`The image has too many pixels. The most is ${limits}.`);
  }
  if (!(width > 0 && height > 0 && IS_WHOLE[type](bytes))) throw damaged('image');
  return { kind: 'image', mediaType: `image/${type}`, width, height };
}
