import { BaseCallbackHandler } from '@langchain/core/callbacks/base';
import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import type { BaseMessage } from '@langchain/core/messages';
import {
  hasCallbacks,
  isAnthropic,
  usesResponsesApi,
  type Binding,
  type CallOptions,
} from '../langchain-model.js';
import type { Prompt } from '../prompt.js';
import type { ReplyDraft } from '../reply-draft.js';
import type { Driver } from './driver.js';
import { toLangChainMessages, type Dialect } from './langchain-messages.js';
import { MessageReader, type Generation } from './message-reader.js';

/** LangChain adds its tracer, when the environment asks, unless a handler has this name already. */
class TracerPlaceholder extends BaseCallbackHandler {
  name = 'langchain_tracer';

  /** LangChain calls this on the tracer when it finds itself inside a traced function. */
  updateFromRunTree(): undefined {
    return undefined;
  }
}

/** Talks to any LangChain chat model. */
export class LangChainDriver implements Driver {
  readonly streams: boolean;
  private readonly dialect: Dialect;
  private readonly canForbidCalls: boolean;
  private readonly isObserved: boolean;

  constructor(
    model: BaseChatModel,
    private readonly binding: Binding,
    hasTools: boolean,
  ) {
    this.isObserved = hasCallbacks(binding) || hasCallbacks({ ...binding, model });
    this.streams = canStream(binding.model ?? model);
    if (isAnthropic(model)) this.dialect = 'anthropic';
    else this.dialect = usesResponsesApi(binding) ? 'responses' : 'common';
    // Other models throw on this option, or take "none" for the name of a tool.
    this.canForbidCalls =
      hasTools && (isAnthropic(model) || model.callKeys.includes('tool_choice'));
  }

  async send(prompt: Prompt, draft: ReplyDraft, signal: AbortSignal): Promise<void> {
    const messages = toLangChainMessages(prompt, this.dialect);
    const forbidCalls = this.canForbidCalls && !prompt.mayCallTools;
    const options = { signal, maxRetries: 0, ...(forbidCalls && { tool_choice: 'none' }) };
    const reader = new MessageReader(draft);
    for await (const generation of await this.generate(messages, options)) {
      signal.throwIfAborted();
      reader.read(generation);
    }
    reader.end();
  }

  /**
   * The model's own generator is what `stream` wraps in callbacks, tracing and a running copy of
   * the whole reply. Without callbacks none of that is wanted.
   */
  private async generate(
    messages: BaseMessage[],
    callOptions: CallOptions,
  ): Promise<AsyncIterable<Generation> | Generation[]> {
    const { model } = this.binding;
    if (!model || this.isObserved) return this.streamRunnable(messages, callOptions);
    const options = { ...this.binding.options, ...callOptions };
    if (this.streams) return model._streamResponseChunks(messages, options);
    return (await model._generate(messages, options)).generations.slice(0, 1);
  }

  private async *streamRunnable(
    messages: BaseMessage[],
    callOptions: CallOptions,
  ): AsyncGenerator<Generation> {
    const untraced = this.isObserved ? {} : { callbacks: [new TracerPlaceholder()] };
    const stream = await this.binding.runnable.stream(messages, { ...callOptions, ...untraced });
    for await (const message of stream) yield { message: message as BaseMessage };
  }
}

/** The base class has a generator too, which only throws. It is known by what else it defines. */
function canStream(model: BaseChatModel): boolean {
  let owner: object = model;
  while (!Object.hasOwn(owner, '_streamResponseChunks')) {
    owner = Object.getPrototypeOf(owner) as object;
  }
  return !model.disableStreaming && !Object.hasOwn(owner, '_generateUncached');
}
