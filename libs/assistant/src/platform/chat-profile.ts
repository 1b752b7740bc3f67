import type { BaseChatModel } from '@langchain/core/language_models/chat_models';

/** `provider:name` for LangChain's `initChatModel`, or any LangChain chat model. */
export type ChatModel = string | BaseChatModel;

/** Per million tokens, in the currency of `dailyCostBudgetPerActor`. */
export interface ModelPrice {
  input: number;
  output: number;
  /** Of input that the provider read from its cache. The default is `input`. */
  cachedInput?: number;
  /** Of input that it wrote to its cache. The default is 1.25 times `input`. */
  cacheWrite?: number;
}

export interface ChatProfile {
  /** `false` for a model that takes no images. An upload of one is then refused at once. */
  images?: boolean;
  model: ChatModel;
  /** Tried when `model` fails or stalls before it has shown anything. */
  fallback?: ChatModel;
  price?: ModelPrice;
  /** In tokens, prompt and answer together. The default is what LangChain knows of the model. */
  contextWindow?: number;
}
