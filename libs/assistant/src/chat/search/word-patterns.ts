// A word of a search becomes a regular expression that lists every spelling of each of its letters.
// So no folded copy of the messages is stored, and nothing depends on the database's collation.
// PostgreSQL finds the messages with it and JavaScript the places, so it uses only syntax that both have.

/** What people leave out when they type. Marks that make another letter, as in Thai or Japanese, are not here. */
const OPTIONAL = [
  // Accents
  '\\u0300-\\u036f\\u1ab0-\\u1aff\\u1dc0-\\u1dff',
  // Hebrew points
  '\\u0591-\\u05bd\\u05bf\\u05c1\\u05c2\\u05c4\\u05c5\\u05c7',
  // Arabic vowels, and the stroke that lengthens a word
  '\\u0610-\\u061a\\u0640\\u064b-\\u065f\\u0670\\u06d6-\\u06dc\\u06df-\\u06e8\\u06ea-\\u06ed',
  // Soft hyphens, joiners, marks of direction and selectors of variants, which no one sees
  '\\u00ad\\u061c\\u200b-\\u200f\\u2060\\ufe00-\\ufe0f',
].join('');

// eslint-disable-next-line no-misleading-character-class -- Each mark is meant by itself.
const IS_OPTIONAL = new RegExp(`[${OPTIONAL}]`, 'gu');

/** Unicode does not take these apart, but people type the second for the first. */
const PLAIN_FORMS: Partial<Record<string, string>> = {
  ø: 'o',
  ł: 'l',
  đ: 'd',
  æ: 'ae',
  œ: 'oe',
  ٱ: 'ا',
  '’': "'",
  '“': '"',
  '”': '"',
};

/** The most characters that one folds to, apart from ligatures of whole words. */
const LONGEST_FOLD = 3;

/** A word that folds to more than this many times its length is found only as typed. Its pattern would take seconds. */
const MAX_GROWTH = 6;

/** By way of upper case, ß becomes ss, ı becomes i, and a final sigma a common one. */
function fold(character: string): string {
  const bare = character.normalize('NFKD').replace(IS_OPTIONAL, '');
  const lower = bare.toLowerCase().toUpperCase().toLowerCase();
  return PLAIN_FORMS[lower] ?? lower;
}

let spellings: Map<string, string[]> | undefined;

/** By folded text: the other characters that fold to it. It is made for the first search. */
function findSpellings(): Map<string, string[]> {
  const found = new Map<string, string[]>();
  // The mathematical alphabets would double every pattern, and Chinese characters do not fold.
  const mayFold = /[^\p{C}\p{Unified_Ideograph}\u{1d400}-\u{1d7ff}]/u;
  for (let code = 0; code < 0x1f000; code++) {
    const character = String.fromCodePoint(code);
    if (!mayFold.test(character) || (code > 0xffff && !/\p{Cased}/u.test(character))) continue;
    const folded = fold(character);
    // A sign such as ₨ would take the first s of an "ss" that stands for ß.
    const isSign = folded.length > 1 && !/[\p{L}\p{M}]/u.test(character);
    if (folded === character || folded === '' || isSign) continue;
    found.set(folded, [...(found.get(folded) ?? []), character]);
  }
  return found;
}

function escape(text: string): string {
  return text.replace(
    /[^\w\P{ASCII}]/gu,
    (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function anyOf(patterns: string[]): string {
  return `(?:${patterns.join('|')})`;
}

function spell(letters: string[]): string {
  const [first] = letters;
  if (first === undefined) return '';
  const known = (spellings ??= findSpellings());
  const writing = (length: number): string[] =>
    (known.get(letters.slice(0, length).join('')) ?? []).map(escape);
  // Several letters may be written as one: ss as ß, or the parts of a Korean syllable as that syllable.
  let length = Math.min(LONGEST_FOLD, letters.length);
  while (length > 1 && writing(length).length === 0) length--;
  const asOne = `${anyOf(length === 1 ? [escape(first), ...writing(1)] : writing(length))}[${OPTIONAL}]*`;
  const start =
    length === 1 ? asOne : anyOf([asOne, spell([first]) + spell(letters.slice(1, length))]);
  return start + spell(letters.slice(length));
}

/** One for each word. Whatever else it finds, a word finds itself as it was typed. */
export function patternsOf(search: string): string[] {
  return [...new Set(search.split(' '))].map((word) => {
    const letters = Array.from(Array.from(word, fold).join(''));
    const isSpelled = letters.length > 0 && letters.length <= word.length * MAX_GROWTH;
    return isSpelled ? anyOf([spell(letters), escape(word)]) : escape(word);
  });
}
