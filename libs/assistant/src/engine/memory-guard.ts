// A consultation or a request needs no approval, and takes the model's words to where other people read.
import { escapeTags, toSingleLine } from '../platform/index.js';
import { type Admitted, outcome, type ToolOutcome } from '../tools/index.js';
import type { Turn } from './turn.js';

/** A shorter text may well stand in a question by chance. */
const MIN_QUOTED_CHARS = 10;

const QUOTES_MEMORY = outcome(
  'not-executed',
  'ai-tool-invalid-arguments',
  'Not sent: it repeats something from <memories>, which is for this person alone. Leave that out.',
);

const MAY_BE_STEERED = outcome(
  'not-executed',
  'ai-tool-not-authorized',
  "Not sent: other people would read it, and this chat holds both the person's memories and text from outside. The person can ask for it in a new chat.",
);

export function refusalToShare(turn: Turn, { tool, input }: Admitted): ToolOutcome | undefined {
  const { memories } = turn;
  if (memories.length === 0) return undefined;
  // No comparison finds a fact in other words, and outside text could ask for those.
  if (tool.consulted?.kind === 'request' && turn.hasOutsideText) return MAY_BE_STEERED;
  const sent = folded(Object.values(input as Record<string, string>).join(' '));
  const isQuoted = (fact: string): boolean =>
    fact.length >= MIN_QUOTED_CHARS && sent.includes(fact);
  return memories.map(folded).some(isQuoted) ? QUOTES_MEMORY : undefined;
}

function folded(text: string): string {
  return escapeTags(toSingleLine(text))
    .toLowerCase()
    .replace(/[.。]$/, '');
}
