import type { ModelPrice } from '../platform/index.js';
import { imagesOf, imageTokens } from './images.js';
import {
  textOf,
  type AnswerRange,
  type ModelRequest,
  type ModelUsage,
  type ToolOffer,
  type TranscriptEntry,
  type UsageEstimate,
} from './model-call.js';

export const CHARS_PER_TOKEN = 4;
const TOKENS_AROUND_A_MESSAGE = 4;
/** What Anthropic asks for a write to its cache, against plain input. */
const CACHE_WRITE_FACTOR = 1.25;

export interface TokenCounts {
  input: number;
  /** Reasoning included. */
  output: number;
  /** The part of `input` that was read from the provider's cache. */
  cachedInput: number;
  /** The part of `input` that was written to it. */
  cacheWrite?: number;
}

/** What a call produced, however it ended. */
export interface ModelOutput {
  chars: number;
  reported?: TokenCounts;
  /** The reply did not reach its end, so `reported` may be a count from its start. */
  isBrokenOff?: boolean;
}

const charsByTool = new WeakMap<ToolOffer, number>();

/** Where the provider `writesCache`, the whole prompt may be written, and so is priced as that. */
export function estimateUsage(
  request: ModelRequest,
  answer: AnswerRange,
  price?: ModelPrice,
  writesCache = false,
): UsageEstimate {
  const input = promptTokens(request);
  const isDearer = price?.cacheWrite === undefined ? writesCache : price.cacheWrite > price.input;
  return {
    prompt: priced({ input, output: 0, cachedInput: 0, cacheWrite: isDearer ? input : 0 }, price),
    answer,
    costPerAnswerToken: priced({ input: 0, output: 1, cachedInput: 0 }, price).cost,
  };
}

/** Servers that do not count report zeros, so a zero is estimated like a missing figure. */
export function settleUsage(
  request: ModelRequest,
  { chars, reported, isBrokenOff }: ModelOutput,
  price?: ModelPrice,
): ModelUsage {
  const input = count(reported?.input) || promptTokens(request);
  const written = Math.max(Math.ceil(chars / CHARS_PER_TOKEN), count(reported?.input) ? 0 : 1);
  const output = Math.max(count(reported?.output), isBrokenOff ? written : 0) || written;
  const cachedInput = Math.min(count(reported?.cachedInput), input);
  const cacheWrite = Math.min(count(reported?.cacheWrite), input - cachedInput);
  return priced({ input, output, cachedInput, cacheWrite }, price);
}

export function totalOf(usages: ModelUsage[]): ModelUsage {
  const sum = (key: keyof ModelUsage): number => usages.reduce((all, each) => all + each[key], 0);
  return { inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens'), cost: sum('cost') };
}

/** Whether the caller's allowance ended an answer. A model's own limit, or a full context, does so well before. */
export function fillsAllowance({ outputTokens }: ModelUsage, answerTokens = Infinity): boolean {
  return outputTokens >= 0.9 * answerTokens;
}

export function count(reported = 0): number {
  return Number.isFinite(reported) && reported > 0 ? Math.ceil(reported) : 0;
}

function priced(counts: TokenCounts, price?: ModelPrice): ModelUsage {
  const { input, output, cachedInput, cacheWrite = 0 } = counts;
  const perMillion = price
    ? (input - cachedInput - cacheWrite) * price.input +
      cacheWrite * (price.cacheWrite ?? price.input * CACHE_WRITE_FACTOR) +
      cachedInput * (price.cachedInput ?? price.input) +
      output * price.output
    : 0;
  return { inputTokens: input, outputTokens: output, cost: perMillion / 1_000_000 };
}

function promptTokens({ instructions, context, transcript, tools }: ModelRequest): number {
  let chars = instructions.length + context.length;
  for (const entry of transcript) chars += entryChars(entry);
  for (const tool of tools) chars += toolChars(tool);
  const around = (transcript.length + 1) * TOKENS_AROUND_A_MESSAGE;
  return Math.ceil(chars / CHARS_PER_TOKEN) + around + imageTokens(transcript.flatMap(imagesOf));
}

function entryChars(entry: TranscriptEntry): number {
  if (entry.role !== 'step') return textOf(entry).length;
  return entry.calls.reduce(
    (chars, call) => chars + call.name.length + call.argumentsText.length,
    entry.text.length,
  );
}

function toolChars(tool: ToolOffer): number {
  let chars = charsByTool.get(tool);
  if (chars === undefined) {
    chars = tool.name.length + tool.description.length + JSON.stringify(tool.parameters).length;
    charsByTool.set(tool, chars);
  }
  return chars;
}
