import {
  imagesOf,
  imageTokens,
  textOf,
  textOfParts,
  type ToolOffer,
  type TranscriptEntry,
} from '../../models/index.js';
import type { Checkpoint } from '../store/tables.js';
import { compose, type Composed } from './compose.js';
import type { FrozenContext } from './context.js';
import type { History } from './history.js';
import { SMALLEST_PIECE_TOKENS, stepTokens } from './shortening.js';
import { startWithin, tokensIn, tokensInAll, windowFrom } from './window.js';

const MOST_KEPT_FOR_AN_ANSWER = 16_000;
/** A question, its answer, and what the application may have posted around them. */
const LAST_EXCHANGE_MESSAGES = 4;
/** Of the room that the instructions, the tools and the context leave. The rest is for the turn itself. */
const HISTORY_SHARE = 0.6;

const tokensByTool = new WeakMap<ToolOffer, number>();

/** How many tokens of a model's window the prompt may take. */
export function promptRoomIn(windowTokens: number): number {
  return windowTokens - Math.min(Math.ceil(windowTokens / 8), MOST_KEPT_FOR_AN_ANSWER);
}

/** Makes a turn's prompt fit its model. What it leaves out it notes in `frozen`, for the later steps. */
export class Fitting {
  constructor(
    private readonly frozen: FrozenContext,
    private readonly history: History,
    private readonly own: Checkpoint['entries'],
    readonly tools: readonly ToolOffer[],
  ) {}

  /** It is only an estimate, so a prompt that cannot be made to fit is left for the provider to judge. */
  within(room: number): Composed {
    for (;;) {
      const composed = compose(this.frozen, this.history, this.own);
      const excess = this.tokensOf(composed) - room;
      if (excess <= 0 || !this.shrink(0.8, excess)) return composed;
    }
  }

  /** After a provider has refused the prompt as too long. False if nothing more can go. */
  afterOverflow(room: number): boolean {
    const { frozen, history, own } = this;
    // The provider may have stated its window, and `within` then needs no guess.
    const isRoomKnown = this.tokensOf(compose(frozen, history, own)) > room;
    if (!this.shrink(isRoomKnown ? 0.8 : 0.5, 0)) return false;
    if (own.length === 0) frozen.overflowStart = frozen.windowStart;
    return true;
  }

  /**
   * Where the window is to start once `answer` has joined it. It stays where it is until it is full,
   * and then loses half, because each move costs the provider's cache and a summary.
   */
  nextStart(room: number, answer: string): number {
    const { history, frozen } = this;
    const { summary, maxMessages } = history.stored ?? {};
    if (summary === undefined || maxMessages === undefined) return 0;
    const window = windowFrom(history, summary.windowStart);
    const exchange = [
      { text: textOfParts(history.asked), images: history.askedImages },
      { text: answer },
    ];
    const around = tokensInAll(
      [...frozen.standing, ...frozen.blocks, frozen.summary?.text ?? ''].map((text) => ({ text })),
    );
    const tokens = HISTORY_SHARE * (room - this.fixedTokens - around);
    const isFull =
      window.length + exchange.length >= maxMessages ||
      tokensInAll([...window, ...exchange]) > tokens;
    const start = Math.max(summary.windowStart, frozen.overflowStart ?? 0);
    if (!isFull) return start;
    return startWithin(history, start, {
      messages: maxMessages / 2 - exchange.length,
      tokens: tokens / 2 - tokensInAll(exchange),
    });
  }

  /** The last exchange is kept longest, since the turn's message most likely refers to it. */
  private shrink(share: number, excess: number): boolean {
    const { frozen, history } = this;
    const window = windowFrom(history, frozen.windowStart);
    const held = tokensInAll(window);
    const start = (): number =>
      startWithin(history, frozen.windowStart, { tokens: Math.min(share * held, held - excess) });
    const lastAsked = window.slice(-LAST_EXCHANGE_MESSAGES).findLast(({ role }) => role === 'user');
    const keptFrom = lastAsked?.sequence ?? Infinity;
    if (window.some(({ sequence }) => sequence < keptFrom)) {
      frozen.windowStart = Math.min(start(), keptFrom);
      return true;
    }
    const messages = window.map(({ text }) => tokensIn(text));
    // Whichever takes more goes first: the images, or the longest text.
    if (this.showFewerImages(Math.max(...messages, ...this.pieces))) return true;
    if (this.lower('messageTokens', messages, share)) return true;
    if (this.lower('pieceTokens', this.pieces, share)) return true;
    if (this.showFewerImages(0)) return true;
    if (held > 0) frozen.windowStart = start();
    return held > 0;
  }

  /** False unless they take more than `tokens`. Those of the turn's message always stay. */
  private showFewerImages(tokens: number): boolean {
    const { transcript, repeatedEntries } = compose(this.frozen, this.history, this.own);
    const earlier = transcript.slice(0, repeatedEntries).flatMap(imagesOf);
    const ofTools = transcript.slice(repeatedEntries + 1).flatMap(imagesOf);
    if (imageTokens([...earlier, ...ofTools]) <= tokens) return false;
    this.frozen.maxImages = Math.floor(Math.max(earlier.length, ofTools.length) / 2);
    return true;
  }

  /** False if the longest of `sizes` cannot become shorter. */
  private lower(limit: 'messageTokens' | 'pieceTokens', sizes: number[], share: number): boolean {
    const longest = Math.min(this.frozen[limit] ?? Infinity, Math.max(...sizes));
    if (longest <= SMALLEST_PIECE_TOKENS) return false;
    this.frozen[limit] = Math.max(SMALLEST_PIECE_TOKENS, Math.floor(share * longest));
    return true;
  }

  /** The sizes of what may be shortened in the turn itself. A single message may not. */
  private get pieces(): number[] {
    const { blocks, summary } = this.frozen;
    const { asked } = this.history;
    const inputs = asked.length > 1 ? textOfParts(asked) : '';
    return [
      ...[...blocks, summary?.text ?? '', inputs].map(tokensIn),
      ...this.own.map(entryTokens),
    ];
  }

  private get fixedTokens(): number {
    const instructions = tokensIn(this.frozen.instructions.text);
    return this.tools.reduce((sum, tool) => sum + toolTokens(tool), instructions);
  }

  private tokensOf({ context, transcript }: Composed): number {
    const around = this.fixedTokens + tokensIn(context) + imageTokens(transcript.flatMap(imagesOf));
    return transcript.reduce((sum, entry) => sum + entryTokens(entry), around);
  }
}

function entryTokens(entry: TranscriptEntry): number {
  return entry.role === 'step' ? stepTokens(entry) : tokensIn(textOf(entry));
}

function toolTokens(tool: ToolOffer): number {
  let tokens = tokensByTool.get(tool);
  if (tokens === undefined) {
    tokens = tokensIn(tool.name + tool.description + JSON.stringify(tool.parameters));
    tokensByTool.set(tool, tokens);
  }
  return tokens;
}
