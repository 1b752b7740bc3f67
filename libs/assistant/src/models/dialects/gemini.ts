import { BaseCallbackHandler } from '@langchain/core/callbacks/base';
import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  SystemMessage,
} from '@langchain/core/messages';
import type { ChatGoogle } from '@langchain/google';
import { isRecord } from '../../platform/index.js';
import type { ToolOffer } from '../model-call.js';
import { nameOf } from '../model-identity.js';
import { withoutImages } from '../prompt-images.js';
import { type Prompt, systemText } from '../prompt.js';
import { geminiSchema } from '../schemas/reduced-schema.js';
import { fieldsOf } from '../schemas/alternatives.js';
import type { Dialect } from './dialect.js';
import { BEFORE_GEMINI_3, GeminiReader, type GeminiResponse, toContents } from './gemini-format.js';
import { sendingToGemini } from './gemini-request.js';
import { generalDialect } from './general.js';
import { toLangChainMessages, toStep } from './langchain-messages.js';

/** For `@langchain/google`, which tells its callbacks what the API sent. */
export function googleDialect(model: BaseChatModel): Dialect {
  return {
    ...geminiDialect(model),
    toMessages: (prompt) => asParts(prompt, (model as ChatGoogle).model),
    forCall: (_model, { draft }) => {
      const reader = new GeminiReader(draft);
      return { reader, options: { callbacks: [listenerFor(reader)] } };
    },
  };
}

/** For `@langchain/google-genai`. */
export function googleGenAiDialect(model: BaseChatModel): Dialect {
  return {
    ...geminiDialect(model),
    // The request is not made of these, and the package judges by a model's name whether it takes images.
    toMessages: (prompt) =>
      toLangChainMessages(withoutImages(prompt), (step) => toStep({ ...step, native: {} })),
    forCall: (limited, call) => {
      const reader = new GeminiReader(call.draft);
      return { reader, model: sendingToGemini(limited, call, reader) };
    },
  };
}

function geminiDialect(model: BaseChatModel): Dialect {
  return {
    ...generalDialect(model),
    givesFinishReasons: true,
    takesImagesInResults: !BEFORE_GEMINI_3.test(String(nameOf(model))),
    withoutCalls: { tool_choice: 'none' },
    toolDefinitions: (tools) => [{ functionDeclarations: tools.map(toDeclaration) }],
  };
}

/** A function without parameters is declared without a schema. */
function toDeclaration({ name, description, parameters }: ToolOffer): object {
  const schema = geminiSchema(parameters);
  const takesInput = fieldsOf(schema).length > 0 || isRecord(parameters.additionalProperties);
  return { name, description, ...(takesInput && { parameters: schema }) };
}

/** The package passes on content that is already in Gemini's form. */
function asParts(prompt: Prompt, modelName: string): BaseMessage[] {
  const messages = toContents(prompt, modelName).map(({ role, parts }) => {
    const content = parts as ContentBlock[];
    return role === 'user' ? new HumanMessage({ content }) : new AIMessage({ content });
  });
  return [new SystemMessage(systemText(prompt)), ...messages];
}

function listenerFor(reader: GeminiReader): BaseCallbackHandler {
  const listener = BaseCallbackHandler.fromMethods({
    handleCustomEvent(
      name: string,
      event: { chunk?: GeminiResponse | null; data?: GeminiResponse },
    ) {
      const response = name.startsWith('google-chunk-') ? event.chunk : event.data;
      if (name.startsWith('google-') && response !== undefined) reader.note(response);
    },
  });
  return Object.assign(listener, { awaitHandlers: true });
}
