import { cleanText, cut, toSingleLine } from '../platform/index.js';
import type { FileContent } from './reading/file-reader.service.js';
import { TEXT_PIECE_CHARS } from './store/files.repository.js';
import type { FileShape } from './store/tables.js';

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

/** A file's sections as one text, which is given in pieces and never joined. */
export function layOut(content: FileContent): { shape: FileShape; pieces: Iterable<string> } {
  if (content.kind === 'image') {
    const { kind, width, height } = content;
    return { shape: { kind, width, height }, pieces: [] };
  }
  const { kind, unit } = content;
  const texts: string[] = [];
  let chars = 0;
  const sections = content.sections.map((section, place) => {
    const title = section.title === undefined ? undefined : toSingleLine(section.title);
    const heading = unit ? `[${unit} ${place + 1}${title ? `: ${title}` : ''}]\n` : '';
    const lead = place === 0 ? heading : `\n\n${heading}`;
    const text = cleanText(section.text);
    const start = chars + lead.length;
    chars = start + text.length;
    texts.push(lead, text);
    return { title, start, end: chars };
  });
  return { shape: { kind, chars, unit, sections }, pieces: textPieces(texts) };
}

function* textPieces(texts: string[]): Generator<string> {
  let rest = '';
  for (const text of texts) {
    rest += text;
    while (rest.length > TEXT_PIECE_CHARS) {
      const piece = cut(rest, TEXT_PIECE_CHARS);
      rest = rest.slice(piece.length);
      yield piece;
    }
  }
  if (rest !== '') yield rest;
}
