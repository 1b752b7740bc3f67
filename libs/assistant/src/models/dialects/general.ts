import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import type { JsonObject } from '../../platform/index.js';
import { withAnswerLimit } from '../answer-limit.js';
import { propertyOf } from '../langchain-model.js';
import type { ToolOffer } from '../model-call.js';
import { schemaFor } from '../schemas/reduced-schema.js';
import type { Dialect } from './dialect.js';
import { toLangChainMessages } from './langchain-messages.js';
import { MessageReader } from './message-reader.js';

/** Relies on LangChain's conventions alone, so it serves any chat model. */
export function generalDialect(model: BaseChatModel): Dialect {
  const name = String(propertyOf(model, 'model'));
  return {
    givesFinishReasons: false,
    takesImagesInResults: model.profile.imageToolMessage === true,
    // Other models throw on this option, or take "none" for the name of a tool.
    withoutCalls: model.callKeys.includes('tool_choice') ? { tool_choice: 'none' } : {},
    toolDefinitions: (tools) =>
      tools.map((tool) => toFunctionTool(tool, schemaFor(name, tool.parameters))),
    limitedTo: ({ tokens }) => withAnswerLimit(model, tokens),
    toMessages: (prompt) => toLangChainMessages(prompt),
    readerFor: (draft) => new MessageReader(draft),
  };
}

/** The form that every LangChain model takes. OpenAI refuses an object without `properties`. */
export function toFunctionTool(
  { name, description, parameters }: ToolOffer,
  schema: JsonObject = parameters,
) {
  const complete = { ...schema, properties: schema.properties ?? {} };
  return { type: 'function' as const, function: { name, description, parameters: complete } };
}
