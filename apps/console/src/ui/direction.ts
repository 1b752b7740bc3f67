export type Direction = 'ltr' | 'rtl';

/** The start of a text decides, so that its direction settles early while it is being written. */
const SAMPLE_LENGTH = 400;

const RIGHT_TO_LEFT = /^[\u0590-\u08ff\ufb1d-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

/** Code and addresses are in Latin letters in every language. */
const NO_PROSE = /`[^`]*`?|\]\([^)]*|https?:\S*|\[[ x]\]/g;

/**
 * The direction `around` the text, or else that of its first word, unless twice as many words have
 * the other. `dir="auto"` goes by the first letter alone, and so turns an Arabic sentence around that
 * starts with "API".
 */
export function directionOf(text: string, around?: Direction): Direction | undefined {
  const prose = text.slice(0, SAMPLE_LENGTH).replace(NO_PROSE, ' ');
  const words = prose.match(/\p{L}[\p{L}\p{M}]*/gu)?.map((word) => RIGHT_TO_LEFT.test(word));
  if (!words) return undefined;
  const leansRight = around ? around === 'rtl' : words[0];
  const alike = words.filter((isRight) => isRight === leansRight).length;
  const isOutweighed = words.length - alike >= 2 * alike;
  return leansRight === isOutweighed ? 'ltr' : 'rtl';
}

const END_EMBEDDING = '\u202c';
const END_ISOLATE = '\u2069';

/**
 * Ends every change of direction that the text starts, and takes out an end that has no start. Such
 * an invisible mark could otherwise reorder what is around the text, even from inside a `<bdi>`.
 */
export function containDirectionMarks(text: string): string {
  const awaited: string[] = [];
  const balanced = text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => {
    if (mark === awaited.at(-1)) awaited.pop();
    else if (mark === END_EMBEDDING || mark === END_ISOLATE) return '';
    else awaited.push(mark < '\u2066' ? END_EMBEDDING : END_ISOLATE);
    return mark;
  });
  return balanced + awaited.reverse().join('');
}
