import { randomBytes } from 'node:crypto';
import { crc32, deflateSync } from 'node:zlib';

function chunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  const whole = Buffer.alloc(body.length + 8);
  whole.writeUInt32BE(data.length);
  body.copy(whole, 4);
  whole.writeUInt32BE(crc32(body), body.length + 4);
  return whole;
}

/** A black PNG that differs from every other, and has about `padding` bytes beside its pixels. */
export function png({ width = 4, height = 3, padding = 96 } = {}): Buffer {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', header),
    chunk('prVt', randomBytes(padding)),
    chunk('IDAT', deflateSync(Buffer.alloc((width + 1) * height))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** As a `WireMessage` has an image. */
export const dataUrl = (base64: string | Buffer, mediaType = 'image/png') =>
  `data:${mediaType};base64,${typeof base64 === 'string' ? base64 : base64.toString('base64')}`;

/** The images among a message's parts, as `pick` finds them. Nothing if there are none. */
export function imagesAmong(content: unknown, pick: (part: any) => string | false | undefined) {
  const images = (Array.isArray(content) ? content : []).flatMap((part) => pick(part) || []);
  return images.length > 0 ? { images } : {};
}
