import {
  type ModelRequest,
  textParts,
  type TranscriptEntry,
  userEntry,
} from '../../models/index.js';
import type { Checkpoint } from '../store/tables.js';
import { applicationBlocks, earlierBlocks } from './blocks.js';
import type { FrozenContext } from './context.js';
import type { History } from './history.js';
import { shortened, shortenedInputs, shortenedStep } from './shortening.js';
import { withNewestImages } from './shown-images.js';
import { windowFrom } from './window.js';

export type Composed = Pick<ModelRequest, 'context' | 'transcript' | 'repeatedEntries'>;

/**
 * A provider's cache serves a prompt up to its first change, so what changes least comes first: the
 * system prompt, the summary, the window, and only then what is new in each turn, such as the time.
 */
export function compose(
  frozen: FrozenContext,
  history: History,
  own: Checkpoint['entries'],
): Composed {
  const { windowStart, summary, messageTokens, pieceTokens, maxImages } = frozen;
  const fitted = (text: string): string => shortened(text, pieceTokens);
  const window = windowFrom(history, windowStart);
  const lacksMessages = windowStart > (summary?.coversBefore ?? 0);

  const lead = asData(earlierBlocks(summary?.text, lacksMessages).map(fitted));
  const repeated: TranscriptEntry[] = lead ? [userEntry(lead)] : [];
  for (const { role, text: whole, images } of window) {
    const text = shortened(whole, messageTokens);
    if (role === 'user' && images?.length) repeated.push({ role, parts: textParts(text), images });
    else if (!/\S/.test(text)) continue;
    else if (role === 'user') repeated.push(userEntry(text));
    else if (role === 'assistant' && repeated.length > 0) repeated.push({ role, text });
  }
  const notes = asData(frozen.blocks.map(fitted));
  const asked = shortenedInputs(history.asked, pieceTokens);
  const steps = own.map((entry) =>
    entry.role === 'tool'
      ? { ...entry, text: fitted(entry.text) }
      : shortenedStep(entry, pieceTokens),
  );
  return {
    context: [...frozen.standing, ...applicationBlocks(window)].join('\n\n'),
    transcript: [
      ...withNewestImages(repeated, maxImages),
      {
        role: 'user',
        parts: [...(notes ? textParts(`${notes}\n\n`) : []), ...asked],
        images: history.askedImages,
      },
      ...withNewestImages(steps, maxImages),
    ],
    repeatedEntries: repeated.length,
  };
}

function asData(blocks: string[]): string | undefined {
  return blocks.length > 0 ? `<context-data>\n${blocks.join('\n\n')}\n</context-data>` : undefined;
}
