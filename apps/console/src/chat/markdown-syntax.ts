// Markdown as a chat needs it. Where a mark is more often plain text than markup, it stays text.
import { InlineContext, parser, Table, TaskList, type BlockParser } from '@lezer/markdown';

const MAX_DEPTH = 40;
const MAX_MARKS = 1000;

/** Such as `42.`. It starts a list only if the item's text is indented below it. */
const BARE_MARK = /^(?:\d+[.)]|[-+*])\s*$/;

/** Such as `2024. It was…` and `>5 ms`. A footnote also gets a paragraph of its own. */
const PLAIN_LINE = /^(?:#+\s*$|(?:\d{4,}|0\d+)[.)]\s|>[=\d]|\[\^[^\s\]]+\]:)/;

/** A link's definition. The parser's own rule reads an unfinished one anew with every further line. */
const DEFINITION = /^(\[[^[\]]+\]): *(<?(?:https?:|mailto:|\/)\S*)(?: +(?:".*"|'.*'|\(.*\)))? *$/di;

const singleLine: BlockParser = {
  name: 'SingleLine',
  before: 'FencedCode',
  parse(cx, line) {
    // Between two items, whatever comes is the next item.
    if (cx.parentType().name.endsWith('List')) return false;
    const text = line.text.slice(line.pos);
    const from = cx.lineStart + line.pos;
    const to = from + text.length;
    const isBare = BARE_MARK.test(text) && cx.peekLine().search(/\S/) <= line.pos + 1;
    const isPlain = cx.depth >= MAX_DEPTH || isBare || PLAIN_LINE.test(text);
    const [, label, url] = DEFINITION.exec(text)?.indices ?? [];
    if (isPlain) {
      cx.addElement(cx.elt('Paragraph', from, to, cx.parser.parseInline(text, from)));
    } else if (label && url) {
      const parts = [
        cx.elt('LinkLabel', from, from + label[1]),
        cx.elt('URL', from + url[0], from + url[1]),
      ];
      cx.addElement(cx.elt('LinkReference', from, to, parts));
    } else {
      return false;
    }
    cx.nextLine();
    return true;
  },
};

/** The parser would add `2. Next` to the bullet above it, if that is not indented far enough to be in item 1. */
const nextNumber: BlockParser = {
  name: 'NextNumber',
  endLeaf: (cx, line) =>
    cx.parentType().name === 'ListItem' && /^\d{1,3}[.)]\s/.test(line.text.slice(line.pos)),
};

/** What the parser expects of a rule that does not apply. Otherwise a rule says where to go on. */
const NO_MATCH = -1;

type Rule = (cx: InlineContext, char: string, at: number) => number;

function matchAt(pattern: RegExp, cx: InlineContext, at: number): string {
  pattern.lastIndex = at - cx.offset;
  return pattern.exec(cx.text)?.[0] ?? '';
}

const charBefore = (cx: InlineContext, at: number) => cx.text[at - cx.offset - 1] ?? ' ';
const charAt = (cx: InlineContext, at: number) => cx.text[at - cx.offset] ?? ' ';

const marksSeen = new WeakMap<InlineContext, number>();

/** Each mark may search its whole paragraph for a partner. After very many, the rest is text. */
const tooManyMarks: Rule = (cx, char) => {
  if (!'*_~`<[]\\'.includes(char)) return NO_MATCH;
  const count = (marksSeen.get(cx) ?? 0) + 1;
  marksSeen.set(cx, count);
  return count > MAX_MARKS ? cx.end : NO_MATCH;
};

