import {
  AIMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  type BaseMessage,
  type ContentBlock,
} from '@langchain/core/messages';
import {
  systemText,
  unlessBlank,
  type Prompt,
  type PromptCall,
  type PromptEntry,
  type PromptStep,
} from '../prompt.js';
import type { Block } from './content-blocks.js';

/** `responses` is OpenAI's Responses API. */
export type Dialect = 'anthropic' | 'responses' | 'common';

export interface LangChainNative {
  blocks?: Block[] | undefined;
  kwargs?: Record<string, unknown>;
  /** The items of a Responses reply. */
  output?: Block[];
}

/** Anthropic caches a prompt only up to such a mark. */
export const CACHE_BREAKPOINT = { cache_control: { type: 'ephemeral' } };

export function toLangChainMessages(prompt: Prompt, dialect: Dialect): BaseMessage[] {
  const messages = prompt.entries.map((entry) => toMessage(entry, dialect));
  const system = dialect === 'anthropic' ? systemBlocks(prompt) : systemText(prompt);
  return system.length === 0 ? messages : [new SystemMessage({ content: system }), ...messages];
}

function systemBlocks({ instructions, context }: Prompt): ContentBlock[] {
  return [
    { type: 'text', text: instructions, ...CACHE_BREAKPOINT },
    { type: 'text', text: context },
  ].filter((block) => block.text !== '');
}

function toMessage(entry: PromptEntry, dialect: Dialect): BaseMessage {
  switch (entry.role) {
    case 'user':
      return new HumanMessage(entry.text);
    case 'assistant':
      return new AIMessage(entry.text);
    case 'step':
      return dialect === 'responses' ? toResponsesStep(entry) : toStep(entry);
    case 'tool':
      return new ToolMessage({
        content: entry.text,
        tool_call_id: entry.callId,
        status: entry.isError ? 'error' : 'success',
      });
  }
}

function toStep({ text, calls, native }: PromptStep): AIMessage {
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

/** LangChain sends `output` back as it is, and `reasoning` where OpenAI may store nothing. */
function toResponsesStep({ text, calls, native }: PromptStep): AIMessage {
  const { output: items = [] }: LangChainNative = native;
  const output = items.flatMap((item) => {
    if (item.type !== 'message' || !Array.isArray(item.content)) return [item];
    const content = withCleanText(item.content as Block[], 'output_text');
    return content.length === 0 ? [] : [{ ...item, content }];
  });
  return new AIMessage({
    content: text === '' ? [] : text,
    tool_calls: calls.map(toToolCall),
    ...asKwargs({ reasoning: output.findLast((item) => item.type === 'reasoning') }),
    response_metadata: {
      output: withCalls(output, 'function_call', calls, ({ id, name, input }) => ({
        call_id: id,
        name,
        arguments: JSON.stringify(input),
      })),
    },
  });
}

function withCleanText(blocks: Block[], type: string): Block[] {
  return blocks.flatMap((block) => {
    if (block.type !== type || typeof block.text !== 'string') return [block];
    const clean = unlessBlank(block.text);
    return clean === '' ? [] : [{ ...block, text: clean }];
  });
}

/** Each call keeps its place among the provider's blocks, but is sent in its valid form. */
function withCalls(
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
function asKwargs(kwargs: Record<string, unknown> = {}): object {
  return { additional_kwargs: kwargs };
}

function toToolCall({ id, name, input }: PromptCall) {
  return { type: 'tool_call' as const, id, name, args: input };
}
