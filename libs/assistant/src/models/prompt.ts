import { createHash } from 'node:crypto';
import {
  cleanText,
  hasTooManyValues,
  isRecord,
  type JsonObject,
  toCleanJson,
} from '../platform/index.js';
import { imagesOf, leavingOut } from './images.js';
import {
  type ModelRequest,
  type ModelStep,
  type RequestedCall,
  textOf,
  type ToolResultEntry,
  type TranscriptEntry,
} from './model-call.js';
import { type NativeParts, unpackNative, withRequiredParts } from './native.js';

export interface PromptCall {
  id: string;
  name: string;
  input: JsonObject;
}

export interface PromptStep {
  role: 'step';
  /** Empty, or more than white space. */
  text: string;
  calls: PromptCall[];
  native: NativeParts;
}

export interface PromptImage {
  fileId: string;
  mediaType: string;
  bytes: Buffer;
}

interface WithImages {
  images?: readonly PromptImage[];
}

export type PromptMessage = { role: 'user' | 'assistant'; text: string } & WithImages;

export type PromptResult = Omit<ToolResultEntry, 'images'> & WithImages;

export type PromptEntry = PromptMessage | PromptStep | PromptResult;

/** A request that every provider accepts, whatever this model or another one wrote before. */
export interface Prompt {
  instructions: string;
  context: string;
  /** The person and the model take turns, and the person begins. Results follow their step. */
  entries: PromptEntry[];
  /** How many of the first entries the next turn will repeat. A cache mark belongs on the last of them. */
  repeatedEntries: number;
  mayCallTools: boolean;
}

const PORTABLE_CALL_ID = /^[\w-]{1,40}$/;
const MAX_NAME_CHARS = 64;

/** What is said for a side that has said nothing where a chat template wants it to. */
const FILLERS = {
  user: { role: 'user', text: 'Go on.' },
  assistant: { role: 'assistant', text: 'Noted.' },
} as const;

/** Providers refuse a blank text, also beside an image. */
const ONLY_IMAGES = '(No words came with this.)';

export function toPrompt(request: ModelRequest, origin: string): Prompt {
  const entries: PromptEntry[] = [];
  const sentIds = new Map<string, string>();
  let repeatedEntries = 0;
  for (const [position, entry] of request.transcript.entries()) {
    const next = toEntry(entry, origin, sentIds, request.imageBytes);
    if (!next) continue;
    append(entries, next);
    // An entry that something new was joined to is not the same next time.
    repeatedEntries =
      position < request.repeatedEntries
        ? entries.length
        : Math.min(repeatedEntries, entries.length - 1);
  }
  if (!awaitsModel(entries.at(-1))) entries.push(FILLERS.user);
  return {
    instructions: unlessBlank(request.instructions),
    context: unlessBlank(request.context),
    entries,
    repeatedEntries,
    mayCallTools: request.mayCallTools,
  };
}

export function imagesIn(entry: PromptEntry): readonly PromptImage[] {
  return ('images' in entry ? entry.images : undefined) ?? [];
}

export function systemText({ instructions, context }: Prompt): string {
  return instructions && context ? `${instructions}\n\n${context}` : instructions || context;
}

export function unlessBlank(text: string): string {
  const clean = cleanText(text);
  return /\S/.test(clean) ? clean : '';
}

function toEntry(
  given: TranscriptEntry,
  origin: string,
  sentIds: Map<string, string>,
  imageBytes: ModelRequest['imageBytes'],
): PromptEntry | undefined {
  const entry = leavingOut(given, ({ fileId }) => (imageBytes?.has(fileId) ? undefined : 'gone'));
  const text = unlessBlank(textOf(entry));
  const images = imagesOf(entry).flatMap(({ fileId, mediaType }) => {
    const bytes = imageBytes?.get(fileId);
    return bytes ? { fileId, mediaType, bytes } : [];
  });
  if (entry.role === 'tool') {
    const callId = sentIds.get(entry.callId) ?? entry.callId;
    const result = { role: entry.role, callId, text: text || '{}', isError: entry.isError };
    return images.length > 0 ? { ...result, images } : result;
  }
  if (images.length > 0) return { role: 'user', text: text || ONLY_IMAGES, images };
  if (entry.role === 'step' && entry.calls.length > 0) {
    return toPromptStep({ ...entry, text }, origin, sentIds);
  }
  return text === '' ? undefined : { role: entry.role === 'user' ? 'user' : 'assistant', text };
}

/** Nothing is joined to a step, which has to go back as it was signed. */
function append(entries: PromptEntry[], next: PromptEntry): void {
  const last = entries.at(-1);
  if (last?.role === next.role && (next.role === 'user' || next.role === 'assistant')) {
    const images = [...imagesIn(last), ...imagesIn(next)];
    const joined = { role: next.role, text: `${last.text}\n\n${next.text}` };
    entries[entries.length - 1] = images.length > 0 ? { ...joined, images } : joined;
    return;
  }
  if (next.role === 'user' && last?.role === 'tool') entries.push(FILLERS.assistant);
  if ((next.role === 'assistant' || next.role === 'step') && !awaitsModel(last)) {
    entries.push(FILLERS.user);
  }
  entries.push(next);
}

function awaitsModel(entry: PromptEntry | undefined): boolean {
  return entry?.role === 'user' || entry?.role === 'tool';
}

function toPromptStep(step: ModelStep, origin: string, sentIds: Map<string, string>): PromptStep {
  const native = unpackNative(step.native, origin);
  const calls = step.calls.map((call) => {
    const id = native ? call.callId : portableId(call.callId);
    sentIds.set(call.callId, id);
    return { id, name: validName(call.name), input: inputOf(call) };
  });
  return { role: 'step', text: step.text, calls, native: withRequiredParts(native ?? {}, origin) };
}

function portableId(id: string): string {
  if (PORTABLE_CALL_ID.test(id)) return id;
  return `call_${createHash('sha256').update(id).digest('hex').slice(0, 32)}`;
}

function validName(name: string): string {
  return name.replace(/[^\w-]/g, '_').slice(0, MAX_NAME_CHARS) || 'unnamed';
}

/** Providers refuse a history with broken arguments. The call's result says what was wrong. */
function inputOf({ argumentsText }: RequestedCall): JsonObject {
  if (hasTooManyValues(argumentsText)) return {};
  try {
    const input = toCleanJson(JSON.parse(argumentsText));
    return isRecord(input) ? input : {};
  } catch {
    return {};
  }
}