const LONGEST_WORD = 100;
const ESCAPE = /\\[!-/:-@[-`{-~]/g;
const DRIVE = /^\W*[A-Z]:\\(?!\\)/;
/** A word, or a Windows path with spaces, such as `C:\Program Files`. */
const LAST_WORD = /(?:[A-Z]:\\\S+(?: [A-Z(]\S*)+|\S*)$/;

/** In a word with a backslash that escapes nothing, as in `C:\temp\_new` or `\d\.\d`, none does. */
const backslash: Rule = (cx, char, at) => {
  if (char !== '\\') return NO_MATCH;
  const before = cx.slice(Math.max(cx.offset, at - LONGEST_WORD), at).match(LAST_WORD)?.[0] ?? '';
  const word = before + cx.slice(at, at + LONGEST_WORD).replace(/\s.*/s, '');
  if (DRIVE.test(word) || /\\[\p{L}\d]/u.test(word.replace(ESCAPE, ''))) {
    return at + matchAt(/\\(?:_+|\*(?!\*))?/y, cx, at).length;
  }
  const breaksLine = before && charAt(cx, at + 1) === '\n';
  return breaksLine ? cx.addElement(cx.elt('Escape', at, at + 2)) : NO_MATCH;
};

const STRIKETHROUGH = { resolve: 'Strikethrough', mark: 'EmphasisMark' };
/** Scripts in which formulas are written. In others, emphasis may start in the middle of a word. */
const OPERAND = /[\d\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]/u;
const WORD = /[\p{L}\p{M}\p{N}]/u;

/**
 * Whether a run of marks can open and close. CommonMark's own rule takes `2*3*4` for emphasis, and
 * does not take `**注意：**这是`, since it expects spaces around punctuation.
 */
function sidesOf(marks: string, before: string, rest: string): [boolean, boolean] {
  const after = rest[0] ?? ' ';
  const opens = !/[\s)\]},]/.test(after);
  const closes = !/[\s([{]/.test(before);
  const isExtension = /^\.\w/.test(rest);
  const isQuoted = before === after && /['"]/.test(before);
  if (marks.length > 3 || isQuoted || (before === '/' && (after === '/' || isExtension))) {
    return [false, false];
  }
  if (marks.startsWith('_')) {
    return [
      opens && !WORD.test(before) && !/[./]/.test(before),
      closes && !WORD.test(after) && after !== '/' && !isExtension,
    ];
  }
  const isSingle = marks.length === 1;
  const followsOperand = OPERAND.test(before) || (isSingle && /[)\]%]/.test(before));
  const isOperator = isSingle
    ? (followsOperand && OPERAND.test(after)) || (WORD.test(before) && /\d/.test(after))
    : (followsOperand || before === ')') && /\d/.test(after);
  if (isOperator || (isSingle && isExtension)) return [false, false];
  // Part of a word may be bold, as in `habl**amos**`.
  const goesOn =
    followsOperand && (OPERAND.test(after) || after < '\x7f') && !/^\p{L}+\*\*/u.test(rest);
  return [opens && !goesOn && !(isSingle && after === '/'), closes];
}

const emphasis: Rule = (cx, char, at) => {
  if (!'*_~'.includes(char)) return NO_MATCH;
  // A name such as `__init__`, or a blank to fill in.
  const name = matchAt(/__[a-z]\w{0,80}?__(?!\w)|_{3,}/iy, cx, at);
  if (name) return at + name.length;
  const marks = matchAt(/\*+|_+|~+/y, cx, at);
  const end = at + marks.length;
  if (char === '~' && marks.length !== 2) return end;
  const { emphasisAsterisk, emphasisUnderscore } = InlineContext;
  const type = char === '~' ? STRIKETHROUGH : char === '*' ? emphasisAsterisk : emphasisUnderscore;
  return cx.addDelimiter(
    type,
    at,
    end,
    ...sidesOf(marks, charBefore(cx, at), cx.slice(end, end + LONGEST_WORD)),
  );
};

/** The parser takes any `[1]` for a link, and links do not nest, which would undo `[see [1]](…)`. */
const innerBrackets: Rule = (cx, char, at) => {
  const inner =
    char === '[' && charBefore(cx, at) !== ']' && matchAt(/\[[^[\]\\`*]*\](?![([])/y, cx, at);
  return inner && cx.hasOpenLink ? at + inner.length : NO_MATCH;
};

/**
 * It ends at punctuation beyond ASCII, at `**`, and where Chinese, Japanese or Korean goes on from
 * a Latin letter, since those write no space after it. Brackets belong to it in pairs.
 */
const WEB_ADDRESS =
  /(?:https?:\/\/|www\.)(?:[!#-'+-;=?-Z^_a-z~]|\*(?!\*)|\([\w%.,:-]*\)|\[[\w:]*\]|(?<![a-z\d])[\p{L}\p{M}\p{N}]|[^\P{L}\u2e80-\ud7ff]|\p{M}){1,4000}/iuy;
const MAIL_ADDRESS = /[a-z\d][\w.+-]{0,63}@(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,63}/iy;

const bareAddress: Rule = (cx, char, at) => {
  if (!/[a-z\d]/i.test(char) || /[a-z\d]/i.test(charBefore(cx, at))) return NO_MATCH;
  const found = matchAt(WEB_ADDRESS, cx, at) || matchAt(MAIL_ADDRESS, cx, at);
  let { length } = found;
  while (/[!'*,.:;?_~]/.test(found.charAt(length - 1))) length -= 1;
  if (length <= 'www.'.length) return found ? at + found.length : NO_MATCH;
  return cx.addElement(cx.elt('BareAddress', at, at + length));
};

const RULES = { tooManyMarks, backslash, emphasis, innerBrackets, bareAddress };

export const markdownParser = parser.configure([
  Table,
  TaskList,
  {
    // HTML is text here, and every line break is kept. The last two have rules above.
    remove: ['HTMLBlock', 'HardBreak', 'Emphasis', 'LinkReference'],
    defineNodes: ['Strikethrough', 'BareAddress'],
    parseBlock: [singleLine, nextNumber],
    parseInline: Object.entries(RULES).map(([name, rule]) => ({
      name,
      before: 'Escape',
      parse: (cx, code, at) => rule(cx, String.fromCharCode(code), at),
    })),
  },
]);
