import { createHash } from 'node:crypto';
import { isRecord, sha256 } from '../../platform/index.js';
import { propertyOf } from '../langchain-model.js';
import type { ToolOffer } from '../model-call.js';
import type { NativeParts } from '../native.js';
import { imagesIn, type Prompt, type PromptEntry } from '../prompt.js';
import type { Call } from './dialect.js';
import type { Fields } from './wire-reader.js';

/** How a dialect keeps Claude's thinking, and whether its model has a budget for it. */
interface Thinking {
  hasBudget: boolean;
  isIn: (native: NativeParts) => boolean;
  strip?: (native: NativeParts) => NativeParts;
}

/** Bedrock takes the setting under either name. */
const SETTINGS = ['thinking', 'reasoning_config'];

const hashes = new WeakMap<ToolOffer, string>();

/**
 * Claude refuses its own thinking after a change in the system prompt, the tools or an earlier
 * message, and accepts a step without it. So each step stores a hash of what came before it as
 * `native.prefix`, and `strip` is applied to the steps whose hash no longer holds.
 *
 * Adaptive thinking goes on after that, and some models cannot turn it off. Thinking with a budget needs
 * a turn that starts with it, and a turn without it may have none at all. So there the rest of the turn
 * `dropsBudget`, which every model that takes a budget allows.
 *
 * The draft gets the hash that is stored with the reply to this prompt.
 */
export function withValidThinking(
  { prompt, tools, draft }: Call,
  { hasBudget, isIn, strip = () => ({}) }: Thinking,
): { prompt: Prompt; dropsBudget: boolean } {
  const { instructions, context, entries } = prompt;
  const hash = createHash('sha256').update(
    JSON.stringify([instructions, context, tools.map(hashOf)]),
  );
  const stale = entries.filter((entry) => {
    if (entry.role !== 'step') {
      // A list, since keys come back from the database in another order.
      const result = entry.role === 'tool' ? [entry.callId, entry.isError] : [];
      const images = imagesIn(entry).map(({ fileId }) => fileId);
      hash.update(JSON.stringify([entry.role, entry.text, ...result, ...images]));
      return false;
    }
    const holds = entry.native.prefix === hash.copy().digest('base64');
    hash.update(JSON.stringify([entry.text, entry.calls, holds]));
    return !holds;
  });
  draft.native.prefix = hash.digest('base64');

  const turn = entries.slice(entries.findLastIndex(({ role }) => role === 'user') + 1);
  const startsBare = turn[0]?.role === 'step' && !isIn(turn[0].native);
  const dropsBudget = hasBudget && (startsBare || turn.some((entry) => stale.includes(entry)));
  const valid = (entry: PromptEntry): PromptEntry =>
    entry.role === 'step' && (dropsBudget || stale.includes(entry))
      ? { ...entry, native: strip(entry.native) }
      : entry;
  return { prompt: { ...prompt, entries: entries.map(valid) }, dropsBudget };
}

/** Whether these of Anthropic's parameters ask for thinking with a budget. */
export function hasBudget(parameters: unknown): boolean {
  return SETTINGS.some((name) => propertyOf(propertyOf(parameters, name), 'type') === 'enabled');
}

/** The setting is left out, since not every model takes `disabled`. An edit that clears thinking needs it. */
export function withoutBudget(parameters: object): Fields {
  const rest: Fields = Object.fromEntries(
    Object.entries(parameters).filter(([name]) => !SETTINGS.includes(name)),
  );
  const { context_management: management } = rest;
  if (!isRecord(management) || !Array.isArray(management.edits)) return rest;
  const edits = management.edits.filter(
    (edit) => !String(propertyOf(edit, 'type')).startsWith('clear_thinking'),
  );
  return { ...rest, context_management: { ...management, edits } };
}

function hashOf(tool: ToolOffer): string {
  let hash = hashes.get(tool);
  if (hash === undefined) {
    hash = sha256(JSON.stringify([tool.name, tool.description, tool.parameters]));
    hashes.set(tool, hash);
  }
  return hash;
}
