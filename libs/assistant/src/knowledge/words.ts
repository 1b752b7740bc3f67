// Finds the words of a document or a query. PostgreSQL then stems them and drops the stop words.
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { cleanText, cut } from '../platform/index.js';

const MAX_WORD_CHARS = 100;

/** A long document must not hold up other people's streams. */
const PASSAGES_PER_TICK = 20;

/** Scripts in which spaces do not part the words. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => `\\p{scx=${script}}`)
  .join('');
const UNSPACED_RUN = new RegExp(`(?:(?=[\\p{L}\\p{M}\\p{N}])[${UNSPACED}])+`, 'gu');
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Hebrew}\p{sc=Arabic}])\p{Mn}+/gu;
const INVISIBLE = /[\u00ad\u2060\ufeff\p{Join_Control}]/gu;
/** A word, or words that are joined as in a code, an e-mail address or a URL. */
const COMPOUND = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:[\p{Pd}_.@/][\p{L}\p{N}][\p{L}\p{M}\p{N}]*)*/gu;
const JOINT = /[\p{Pd}_.@/]/u;
const DASHES = /[\p{Pd}_]/gu;

/** Letters that have no accent to take off, as people without them on their keyboard type them. */
const PLAIN_LETTERS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
};
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join('')}]`, 'g');

/** Whether two words have a hyphen between them is mostly a matter of style. */
const WEIGHT_OF_HYPHENATED = 0.25;

/** Places are written from this character on, so that all of them can be stored. */
const FIRST_PLACE = 0x30;

/** Each word with its weight in a query. A compound gives its parts and itself: `E-1042` is `e`, `1042` and `e1042`. */
function* wordsOf(text: string): Generator<[word: string, weight: number]> {
  const plain = cleanText(text).replace(INVISIBLE, '').normalize('NFKC').toLowerCase();
  for (const [run] of plain.matchAll(UNSPACED_RUN)) {
    let previous = '';
    for (const character of run) {
      yield [character, 1];
      if (previous) yield [previous + character, 1];
      previous = character;
    }
  }
  for (const [compound] of plain.replace(UNSPACED_RUN, ' ').matchAll(COMPOUND)) {
    const parts = compound.split(JOINT);
    for (const part of parts) yield* spellingsOf(cut(part, MAX_WORD_CHARS));
    if (parts.length === 1) continue;
    const whole = cut(withoutAccents(compound).replace(DASHES, ''), MAX_WORD_CHARS);
    yield [whole, /[\p{N}.@]/u.test(whole) ? 1 : WEIGHT_OF_HYPHENATED];
  }
}

/** A stemmer needs the accents, and many people type none. So a word that has any counts in both spellings. */
function spellingsOf(word: string): [word: string, weight: number][] {
  const spellings = [...new Set([word, withoutAccents(word)])];
  return spellings.map((spelling) => [spelling, 1 / spellings.length]);
}

function withoutAccents(word: string): string {
  if (/^[!-~]*$/.test(word)) return word;
  return word
    .normalize('NFD')
    .replace(ACCENTS, '')
    .normalize('NFC')
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

export function weightsOfWords(query: string): Record<string, number> {
  const weights = new Map<string, number>();
  for (const [word, weight] of wordsOf(query)) weights.set(word, (weights.get(word) ?? 0) + weight);
  return Object.fromEntries(weights);
}

/**
 * For each word, one character for each time that it occurs, which says where: place 0 is the title,
 * and the passages follow. So a word's count is the length of its text.
 */
export async function placesOfWords(
  title: string,
  passages: readonly string[],
): Promise<Record<string, string>> {
  const places = new Map<string, string>();
  for (const [place, text] of [title, ...passages].entries()) {
    if (place % PASSAGES_PER_TICK === PASSAGES_PER_TICK - 1) await letOthersRun();
    const mark = String.fromCharCode(FIRST_PLACE + place);
    for (const [word] of wordsOf(text)) places.set(word, (places.get(word) ?? '') + mark);
  }
  return Object.fromEntries(places);
}

/** By place, how often a word occurs there. */
export function countsByPlace(places: string): Map<number, number> {
  const counts = new Map<number, number>();
  for (const mark of places) {
    const place = mark.charCodeAt(0) - FIRST_PLACE;
    counts.set(place, (counts.get(place) ?? 0) + 1);
  }
  return counts;
}
