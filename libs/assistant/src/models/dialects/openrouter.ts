import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import type { CompletionNative } from '../drivers/completion-reader.js';
import { copyWith, propertyOf } from '../langchain-model.js';
import type { Prompt } from '../prompt.js';
import { CACHE_MARK, isCacheEnd, systemBlocks } from './cache-marks.js';
import { CompletionsReader, withWholeSteps } from './chat-completions.js';
import type { Dialect } from './dialect.js';
import { generalDialect } from './general.js';
import { withValidThinking } from './signed-prefix.js';
import type { Fields } from './wire-reader.js';

/** OpenRouter turns `reasoning` into a budget for Claude up to 4.6. Later models think adaptively. */
const CLAUDE_WITH_BUDGET = /claude-(3|([a-z]+-)?4([.-][0-6])?(?![.-]?\d))/;
const NO_REASONING = { reasoning: undefined, reasoning_effort: undefined };

/** Its package has no client of its own: it makes a body with `modelKwargs`, and has `caller` send it. */
export function openRouterDialect(model: BaseChatModel): Dialect {
  const name = String(propertyOf(model, 'model'));
  const isClaude = name.includes('anthropic/');
  const given = propertyOf(model, 'modelKwargs') as Fields | undefined;
  const thinking = {
    hasBudget:
      CLAUDE_WITH_BUDGET.test(name) && Boolean(given?.reasoning ?? given?.reasoning_effort),
    isIn: ({ reasoningDetails = [] }: CompletionNative) => reasoningDetails.length > 0,
  };
  return {
    ...generalDialect(model),
    givesFinishReasons: true,
    takesImagesInResults: false,
    limitedTo: () => ({}),
    forCall(_model, call) {
      const { tools, definitions, draft, cap } = call;
      const { prompt, dropsBudget } = isClaude
        ? withValidThinking(call, thinking)
        : { prompt: call.prompt, dropsBudget: false };

      const modelKwargs = {
        ...given,
        ...(dropsBudget && NO_REASONING),
        ...(cap && { max_tokens: cap.tokens }),
        // The messages are added after these, so this is the only way to complete them.
        toJSON(this: Fields & { messages?: Fields[] }): Fields {
          const messages = this.messages && withWholeSteps(this.messages, prompt.entries);
          return { ...this, messages: messages && isClaude ? marked(messages, prompt) : messages };
        },
      };
      const reader = new CompletionsReader(draft);
      const caller = copyWith(model.caller, {
        callWithOptions: async (options: object, send: () => Promise<Response>) =>
          reader.tap(await model.caller.callWithOptions({ ...options, maxRetries: 0 }, send)),
      });
      const options = { tools: tools.length > 0 ? definitions : undefined };
      return { model: copyWith(model, { modelKwargs, caller }), options, reader };
    },
  };
}

function marked(messages: Fields[], prompt: Prompt): Fields[] {
  const first = messages.length - prompt.entries.length;
  return messages.map((message, position) => {
    const { role, content } = message;
    if (role === 'system') return { ...message, content: systemBlocks(prompt) };
    if (!isCacheEnd(prompt, position - first) || !content) return message;
    const parts = Array.isArray(content)
      ? (content as Fields[])
      : [{ type: 'text', text: content }];
    return { ...message, content: parts.with(-1, { ...parts.at(-1), ...CACHE_MARK }) };
  });
}
