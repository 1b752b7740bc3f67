const PIECE_BYTES = 256 * 1024;

/** The same bytes in pieces of one size. It has one buffer, so a piece is valid until the next is asked for. */
export async function* inPieces(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<Buffer> {
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  let filled = 0;
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length;) {
      const part = chunk.subarray(at, at + PIECE_BYTES - filled);
      piece.set(part, filled);
      at += part.length;
      filled = (filled + part.length) % PIECE_BYTES;
      if (filled === 0) yield piece;
    }
  }
  if (filled > 0) yield piece.subarray(0, filled);
}
