import { imageTokens } from '../../models/index.js';
import type { History, PastMessage } from './history.js';

const BYTES_PER_TOKEN = 4;
const TOKENS_AROUND_A_MESSAGE = 4;

/** By bytes, because a character outside the Latin script takes more of a token. */
export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN) + TOKENS_AROUND_A_MESSAGE;
}

export function tokensInAll(messages: readonly Pick<PastMessage, 'text' | 'images'>[]): number {
  return messages.reduce((sum, { text, images }) => sum + tokensIn(text) + imageTokens(images), 0);
}

export function windowFrom({ earlier }: History, start: number): PastMessage[] {
  return earlier.filter(({ sequence }) => sequence >= start);
}

/** Where a window has to start so that it is within `limits`. It never starts with an answer. */
export function startWithin(
  history: History,
  start: number,
  { messages = Infinity, tokens = Infinity }: { messages?: number; tokens?: number },
): number {
  const window = windowFrom(history, start);
  let excess = tokens === Infinity ? 0 : tokensInAll(window) - tokens;
  let within = start;
  for (const [place, { sequence, role, text, images }] of window.entries()) {
    const fits = excess <= 0 && window.length - place <= messages;
    if (fits && (place === 0 || role !== 'assistant')) break;
    excess -= tokensIn(text) + imageTokens(images);
    within = sequence + 1;
  }
  return within;
}
