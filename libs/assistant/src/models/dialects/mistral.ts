import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import type { ChatMistralAI } from '@langchain/mistralai';
import { copyWith, propertyOf } from '../langchain-model.js';
import type { Prompt } from '../prompt.js';
import type { Block } from './content-blocks.js';
import type { Dialect } from './dialect.js';
import { generalDialect } from './general.js';
import { type LangChainNative, toLangChainMessages, toStep } from './langchain-messages.js';
import { MessageReader } from './message-reader.js';

type CompletionRequest = Parameters<ChatMistralAI['completionWithRetry']>[0];

interface MistralChunk {
  choices: {
    delta: {
      toolCalls?:
        { id?: string; index?: number; function: { name: string; arguments: unknown } }[] | null;
    };
    finishReason: string | null;
  }[];
  usage?: { promptTokens?: number; completionTokens?: number; prompt_tokens_details?: unknown };
}

/** Node no longer passes a signal on through a request that has been collected. */
const openRequests = new WeakMap<AbortSignal, Request>();

/** The package itself gives each call an id of the nine characters that Mistral wants. */
export function mistralDialect(model: BaseChatModel): Dialect {
  return {
    ...generalDialect(model),
    givesFinishReasons: true,
    takesImagesInResults: false,
    withoutCalls: { tool_choice: 'none' },
    // The package throws on reasoning, so that is added to its request.
    toMessages: (prompt) => toLangChainMessages(prompt, (step) => toStep({ ...step, native: {} })),
    forCall: (limited, { prompt, draft, signal }) => {
      const reader = new MistralReader(draft);
      const sender = cancelledBy(signal, limited as ChatMistralAI);
      async function* completionWithRetry(request: CompletionRequest) {
        restoreContent(request, prompt);
        for await (const event of await sender.completionWithRetry(request, true)) {
          reader.note(event.data);
          yield event;
        }
      }
      return { reader, model: copyWith(limited, { completionWithRetry }) };
    },
  };
}

/** The package does not give its SDK the signal, and takes `maxRetries` from the instance alone. */
function cancelledBy(signal: AbortSignal, model: ChatMistralAI): ChatMistralAI {
  const cancellable = (request: Request): Request => {
    const own = new Request(request, { signal });
    openRequests.set(signal, own);
    return own;
  };
  const httpClient = model.httpClient?.clone().addHook('beforeRequest', cancellable) ?? {
    request: (request: Request) => fetch(request, { signal }),
  };
  return copyWith(model, { httpClient, maxRetries: 0 });
}

/** The package sends a step with its calls alone. */
function restoreContent({ messages }: CompletionRequest, { entries }: Prompt): void {
  const steps = entries.filter((entry) => entry.role === 'step');
  for (const [at, message] of messages.filter((sent) => 'toolCalls' in sent).entries()) {
    const { text = '', native = {} } = steps[at] ?? {};
    const { blocks = [] }: LangChainNative = native;
    const reasoning = blocks
      .filter(({ type }) => type === 'thinking')
      .map((block) => ({ ...block, thinking: [{ type: 'text', text: reasoningIn(block) }] }));
    const parts = [...reasoning, ...(text === '' ? [] : [{ type: 'text', text }])];
    if (parts.length > 0) Object.assign(message, { content: reasoning.length > 0 ? parts : text });
  }
}

function reasoningIn({ thinking }: Block): string {
  return [thinking]
    .flat()
    .map((part) => propertyOf(part, 'text'))
    .filter((text) => typeof text === 'string')
    .join('');
}

/**
 * The package loses the positions of calls, cached tokens, and a finish reason that comes alone.
 * Those come from the SDK's own chunks.
 */
class MistralReader extends MessageReader {
  note({ choices: [choice], usage }: MistralChunk): void {
    const { draft } = this;
    for (const { id, index, function: call } of choice?.delta.toolCalls ?? []) {
      const args =
        typeof call.arguments === 'string' ? call.arguments : JSON.stringify(call.arguments);
      // The SDK writes a missing id as this word.
      draft.addCallFragment({ id: id === 'null' ? undefined : id, index, name: call.name, args });
    }
    draft.finishReason = choice?.finishReason ?? draft.finishReason;
    if (!usage) return;
    const cachedInput = Number(propertyOf(usage.prompt_tokens_details, 'cached_tokens') ?? 0);
    draft.usage = {
      input: usage.promptTokens ?? 0,
      output: usage.completionTokens ?? 0,
      cachedInput,
    };
  }

  protected override readBlock(block: Block): void {
    if (block.type !== 'thinking') {
      super.readBlock(block);
      return;
    }
    // With an index, the pieces are joined into one block.
    this.blocks.add({ ...block, index: 0 });
    this.draft.countReasoning(reasoningIn(block));
  }

  protected override readCalls(): void {
    // The SDK's chunks have them.
  }

  protected override readUsage(): void {
    // The SDK's chunks have it.
  }
}
