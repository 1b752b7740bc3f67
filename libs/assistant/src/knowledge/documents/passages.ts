import { cut } from '../../platform/index.js';

const MAX_PASSAGE_CHARS = 1200;
const MIN_PASSAGE_CHARS = 400;

/** Where a passage may end, from the best place to the worst: before a heading, and after a paragraph, a line, a sentence or a word. */
const BREAKS = [/\n(?=#{1,6} )/g, /\n\s*\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];

/** They do not overlap and leave nothing out, so joined they are the text again. */
export function splitIntoPassages(text: string): string[] {
  const passages: string[] = [];
  let rest = text;
  while (rest.length > MAX_PASSAGE_CHARS) {
    // The last passage must not be a scrap either.
    const room = cut(rest, Math.min(MAX_PASSAGE_CHARS, rest.length - MIN_PASSAGE_CHARS));
    const end = bestEndOf(room);
    passages.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...passages, rest];
}

function bestEndOf(room: string): number {
  for (const pattern of BREAKS) {
    const last = [...room.matchAll(pattern)].at(-1);
    const end = last ? last.index + last[0].length : 0;
    if (end >= MIN_PASSAGE_CHARS) return end;
  }
  return room.length;
}
