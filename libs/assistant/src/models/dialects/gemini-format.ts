import { propertyOf } from '../langchain-model.js';
import { base64Of } from '../prompt-images.js';
import { imagesIn, type Prompt, type PromptStep } from '../prompt.js';
import { StreamError } from '../stream-error.js';
import type { LangChainNative } from './langchain-messages.js';
import { MessageReader } from './message-reader.js';

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { id?: string; name: string; args?: object };
  functionResponse?: { id?: string; name: string; response: object; parts?: Part[] };
  inlineData?: { mimeType: string; data: string };
}

interface Content {
  role: 'user' | 'model';
  parts: Part[];
}

export interface GeminiResponse {
  candidates?: { content?: { parts?: Part[] }; finishReason?: string }[];
  promptFeedback?: { blockReason?: string };
  usageMetadata?: Partial<
    Record<
      `${'prompt' | 'toolUsePrompt' | 'cachedContent' | 'candidates' | 'thoughts'}TokenCount`,
      number
    >
  >;
  error?: object;
}

/** What Google's guide says to send with a call that Gemini did not sign. */
const UNSIGNED = 'skip_thought_signature_validator';
/** These take calls without a signature, and no image in a result. */
export const BEFORE_GEMINI_3 = /gemini-[12]\b/;

export function toContents({ entries }: Prompt, modelName: string): Content[] {
  const contents: Content[] = [];
  const sentCalls = new Map<string, Part['functionCall']>();
  for (const entry of entries) {
    const images = imagesIn(entry).map((image) => ({
      inlineData: { mimeType: image.mediaType, data: base64Of(image) },
    }));
    if (entry.role === 'step') {
      const parts = partsOf(entry, !BEFORE_GEMINI_3.test(modelName));
      const calls = parts.flatMap((part) => part.functionCall ?? []);
      entry.calls.forEach(({ id }, at) => sentCalls.set(id, calls[at]));
      // The results of parallel calls belong in one message.
      contents.push({ role: 'model', parts }, { role: 'user', parts: [] });
    } else if (entry.role === 'tool') {
      const { id, name = '' } = sentCalls.get(entry.callId) ?? {};
      const response = entry.isError ? { error: entry.text } : { result: entry.text };
      // Beside the response, and not inside it, an image is refused.
      const inside = images.length > 0 && { parts: images };
      contents.at(-1)?.parts.push({ functionResponse: { id, name, response, ...inside } });
    } else {
      contents.push({
        role: entry.role === 'user' ? 'user' : 'model',
        parts: [...images, { text: entry.text }],
      });
    }
  }
  return contents;
}

/** Each signature goes back on the part that it came with. */
function partsOf({ text, calls, native }: PromptStep, needsSignature: boolean): Part[] {
  const { blocks, kwargs = {} }: LangChainNative = native;
  const given: Part[] = blocks ?? [{ text }];
  const givenCalls = given.filter((part) => part.functionCall);
  const texts = given.filter(
    (part) => part.text !== undefined && (part.thoughtSignature ?? (part.text && !part.thought)),
  );
  // Where the part has none, `@langchain/google-genai` may have kept it under the call's id.
  const signatures = calls.map(
    ({ id }, at) =>
      givenCalls[at]?.thoughtSignature ??
      Object.values(kwargs)
        .map((byId) => propertyOf(byId, id))
        .find((kept) => typeof kept === 'string'),
  );
  if (needsSignature) signatures[0] ??= UNSIGNED;
  return [
    ...texts.map(({ text, thought, thoughtSignature }) => ({ text, thought, thoughtSignature })),
    ...calls.map(({ name, input }, at) => ({
      functionCall: { id: givenCalls[at]?.functionCall?.id, name, args: input },
      thoughtSignature: signatures[at],
    })),
  ];
}

/**
 * Google's packages leave out of their chunks why a prompt or a reply was blocked, an error inside
 * the stream, and some of the usage and the signatures. Those come from the API's own responses.
 */
export class GeminiReader extends MessageReader {
  private readonly parts: Part[] = [];
  private error: Error | undefined;

  /** `null` stands for a response that was no JSON. */
  note(response: GeminiResponse | null): void {
    if (!response || response.error) this.error ??= new StreamError(response?.error);
    const { candidates: [candidate] = [], promptFeedback, usageMetadata: usage } = response ?? {};
    for (const part of candidate?.content?.parts ?? []) this.keep(part);
    this.draft.finishReason =
      candidate?.finishReason ?? promptFeedback?.blockReason ?? this.draft.finishReason;
    if (promptFeedback?.blockReason) this.draft.isRefusal = true;
    if (usage?.promptTokenCount === undefined) return;
    // Each response counts all of the reply so far.
    this.draft.usage = {
      input: usage.promptTokenCount + (usage.toolUsePromptTokenCount ?? 0),
      output: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
      cachedInput: usage.cachedContentTokenCount ?? 0,
    };
  }

  override end(): void {
    if (this.error) throw this.error;
    this.draft.native.blocks = this.parts;
  }

  protected override readUsage(): void {
    // The responses have it all.
  }

  private keep(part: Part): void {
    const last = this.parts.at(-1);
    if (isPlainText(last) && isPlainText(part)) last.text += part.text;
    else this.parts.push({ ...part });
  }
}

function isPlainText(part?: Part): part is { text: string } {
  return part?.text !== undefined && !part.thought && !part.thoughtSignature;
}
