import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { TAKES_COMPLETION_TOKENS } from '../drivers/chat-completions.driver.js';
import { propertyOf, providerOf } from '../langchain-model.js';
import { azureFields, azureUrl, deploymentOf, isResponsesDeployment } from './azure.js';
import { CompletionsReader, DeepSeekReader, withWholeSteps } from './chat-completions.js';
import type { Call, Dialect } from './dialect.js';
import { generalDialect } from './general.js';
import { toLangChainMessages } from './langchain-messages.js';
import { copierOf, type Fetch, type OpenAiModel } from './openai-copy.js';
import { ResponsesReader, toResponsesMessages } from './responses.js';
import type { Fields } from './wire-reader.js';

const OWN_HOST = /^https:\/\/([\w-]+\.)?api\.openai\.com(:443)?(\/|$)/;
/** What means the same in both protocols, */
const SHARED_PARAMS = new Set(
  `model stream temperature top_p user service_tier store metadata safety_identifier
   parallel_tool_calls prompt_cache_key prompt_cache_retention`.split(/\s+/),
);
/** and what LangChain translates when it comes from a field of the model. */
const TRANSLATED_PARAMS = new Set(
  'stream_options max_tokens max_completion_tokens reasoning_effort verbosity'.split(' '),
);
/** These refuse a request for encrypted reasoning. */
const WITHOUT_REASONING = /^(ft:)?(gpt-[34]|chatgpt)|-chat\b/;

/** For OpenAI, Azure, DeepSeek and compatible servers, over Responses or Chat Completions. */
export function openAiDialect(chatModel: BaseChatModel): Dialect {
  const model = chatModel as OpenAiModel;
  const general = generalDialect(model);
  const copy = typeof model.identifyingParams === 'function' ? copierOf(model) : undefined;
  if (!copy) return { ...general, takesImagesInResults: false, limitedTo: () => undefined };

  const usesResponses =
    'previous_response_id' in model.invocationParams({}) || needsResponses(model);
  const isAzure = providerOf(model) === 'azure_openai';
  const fields = {
    ...(isAzure && azureFields(model)),
    ...(usesResponses && { useResponsesApi: true, zdrEnabled: false }),
  };
  const ChatReader = providerOf(model) === 'deepseek' ? DeepSeekReader : CompletionsReader;
  const bodyOf = usesResponses ? responsesBody(model) : completionsBody(model);
  const hostFetch = model.identifyingParams().fetch as Fetch | undefined;
  return {
    ...general,
    givesFinishReasons: true,
    takesImagesInResults: usesResponses,
    limitedTo: () => ({}),
    toMessages: (prompt) => (usesResponses ? toResponsesMessages : toLangChainMessages)(prompt),
    forCall(_model, call) {
      const reader = new (usesResponses ? ResponsesReader : ChatReader)(call.draft);
      const send: Fetch = async (url, init) => {
        const body = JSON.stringify(bodyOf(JSON.parse(init.body as string) as Fields, call));
        // The host's model keeps the count for `maxConcurrency`.
        const response = await model.caller.callWithOptions({ maxRetries: 0 }, () =>
          (hostFetch ?? fetch)(isAzure ? azureUrl(url) : url, { ...init, body }),
        );
        return reader.tap(response);
      };
      // Responses makes each optional field required unless it is told otherwise.
      const options = { tools: call.definitions, ...(usesResponses && { strict: false }) };
      return { model: copy(send, fields), options, reader };
    },
  };
}

/**
 * OpenAI's newer models take tools only over Responses. A model stays on Chat Completions if the
 * host has asked for that, or has set something that exists only there.
 */
function needsResponses(model: OpenAiModel): boolean {
  const { baseURL } = model.identifyingParams();
  const isOwnHost =
    providerOf(model) === 'openai' && (typeof baseURL !== 'string' || OWN_HOST.test(baseURL));
  const prefersIt = providerOf(model) === 'azure_openai' ? isResponsesDeployment(model) : isOwnHost;
  const isOpen =
    'useResponsesApi' in model && propertyOf(model.lc_kwargs, 'useResponsesApi') === undefined;
  const isPortable = ([name, value]: [string, unknown]): boolean =>
    value === undefined ||
    SHARED_PARAMS.has(name) ||
    (TRANSLATED_PARAMS.has(name) && model.modelKwargs?.[name] === undefined);
  return prefersIt && isOpen && Object.entries(model.invocationParams({})).every(isPortable);
}

/** Has the last word on the request that LangChain has made. */
type BodyWriter = (body: Fields, call: Call) => Fields;

function responsesBody(model: OpenAiModel): BodyWriter {
  // Asking for `include` makes a model that speaks both protocols answer for this one.
  const own = model.invocationParams({ include: [], verbosity: model.verbosity });
  const included = new Set(own.include as string[] | undefined);
  if (!WITHOUT_REASONING.test(model.model)) included.add('reasoning.encrypted_content');
  const include = included.size > 0 ? [...included] : undefined;
  return (body, { prompt, tools, cap }) => ({
    store: false,
    ...own,
    ...body,
    model: deploymentOf(model) ?? body.model,
    text: own.text,
    include,
    // LangChain drops this choice.
    ...(tools.length > 0 && !prompt.mayCallTools && { tool_choice: 'none' }),
    ...(cap && { max_output_tokens: cap.tokens }),
  });
}

function completionsBody(model: OpenAiModel): BodyWriter {
  const { stream_options: _streamed, ...own } = model.invocationParams({});
  const takesCompletionTokens =
    'max_completion_tokens' in own || TAKES_COMPLETION_TOKENS.test(model.model);
  return (body, { prompt, cap }) => ({
    ...own,
    ...body,
    messages: withWholeSteps(body.messages as Fields[], prompt.entries),
    ...(cap &&
      (takesCompletionTokens || cap.needsCompletionTokens
        ? { max_completion_tokens: cap.tokens, max_tokens: undefined }
        : { max_tokens: cap.tokens })),
  });
}
