import { systemText, type Prompt, type PromptEntry, type PromptStep } from '../prompt.js';
import type { ReplyDraft } from '../reply-draft.js';

interface CompletionMessage {
  content?: unknown;
  refusal?: string | null;
  reasoning_content?: string | null;
  tool_calls?: CompletionCall[] | null;
}

interface CompletionCall {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown } | null;
  extra_content?: unknown;
}

/** One event of a Chat Completions stream, or a whole reply. */
export interface Completion {
  choices?: {
    index?: number;
    delta?: CompletionMessage | null;
    message?: CompletionMessage | null;
    finish_reason?: string | null;
  }[];
  usage?: {
    prompt_tokens: number;
    completion_tokens: number;
    prompt_tokens_details?: { cached_tokens?: number | null } | null;
  } | null;
  error?: { code?: unknown; type?: unknown } | null;
}

interface CompletionNative {
  reasoningContent?: string;
  callExtras?: unknown[];
}

/** An error that a server sent in a reply that began with 200. Its message is left behind. */
class ErrorEvent extends Error {
  constructor(
    readonly code: unknown,
    readonly type: unknown,
  ) {
    super('The provider sent an error event.');
  }
}

export function toCompletionMessages(prompt: Prompt): object[] {
  const messages = prompt.entries.map(toMessage);
  const content = systemText(prompt);
  return content === '' ? messages : [{ role: 'system', content }, ...messages];
}

/** Adds what `completion` holds to `draft`, and answers with its text. */
export function readCompletion({ choices, usage, error }: Completion, draft: ReplyDraft): string {
  if (error) throw new ErrorEvent(error.code, error.type);
  if (usage) {
    const cachedInput = usage.prompt_tokens_details?.cached_tokens ?? 0;
    draft.usage = { input: usage.prompt_tokens, output: usage.completion_tokens, cachedInput };
  }
  const choice = choices?.[0];
  if (!choice || choice.index) return '';
  if (choice.finish_reason) draft.finishReason = choice.finish_reason;

  const message = choice.delta ?? choice.message;
  if (!message) return '';
  if (message.refusal) draft.isRefusal = true;
  if (typeof message.reasoning_content === 'string') {
    const native: CompletionNative = draft.native;
    native.reasoningContent = (native.reasoningContent ?? '') + message.reasoning_content;
    draft.countReasoning(message.reasoning_content);
  }
  message.tool_calls?.forEach((call, position) => {
    const args = call.function?.arguments ?? '';
    draft.addCallFragment({
      index: choice.delta ? call.index : position,
      id: call.id,
      name: call.function?.name,
      args: typeof args === 'string' ? args : JSON.stringify(args),
      extra: call.extra_content,
    });
  });
  if (typeof message.content !== 'string') return '';
  draft.addText(message.content);
  return message.content;
}

function toMessage(entry: PromptEntry): object {
  if (entry.role === 'step') return toStepMessage(entry);
  if (entry.role === 'tool')
    return { role: 'tool', tool_call_id: entry.callId, content: entry.text };
  return { role: entry.role, content: entry.text };
}

function toStepMessage({ text, calls, native }: PromptStep): object {
  const { reasoningContent, callExtras }: CompletionNative = native;
  return {
    role: 'assistant',
    content: text === '' ? null : text,
    reasoning_content: reasoningContent,
    tool_calls: calls.map(({ id, name, input }, position) => ({
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
      extra_content: callExtras?.[position] ?? undefined,
    })),
  };
}
