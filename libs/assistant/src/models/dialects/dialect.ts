import type { BaseChatModel, BindToolsInput } from '@langchain/core/language_models/chat_models';
import type { BaseMessage } from '@langchain/core/messages';
import type { AnswerCap } from '../answer-caps.js';
import type { CallOptions, Variant } from '../langchain-model.js';
import type { ToolOffer } from '../model-call.js';
import type { Prompt } from '../prompt.js';
import type { ReplyDraft } from '../reply-draft.js';

/**
 * What differs between the providers behind LangChain's `stream()`. One is made for each model,
 * usually as the general dialect with a few members replaced.
 */
export interface Dialect {
  /** Whether every whole reply says why it ended, so that one that does not was cut short. */
  readonly givesFinishReasons: boolean;
  /** Otherwise the dialect gets a tool's images in a message of the user's, after the results. */
  readonly takesImagesInResults: boolean;
  /** The call options that forbid calls while the tools stay on offer. */
  readonly withoutCalls: CallOptions;
  /** What `bindTools` gets, with each schema reduced to what the provider takes. Once for each list. */
  toolDefinitions(tools: readonly ToolOffer[]): BindToolsInput[];
  /** How the provider is told where to end an answer, or nothing if it cannot be told. */
  limitedTo(cap: AnswerCap): Variant | undefined;
  /** What this one call needs that others must not share, such as a client. `model` has the cap. */
  forCall?(model: BaseChatModel, call: Call): OwnCall;
  /** Where `forCall` can do without its copy of the model, this tells it to from now on. */
  stopCopying?(): void;
  toMessages(prompt: Prompt, tools: readonly ToolOffer[]): BaseMessage[];
  readerFor(draft: ReplyDraft, prompt: Prompt, tools: readonly ToolOffer[]): ChunkReader;
}

export interface Call {
  prompt: Prompt;
  tools: readonly ToolOffer[];
  definitions: BindToolsInput[];
  draft: ReplyDraft;
  /** Also aborted when the reply is left before its end. */
  signal: AbortSignal;
  /** Only if the provider is to be told. */
  cap: AnswerCap | undefined;
}

/** Its members go before those of the dialect. */
export interface OwnCall extends Variant {
  messages?: BaseMessage[];
  reader?: ChunkReader;
}

/** Reads one reply into its draft. */
export interface ChunkReader {
  /** Gets each chunk, or the whole message of a model that does not stream. */
  read(message: BaseMessage): void;
  /** The stream has ended without an error. What has to go back belongs in `draft.native`. */
  end(): void;
}
