import type { MessageEntity } from '../../conversations/index.js';
import { toSingleLine } from '../../platform/index.js';
import type { SearchMatch } from '../../wire.js';

/** A list shows little of a snippet, so the word has to come early. */
const CHARS_BEFORE = 30;
const CHARS_AFTER = 120;

type Span = SearchMatch['highlights'][number];

const characters = new Intl.Segmenter();

export function matchesByChat(
  found: MessageEntity[],
  patterns: string[],
): Map<string, SearchMatch | undefined> {
  const words = patterns.map((pattern) => new RegExp(pattern, 'gu'));
  return new Map(found.map((message) => [message.conversationId, matchIn(message, words)]));
}

/** Nothing if the message has lost its words since it was found. */
function matchIn(message: MessageEntity, words: RegExp[]): SearchMatch | undefined {
  const { id: messageId, sequence, role, content } = message;
  const texts = content.parts.map((part) => (part.type === 'text' ? part.text : ''));
  const written = toSingleLine([content.title, ...texts].join(' '));
  const read = role === 'user' ? written : withoutMarkup(written);
  const text = words.every((word) => read.search(word) >= 0) ? read : written;
  const spans = spansOf(words, text);
  const [first] = spans;
  if (first === undefined) return undefined;

  const { start, end } = around(first, text);
  const opening = start > 0 ? '…' : '';
  const shift = opening.length - start;
  return {
    messageId,
    sequence,
    snippet: `${opening}${text.slice(start, end)}${end < text.length ? '…' : ''}`,
    highlights: spans
      .filter((span) => span.start < end)
      .map((span) => ({ start: span.start + shift, end: Math.min(span.end, end) + shift })),
  };
}

/** Takes out bold type and the addresses of links, which are most of the Markdown in a line of an answer. */
function withoutMarkup(text: string): string {
  return text.replace(/\*\*([^*]+)\*\*/g, '$1').replace(/\[([^[\]]+)\]\([^()\s]+\)/g, '$1');
}

/** In order, and joined where they overlap. */
function spansOf(words: RegExp[], text: string): Span[] {
  const all = words
    .flatMap((word) => [...text.matchAll(word)])
    .map(({ index, 0: found }) => ({ start: index, end: index + found.length }))
    .sort((a, b) => a.start - b.start);
  const spans: Span[] = [];
  for (const span of all) {
    const last = spans.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else spans.push(span);
  }
  return spans;
}

/** It cuts at a space if one is near, and never inside what a reader sees as one character. */
function around(span: Span, text: string): Span {
  const segments = characters.segment(text);
  const edgeAt = (place: number): number => segments.containing(place)?.index ?? text.length;
  const start = edgeAt(Math.max(0, span.start - CHARS_BEFORE));
  const end = edgeAt(Math.min(span.end, span.start + CHARS_AFTER * 2) + CHARS_AFTER);
  const [firstSpace, lastSpace] = [text.indexOf(' ', start), text.lastIndexOf(' ', end)];
  return {
    start: start > 0 && firstSpace >= 0 && firstSpace < span.start ? firstSpace + 1 : start,
    end: end < text.length && lastSpace >= Math.max(span.end, end - CHARS_BEFORE) ? lastSpace : end,
  };
}
