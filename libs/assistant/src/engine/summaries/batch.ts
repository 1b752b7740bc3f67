import { abbreviate, cut } from '../../platform/index.js';
import { REDACTED } from '../../tools/index.js';
import { announcementOf } from '../prompt/files.js';
import { type PastMessage, pastMessages } from '../prompt/history.js';
import { shortened } from '../prompt/shortening.js';
import { tokensIn, tokensInAll } from '../prompt/window.js';
import type { Unsummarized } from '../store/histories.repository.js';

/** An exchange that would take more calls than this loses the middle of its messages. */
const MAX_CALLS_FOR_AN_EXCHANGE = 8;
/** Enough for the tag that names the writer. */
const OPENING_CHARS = 100;

/** The next step of a summary. */
export interface Batch {
  /** The lines for each call of the model. Only an exchange that is too large by itself takes several. */
  calls: string[][];
  exchanges: number;
  /** The place up to which the summary will then reach. */
  coversBefore: number;
}

export function nextBatch(
  unsummarized: Unsummarized,
  { tokens, exchanges: most }: { tokens: number; exchanges: number },
): Batch {
  const all = exchangesOf(unsummarized);
  const lines: string[] = [];
  let room = tokens;
  let exchanges = 0;
  for (const exchange of all.slice(0, most)) {
    const own = linesOf(exchange, tokens);
    room -= own.reduce((sum, line) => sum + tokensIn(line), 0);
    if (room < 0 && exchanges > 0) break;
    lines.push(...own);
    exchanges += 1;
  }
  const next = all[exchanges]?.[0];
  return {
    calls: inCalls(lines, tokens),
    exchanges,
    coversBefore: next?.sequence ?? unsummarized.end,
  };
}

/**
 * The smallest groups after which a summary may end: never between a question and its answer. The
 * arguments of calls are left out, and in a thread the answers to its questions: not every reader
 * may see them, and they can be erased apart from the messages.
 */
function exchangesOf(unsummarized: Unsummarized): PastMessage[][] {
  const isThread = unsummarized.conversation.kind === 'thread';
  const hidden = { arguments: REDACTED, ...(isThread && { answer: null }) };
  const calls = unsummarized.calls.map((call) => ({ ...call, ...hidden }));
  const changes = unsummarized.changes?.map((call) => ({ ...call, ...hidden }));
  const exchanges: PastMessage[][] = [];
  for (const message of pastMessages({ ...unsummarized, calls, changes }, isThread)) {
    const open = exchanges.at(-1);
    if (open?.at(-1)?.role === 'user') open.push(message);
    else exchanges.push([message]);
  }
  return exchanges;
}

/** A message of more than `tokens` takes several lines. */
function linesOf(exchange: PastMessage[], tokens: number): string[] {
  const share = (MAX_CALLS_FOR_AN_EXCHANGE * tokens) / tokensInAll(exchange);
  return exchange.flatMap(piecesOf).flatMap(({ text: whole, ...source }) => {
    let rest = shortened(whole, share * tokensIn(whole));
    const chars = Math.ceil((rest.length * tokens) / tokensIn(rest));
    const lines: string[] = [];
    while (rest !== '') {
      const text = cut(rest, Math.max(chars, OPENING_CHARS));
      const continues = lines.length > 0 ? abbreviate(whole, OPENING_CHARS) : undefined;
      lines.push(JSON.stringify({ ...source, continues, text }));
      rest = rest.slice(text.length);
    }
    return lines;
  });
}

/** A file gets lines of its own, since the summarizer reads every tag escaped, and could not tell where one ends. */
function piecesOf({
  role,
  text,
  withFiles,
  isReplaced,
}: PastMessage): { from: string; text: string }[] {
  if (isReplaced) return [{ from: 'application', text }];
  if (withFiles === undefined) return [{ from: role, text }];
  const files = withFiles.files.map((file) => {
    const { id: fileId, name, text = announcementOf(file) } = file;
    return { from: 'file', fileId, name, text };
  });
  return [{ from: role, text: withFiles.words }, ...files];
}

function inCalls(lines: string[], tokens: number): string[][] {
  const calls: string[][] = [];
  let room = 0;
  for (const line of lines) {
    if (tokensIn(line) > room) {
      calls.push([]);
      room = tokens;
    }
    calls.at(-1)?.push(line);
    room -= tokensIn(line);
  }
  return calls;
}
