import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  SystemMessage,
} from '@langchain/core/messages';
import { propertyOf } from '../langchain-model.js';
import type { NativeParts } from '../native.js';
import { base64Of } from '../prompt-images.js';
import { imagesIn, type Prompt, type PromptEntry, type PromptStep } from '../prompt.js';
import { objectSchema } from '../schemas/object-schema.js';
import { anthropicCopier } from './anthropic-client.js';
import { CACHE_MARK, isCacheEnd, systemBlocks } from './cache-marks.js';
import type { Block } from './content-blocks.js';
import type { Dialect } from './dialect.js';
import { generalDialect } from './general.js';
import { type LangChainNative, withCalls, withCleanText } from './langchain-messages.js';
import { MessageReader } from './message-reader.js';
import { hasBudget, withValidThinking } from './signed-prefix.js';

export function anthropicDialect(model: BaseChatModel): Dialect {
  const copyFor = anthropicCopier(model);
  const thinking = {
    hasBudget: [model, propertyOf(model, 'invocationKwargs')].some(hasBudget),
    isIn: ({ blocks = [] }: LangChainNative) => blocks.some(isThinking),
    strip: withoutThinking,
  };
  let canCopy = true;
  return {
    ...generalDialect(model),
    givesFinishReasons: true,
    takesImagesInResults: true,
    withoutCalls: { tool_choice: 'none' },
    // With a mark of their own, the tools stay cached for people whose instructions differ.
    toolDefinitions: (tools) =>
      tools.map(({ name, description, parameters }, position) => ({
        name,
        description,
        input_schema: objectSchema(parameters),
        ...(position === tools.length - 1 && CACHE_MARK),
      })),
    stopCopying() {
      canCopy = false;
    },
    forCall(limited, call) {
      const { draft } = call;
      const { prompt, dropsBudget } = withValidThinking(call, thinking);
      return {
        ...(canCopy && { model: copyFor(limited, draft, dropsBudget) }),
        messages: toMessages(prompt),
        reader: new AnthropicReader(draft),
      };
    },
  };
}

function toMessages(prompt: Prompt): BaseMessage[] {
  const messages = prompt.entries.map((entry, position) => {
    const blocks = toBlocks(entry);
    const last = blocks.length - 1;
    if (isCacheEnd(prompt, position)) blocks[last] = { ...blocks[last], ...CACHE_MARK };
    const content = blocks as ContentBlock[];
    const isModel = entry.role === 'assistant' || entry.role === 'step';
    return isModel ? new AIMessage({ content }) : new HumanMessage({ content });
  });
  const content = systemBlocks(prompt);
  return content.length === 0 ? messages : [new SystemMessage({ content }), ...messages];
}

function toBlocks(entry: PromptEntry): Block[] {
  if (entry.role === 'step') return toStepBlocks(entry);
  const images = imagesIn(entry).map((image) => ({
    type: 'image',
    source: { type: 'base64', media_type: image.mediaType, data: base64Of(image) },
  }));
  const words = { type: 'text', text: entry.text };
  if (entry.role !== 'tool') return [...images, words];
  // LangChain's `ToolMessage` would lose both the mark and that the call failed.
  const { callId, text, isError } = entry;
  const content = images.length > 0 ? [words, ...images] : text;
  return [
    { type: 'tool_result', tool_use_id: callId, content, ...(isError && { is_error: true }) },
  ];
}

function toStepBlocks({ text, calls, native }: PromptStep): Block[] {
  const { blocks = [{ type: 'text', text }] }: LangChainNative = native;
  const placed = withCalls(withCleanText(blocks, 'text'), 'tool_use', calls, (call) => ({
    ...call,
  }));
  const others = calls.slice(placed.filter(({ type }) => type === 'tool_use').length);
  const all = [...placed, ...others.map((call) => ({ type: 'tool_use', ...call }))];
  return all.filter(({ type }) => type !== 'input_json_delta');
}

function withoutThinking({ blocks }: LangChainNative & NativeParts): NativeParts {
  return { blocks: blocks?.filter((block) => !isThinking(block)) };
}

function isThinking({ type }: Block): boolean {
  return type === 'thinking' || type === 'redacted_thinking';
}

class AnthropicReader extends MessageReader {
  protected override readBlock(block: Block): void {
    // Thinking may come with its text left out or encrypted.
    if (isThinking(block)) this.draft.beginReasoning();
    super.readBlock(block);
  }

  /** They only repeat the envelope of the message. */
  protected override readKwargs(kwargs: Block): void {
    this.readMetadata(kwargs);
  }

  /** Each figure is the total so far. */
  protected override readUsage(message: Parameters<MessageReader['readUsage']>[0]): void {
    if (message.usage_metadata) this.draft.usage = undefined;
    super.readUsage(message);
  }
}
