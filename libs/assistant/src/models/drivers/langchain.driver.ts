import type { BaseChatModel, BindToolsInput } from '@langchain/core/language_models/chat_models';
import type { BaseMessage } from '@langchain/core/messages';
import type { Runnable } from '@langchain/core/runnables';
import type { AnswerCap } from '../answer-caps.js';
import type { Call, Dialect } from '../dialects/dialect.js';
import type { CallOptions, Variant } from '../langchain-model.js';
import type { ToolOffer } from '../model-call.js';
import { withImagesAfterResults } from '../prompt-images.js';
import type { Prompt } from '../prompt.js';
import { UNCOPIABLE_MODEL } from '../provider-failure.js';
import type { ReplyDraft } from '../reply-draft.js';
import { throwIfRunaway } from '../runaway-reply.js';
import type { Driver } from './driver.js';
import { placeholdersFor } from './tracing-off.js';

type Bound = Runnable<BaseMessage[], BaseMessage>;

/** Talks to any LangChain chat model, through its `stream()`. */
export class LangChainDriver implements Driver {
  /** A model that cannot stream shows it by answering with one whole message. */
  streams: boolean;
  private readonly definitions: BindToolsInput[];
  private readonly placeholders: unknown[];
  private bound: Bound | undefined;

  constructor(
    private readonly model: BaseChatModel,
    private readonly dialect: Dialect,
    private readonly tools: readonly ToolOffer[],
  ) {
    this.streams = !model.disableStreaming;
    this.definitions = dialect.toolDefinitions(tools);
    this.placeholders = placeholdersFor(model);
  }

  async send(
    prompt: Prompt,
    draft: ReplyDraft,
    signal: AbortSignal,
    cap?: AnswerCap,
  ): Promise<void> {
    signal.throwIfAborted();
    const controller = new AbortController();
    const leave = (): void => controller.abort();
    signal.addEventListener('abort', leave);
    const { tools, definitions } = this;
    const limited = cap?.isSent ? this.dialect.limitedTo(cap) : undefined;
    const call = {
      prompt: this.dialect.takesImagesInResults ? prompt : withImagesAfterResults(prompt),
      tools,
      definitions,
      draft,
      signal: controller.signal,
      cap: limited && cap,
    };
    const { stream, reader } = await this.open(call, limited).catch((error: unknown) => {
      if (!this.dialect.stopCopying || !UNCOPIABLE_MODEL.test(String(error))) throw error;
      this.dialect.stopCopying();
      // A cap needs a copy as well, and a request that has gone out is not sent again.
      if (limited || draft.isAccepted) throw error;
      return this.open(call, limited);
    });

    for await (const message of stream) {
      // The request is ended first, since leaving the loop waits for the chunk that is on its way.
      try {
        signal.throwIfAborted();
        draft.isAccepted = true;
        this.streams = 'concat' in message;
        reader.read(message);
        throwIfRunaway(draft);
      } catch (error) {
        leave();
        throw error;
      }
      if (cap && !limited && this.streams && draft.endsAt(cap.tokens)) {
        leave();
        break;
      }
    }
    signal.throwIfAborted();
    reader.end();
  }

  private async open(call: Call, limited: Variant | undefined) {
    const { dialect } = this;
    const { prompt, tools, draft, signal } = call;
    const own = dialect.forCall?.(limited?.model ?? this.model, call);
    const options: CallOptions = {
      maxRetries: 0,
      outputVersion: 'v0',
      signal,
      ...(tools.length > 0 && !prompt.mayCallTools && dialect.withoutCalls),
      ...limited?.options,
      ...own?.options,
    };
    options.callbacks = [...this.placeholders, ...((options.callbacks ?? []) as unknown[])];

    const model = own?.model ?? limited?.model;
    let runnable: Bound = model ?? this.model;
    if (!('tools' in options)) {
      runnable = model ? this.withTools(model) : (this.bound ??= this.withTools(this.model));
    }
    const reader = own?.reader ?? dialect.readerFor(draft, prompt, tools);
    const messages = own?.messages ?? dialect.toMessages(prompt, tools);
    return { reader, stream: await runnable.stream(messages, options) };
  }

  private withTools(model: BaseChatModel): Bound {
    return (this.tools.length > 0 ? model.bindTools?.(this.definitions) : undefined) ?? model;
  }
}
