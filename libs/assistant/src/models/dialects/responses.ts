import { AIMessage, type BaseMessage } from '@langchain/core/messages';
import { isRecord } from '../../platform/index.js';
import { errorIn } from '../drivers/completion-error.js';
import { propertyOf } from '../langchain-model.js';
import { dataUrlOf } from '../prompt-images.js';
import type { Prompt, PromptStep } from '../prompt.js';
import { StreamError } from '../stream-error.js';
import { count } from '../usage.js';
import { toLangChainMessages, toToolCall, withCalls, withCleanText } from './langchain-messages.js';
import { type Fields, textOfParts, WireReader } from './wire-reader.js';

interface ResponsesNative {
  /** The items of the reply. */
  output?: Fields[];
}

/** LangChain passes on a result whose parts are in the protocol's own form, and makes JSON text of any other. */
export function toResponsesMessages(prompt: Prompt): BaseMessage[] {
  const results = prompt.entries.filter((entry) => entry.role === 'tool');
  const messages = toLangChainMessages(prompt, toResponsesStep);
  for (const [at, message] of messages.filter(({ type }) => type === 'tool').entries()) {
    const { text, images } = results[at] ?? {};
    if (images === undefined) continue;
    message.content = [
      { type: 'input_text', text },
      ...images.map((image) => ({
        type: 'input_image',
        image_url: dataUrlOf(image),
        detail: 'auto',
      })),
    ];
  }
  return messages;
}

/** LangChain sends `output` as it is. Without one it writes the items from the text and the calls. */
function toResponsesStep({ text, calls, native }: PromptStep): AIMessage {
  const { output = [] }: ResponsesNative = native;
  const items = withCalls(standingAlone(output), 'function_call', calls, ({ id, name, input }) => ({
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  }));
  const isComplete = items.filter(({ type }) => type === 'function_call').length === calls.length;
  // Reasoning is refused without the item that it led to.
  while (items.at(-1)?.type === 'reasoning') items.pop();
  return new AIMessage({
    content: text === '' ? [] : text,
    tool_calls: calls.map(toToolCall),
    response_metadata: isComplete ? { output: items } : {},
  });
}

/** Nothing is stored, so reasoning that is only an id has to go, and with it the ids that lead to it. */
function standingAlone(output: Fields[]): Fields[] {
  const kept = output.filter(
    (item) =>
      item.type !== 'reasoning' || item.encrypted_content || listOf(item.content).length > 0,
  );
  return kept.flatMap((stored) => {
    const keepsId = kept.length === output.length || stored.type === 'reasoning';
    const item = keepsId ? stored : { ...stored, id: undefined };
    if (stored.type !== 'message') return [item];
    const content = withCleanText(listOf(stored.content), 'output_text');
    return content.length === 0 ? [] : [{ ...item, content }];
  });
}

export class ResponsesReader extends WireReader {
  /** The arguments so far of each call, by its place in the output. */
  private readonly calls = new Map<unknown, string>();
  private readonly doneItems: Fields[] = [];
  private hasText = false;
  private unstreamedText = '';

  protected readEvent(event: Fields): void {
    const { type, output_index: index, item, response } = event;
    const delta = textIn(event.delta);
    switch (type) {
      case 'response.output_text.delta':
        this.hasText ||= delta !== '';
        break;
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        this.draft.countReasoning(delta);
        break;
      case 'response.refusal.delta':
      case 'response.refusal.done':
        this.draft.isRefusal = true;
        break;
      case 'response.function_call_arguments.delta':
        this.calls.set(index, (this.calls.get(index) ?? '') + delta);
        this.draft.addCallFragment({ index: Number(index), args: delta });
        break;
      case 'response.function_call_arguments.done':
        this.readCall(index, { arguments: event.arguments });
        break;
      case 'response.output_item.added':
      case 'response.output_item.done':
        if (!isRecord(item)) break;
        if (item.type === 'reasoning') this.draft.beginReasoning();
        if (item.type === 'function_call') this.readCall(index, item);
        if (type === 'response.output_item.done') this.doneItems.push(item);
        break;
      case 'response.completed':
      case 'response.incomplete':
      case 'response.failed':
        if (isRecord(response)) this.readResponse(response, type.slice('response.'.length));
        this.isOver = true;
        break;
      default:
        if (type === 'error' || event.error) throw new StreamError(errorIn(event));
    }
  }

  protected readWhole(reply: Fields): void {
    this.readResponse(reply, textIn(reply.status) || 'completed');
  }

  protected endReply(): void {
    if (!this.hasText) this.draft.addText(this.unstreamedText);
  }

  private readResponse(response: Fields, status: string): void {
    const { draft } = this;
    if (isRecord(response.usage)) draft.usage = usageOf(response.usage);
    if (response.error || status === 'failed') {
      throw new StreamError(errorIn(response.error ?? { code: 'server_error', message: '' }));
    }
    const reason = textIn(propertyOf(response.incomplete_details, 'reason'));
    draft.finishReason = status === 'incomplete' ? reason || 'max_output_tokens' : status;

    // Some servers leave the output out of this event, and some have it nowhere else.
    const listed = listOf(response.output);
    const output = listed.length > 0 ? listed : this.doneItems;
    const places = [...this.calls.keys()];
    output
      .filter((item) => item.type === 'function_call')
      .forEach((item, position) => {
        this.readCall(places[position] ?? -1 - position, item);
      });
    const parts = output.flatMap((item) => (item.type === 'message' ? listOf(item.content) : []));
    if (parts.some((part) => part.type === 'refusal')) draft.isRefusal = true;
    this.unstreamedText = textOfParts(parts);
    (draft.native as ResponsesNative).output = output;

    // LangChain counts on both.
    response.output = output;
    for (const part of parts) if (part.type === 'output_text') part.annotations ??= [];
  }

  /** Adds what is new. LM Studio gives a call's arguments only when the call is done. */
  private readCall(index: unknown, call: Fields): void {
    const known = this.calls.get(index);
    const args = textIn(call.arguments).slice(known?.length);
    this.calls.set(index, (known ?? '') + args);
    const names = known === undefined && { id: textIn(call.call_id), name: textIn(call.name) };
    this.draft.addCallFragment({ index: Number(index), args, ...names });
  }
}

function usageOf(usage: Fields) {
  const numberIn = (fields: unknown, key: string): number => count(Number(propertyOf(fields, key)));
  const input = numberIn(usage, 'input_tokens');
  return {
    input,
    // Some servers count thinking only in the total.
    output: Math.max(
      numberIn(usage, 'output_tokens'),
      input && numberIn(usage, 'total_tokens') - input,
    ),
    cachedInput: numberIn(usage.input_tokens_details, 'cached_tokens'),
    cacheWrite: numberIn(usage.input_tokens_details, 'cache_write_tokens'),
  };
}

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isRecord) : [];
}

function textIn(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
