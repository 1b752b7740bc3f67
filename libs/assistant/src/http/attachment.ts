import { pipeline } from 'node:stream/promises';
import type { HttpResponse } from './exchange.js';

/** Sends bytes that someone else chose, so that no browser takes them for a page of our origin. */
export async function sendAttachment(
  response: HttpResponse,
  { name, mediaType, size }: { name: string; mediaType: string; size: number },
  pieces: AsyncGenerator<Uint8Array>,
): Promise<void> {
  // Before the headers, so that a store that cannot be reached gives an ordinary error.
  const first = await pieces.next();
  response.writeHead(200, {
    'Content-Type': mediaType,
    'Content-Length': size,
    'Content-Disposition': dispositionOf(name),
    'Content-Security-Policy': "sandbox; default-src 'none'",
    'X-Content-Type-Options': 'nosniff',
    'Cache-Control': 'no-store, no-transform',
  });
  async function* all(): AsyncGenerator<Uint8Array> {
    if (first.done || response.req.method === 'HEAD') return;
    yield first.value;
    yield* pieces;
  }
  // A fault cuts the connection, and the client sees by the length that the file is not whole.
  await pipeline(all, response).catch(() => undefined);
  await pieces.return(undefined);
}

/** By RFC 6266: the name in UTF-8, and for old clients one in ASCII. */
function dispositionOf(name: string): string {
  const plain = name.replace(/[^ -~]|["\\%]/gu, '_');
  const encoded = encodeURIComponent(name).replace(
    /['()*]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`,
  );
  return `attachment; filename="${plain}"; filename*=UTF-8''${encoded}`;
}
