import {
  AIMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  type BaseMessage,
  type ContentBlock,
} from '@langchain/core/messages';
import { contentOf } from '../prompt-images.js';
import {
  systemText,
  unlessBlank,
  type Prompt,
  type PromptCall,
  type PromptEntry,
  type PromptStep,
} from '../prompt.js';
import type { Block } from './content-blocks.js';

export interface LangChainNative {
  blocks?: Block[] | undefined;
  kwargs?: Record<string, unknown>;
}

type StepWriter = (step: PromptStep) => BaseMessage;

export function toLangChainMessages(prompt: Prompt, writeStep?: StepWriter): BaseMessage[] {
  const messages = prompt.entries.map((entry) => toMessage(entry, writeStep));
  const system = systemText(prompt);
  return system === '' ? messages : [new SystemMessage(system), ...messages];
}

export function toMessage(entry: PromptEntry, writeStep: StepWriter = toStep): BaseMessage {
  switch (entry.role) {
    case 'user':
      return new HumanMessage({ content: contentOf(entry) });
    case 'assistant':
      return new AIMessage(entry.text);
    case 'step':
      return writeStep(entry);
    case 'tool':
      return new ToolMessage({
        content: contentOf(entry),
        tool_call_id: entry.callId,
        status: entry.isError ? 'error' : 'success',
      });
  }
}

export function toStep({ text, calls, native }: PromptStep): AIMessage {
  const { blocks, kwargs }: LangChainNative = native;
  const content = blocks && withCleanText(blocks, 'text');
  return new AIMessage({
    content: content
      ? (withCalls(content, 'tool_use', calls, (call) => ({ ...call })) as ContentBlock[])
      : text,
    tool_calls: calls.map(toToolCall),
    ...asKwargs(kwargs),
  });
}

export function withCleanText(blocks: Block[], type: string): Block[] {
  return blocks.flatMap((block) => {
    if (block.type !== type || typeof block.text !== 'string') return [block];
    const clean = unlessBlank(block.text);
    return clean === '' ? [] : [{ ...block, text: clean }];
  });
}

/** Each call keeps its place among the provider's blocks, but is sent in its valid form. */
export function withCalls(
  blocks: Block[],
  type: string,
  calls: PromptCall[],
  fieldsOf: (call: PromptCall) => Block,
): Block[] {
  const remaining = [...calls];
  return blocks.flatMap((block) => {
    if (block.type !== type) return [block];
    const call = remaining.shift();
    return call ? [{ ...block, ...fieldsOf(call) }] : [];
  });
}

/** The field is marked as deprecated, yet it is where the provider packages look for these. */
export function asKwargs(kwargs: Record<string, unknown> = {}): object {
  return { additional_kwargs: kwargs };
}

export function toToolCall({ id, name, input }: PromptCall) {
  return { type: 'tool_call' as const, id, name, args: input };
}
