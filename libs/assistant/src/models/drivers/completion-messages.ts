import type { NativeParts } from '../native.js';
import { contentOf, withImagesAfterResults } from '../prompt-images.js';
import { systemText, type Prompt, type PromptEntry, type PromptStep } from '../prompt.js';
import type { CompletionNative } from './completion-reader.js';

export function toCompletionMessages(prompt: Prompt): object[] {
  const messages = withImagesAfterResults(prompt).entries.map(toMessage);
  const content = systemText(prompt);
  return content === '' ? messages : [{ role: 'system', content }, ...messages];
}

/** A server gets reasoning back in the fields in which it sent it, since it may refuse any other. */
export function reasoningFieldsOf(native: NativeParts): Record<string, unknown> {
  const { reasoningContent, reasoning, reasoningDetails, extraContent }: CompletionNative = native;
  return {
    ...(reasoningContent !== undefined && { reasoning_content: reasoningContent }),
    ...(reasoning !== undefined && { reasoning }),
    ...(reasoningDetails !== undefined && { reasoning_details: reasoningDetails }),
    ...(extraContent !== undefined && { extra_content: extraContent }),
  };
}

function toMessage(entry: PromptEntry): object {
  if (entry.role === 'step') return toStepMessage(entry);
  if (entry.role === 'tool')
    return { role: 'tool', tool_call_id: entry.callId, content: entry.text };
  return { role: entry.role, content: contentOf(entry) };
}

export function toStepMessage({ text, calls, native }: PromptStep): object {
  const { thinkingPart, callExtras }: CompletionNative = native;
  return {
    role: 'assistant',
    content: thinkingPart ? withThinking(thinkingPart, text) : text || null,
    ...reasoningFieldsOf(native),
    tool_calls: calls.map(({ id, name, input }, position) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
      extra_content: callExtras?.[position] ?? undefined,
    })),
  };
}

function withThinking(thinking: string, text: string): object[] {
  const part = { type: 'thinking', thinking: [{ type: 'text', text: thinking }] };
  return text === '' ? [part] : [part, { type: 'text', text }];
}
