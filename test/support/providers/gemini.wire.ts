import { ChatGoogle } from '@langchain/google';
import { ChatGoogleGenerativeAI } from '@langchain/google-genai';
import { dataUrl, imagesAmong } from './images.js';
import {
  broken,
  schemasIn,
  signatureOf,
  textOf,
  withPlacesAsIds,
  type Answer,
  type Wire,
  type WireMessage,
} from './wire.js';

interface Part {
  text?: string;
  thought?: boolean;
  thoughtSignature?: string;
  functionCall?: { name: string; args?: unknown };
  functionResponse?: { name: string; response: unknown };
}

interface Content {
  role: string;
  parts: Part[];
}

interface Body {
  systemInstruction?: { parts: Part[] };
  contents: Content[];
  tools?: {
    functionDeclarations?: {
      name: string;
      description?: string;
      parameters?: Record<string, unknown>;
      parametersJsonSchema?: Record<string, unknown>;
    }[];
  }[];
  toolConfig?: { functionCallingConfig?: { mode?: string } };
}

const MODEL = 'gemini-3-pro-preview';
const PART_FIELDS = [
  'text',
  'thought',
  'thoughtSignature',
  'functionCall',
  'functionResponse',
  'inlineData',
];
const SCHEMA_FIELDS =
  `type format title description nullable enum items minItems maxItems properties
  required minProperties maxProperties minLength maxLength pattern example anyOf propertyOrdering
  default minimum maximum`.split(/\s+/);
const TYPES = /^(string|number|integer|boolean|array|object|null)$/i;

/** Schemas in `parametersJsonSchema`, which takes the keywords that `parameters` refuses. */
const jsonSchemas = new WeakSet<object>();

const callsIn = (content?: Content) =>
  content?.parts.flatMap((part) => part.functionCall ?? []) ?? [];
const resultsIn = (content?: Content) =>
  content?.parts.flatMap((part) => part.functionResponse ?? []) ?? [];

/** A response has to be an object, so each package wraps the text in its own way. */
function resultText(response: unknown): string {
  const values = Object.values(response ?? {});
  if (typeof response === 'string') return response;
  return values.length === 1 && typeof values[0] !== 'boolean'
    ? resultText(values[0])
    : JSON.stringify(response);
}

const imagesIn = (parts) =>
  imagesAmong(
    parts,
    ({ inlineData }) => inlineData && dataUrl(inlineData.data, inlineData.mimeType),
  );

function viewOf(content: Content): WireMessage[] {
  const text = textOf(content.parts.filter(({ thought }) => !thought));
  if (content.role === 'model') {
    const calls = callsIn(content).map(({ name, args = {} }) => ({ id: '', name, input: args }));
    const signed = content.parts.find(({ functionCall }) => functionCall)?.thoughtSignature;
    return [{ role: 'assistant', text, calls, signed }];
  }
  const results = resultsIn(content).map((result) => ({
    role: 'tool' as const,
    text: resultText(result.response),
    ...imagesIn(result['parts']),
  }));
  return results.length > 0 && text === ''
    ? results
    : [...results, { role: 'user', text, ...imagesIn(content.parts) }];
}

function violations({ contents }: Body): string[] {
  const names = (list: { name: string }[]) => list.map(({ name }) => name).join();
  const parts = contents.flatMap((content) => content.parts);
  const turn = contents.slice(
    contents.findLastIndex(({ role, parts }) => role === 'user' && textOf(parts) !== ''),
  );
  return broken({
    'a role is unknown': contents.some(({ role }) => !['user', 'model', 'function'].includes(role)),
    'a message has no parts': contents.some((content) => content.parts.length === 0),
    'a part has an unknown field': parts
      .flatMap(Object.keys)
      .some((key) => !PART_FIELDS.includes(key)),
    'a part has no data': parts.some(
      (part) =>
        (part.text ?? part['inlineData'] ?? part.functionCall ?? part.functionResponse) ===
        undefined,
    ),
    'a response is not an object': contents
      .flatMap(resultsIn)
      .some(({ response }) => typeof response !== 'object' || Array.isArray(response)),
    'the results of a step are not in one message, by name': contents.some(
      (content, position) => names(callsIn(content)) !== names(resultsIn(contents[position + 1])),
    ),
    'an image stands beside a result': contents.some(
      (content) => resultsIn(content).length > 0 && imagesIn(content.parts).images,
    ),
    'a call follows a message of the model': contents.some(
      (content, position) =>
        callsIn(content).length > 0 && contents[position - 1]?.role === 'model',
    ),
    'the first call of a step has no thought signature': turn.some((content) => {
      const first = content.parts.find(({ functionCall }) => functionCall);
      return first && !first.thoughtSignature;
    }),
  });
}

function schemaProblem(root: Record<string, unknown>): string | undefined {
  if (jsonSchemas.has(root)) return undefined;
  return schemasIn(root).flatMap((schema) => {
    const { type, properties = {}, required = [], items } = schema;
    const unknown = Object.keys(schema).find((key) => !SCHEMA_FIELDS.includes(key));
    return broken({
      [`Unknown name "${unknown}"`]: unknown,
      'Invalid value for "type"':
        type !== undefined && (typeof type !== 'string' || !TYPES.test(type)),
      'Invalid value for "enum" (TYPE_STRING)': schema.enum?.some(
        (value) => typeof value !== 'string',
      ),
      'Missing field "items"':
        /^array$/i.test(type) && (typeof items !== 'object' || Array.isArray(items)),
      'A required property is not defined': required.some((name) => !(name in properties)),
    });
  })[0];
}

function failure(code: number, status: string, message: string, ...details: object[]) {
  return { status: code, body: { error: { code, message, status, details } } };
}

const detail = (type: string, fields: object) => ({
  '@type': `type.googleapis.com/google.rpc.${type}`,
  ...fields,
});

/** Both limits come in the same words, and only the id tells a minute's from a day's. */
const overQuota = (period: string, retryDelay: string) =>
  failure(
    429,
    'RESOURCE_EXHAUSTED',
    'You exceeded your current quota, please check your plan and billing details.',
    detail('QuotaFailure', {
      violations: [{ quotaId: `GenerateRequestsPer${period}PerProjectPerModel` }],
    }),
    detail('RetryInfo', { retryDelay }),
  );

const OUTAGE = failure(503, 'UNAVAILABLE', 'The model is overloaded. Please try again later.');

function events({ reasoning, text, calls, end, usage }: Answer): object[] {
  // Every chunk repeats the counts, and thoughts are no part of the candidates' count.
  const usageMetadata = usage && {
    promptTokenCount: usage.input,
    cachedContentTokenCount: usage.cached || undefined,
    candidatesTokenCount: usage.output - (usage.reasoning ?? 0),
    thoughtsTokenCount: usage.reasoning,
    totalTokenCount: usage.input + usage.output,
  };
  const chunk = (candidate: object) => ({
    candidates: [{ index: 0, ...candidate }],
    ...(usageMetadata && { usageMetadata }),
    modelVersion: MODEL,
  });
  const holding = (part: Part) => ({ content: { role: 'model', parts: [part] } });
  const thoughtSignature = signatureOf(reasoning ?? 'unsaid');
  const parts: Part[] = [
    ...[...(reasoning ?? '')].map((piece) => ({ text: piece, thought: true })),
    ...text.map((piece) => ({ text: piece })),
    ...calls.map(({ name, args }, place) => ({
      functionCall: { name, args: JSON.parse(args.join('') || '{}') },
      ...(place === 0 && { thoughtSignature }),
    })),
  ];
  const last = holding({ text: '', ...(calls.length === 0 && { thoughtSignature }) });
  const endings: Record<string, object> = {
    stop: chunk({ ...last, finishReason: 'STOP' }),
    length: chunk({ content: { role: 'model' }, finishReason: 'MAX_TOKENS' }),
    filter: chunk({ finishReason: 'SAFETY' }),
    malformed: chunk({ content: {}, finishReason: 'MALFORMED_FUNCTION_CALL' }),
    overloaded: OUTAGE.body,
  };
  return [...parts.map((part) => chunk(holding(part))), ...(endings[end] ? [endings[end]] : [])];
}

export const gemini: Wire<Body> = {
  name: 'Gemini through google-genai',
  path: `/models/${MODEL}:streamGenerateContent?alt=sse`,
  counts: ['cached'],
  lacks: ['partial-calls'],

  failures: {
    'wrong-key': failure(
      400,
      'INVALID_ARGUMENT',
      'API key not valid. Please pass a valid API key.',
      detail('ErrorInfo', { reason: 'API_KEY_INVALID' }),
    ),
    'no-images': failure(
      400,
      'INVALID_ARGUMENT',
      'Image input modality is not enabled for this model',
    ),
    'bad-image': failure(400, 'INVALID_ARGUMENT', 'Unable to process input image. Please retry.'),
    'unknown-model': failure(
      404,
      'NOT_FOUND',
      `models/${MODEL} is not found for API version v1beta.`,
    ),
    'wrong-parameter': failure(
      400,
      'INVALID_ARGUMENT',
      'Budget 0 is invalid. This model only works in thinking mode.',
    ),
    'no-credit': overQuota('Day', '41s'),
    'too-long': failure(
      400,
      'INVALID_ARGUMENT',
      'The input token count (1200293) exceeds the maximum number of tokens allowed (1048576).',
    ),
    'blocked-prompt': {
      events: [
        {
          promptFeedback: { blockReason: 'PROHIBITED_CONTENT' },
          usageMetadata: { promptTokenCount: 9, totalTokenCount: 9 },
        },
      ],
    },
    'rate-limit': overQuota('Minute', '0s'),
    outage: OUTAGE,
  },

  model: (url, fields) =>
    new ChatGoogleGenerativeAI({
      model: MODEL,
      apiKey: 'test',
      baseUrl: url,
      maxRetries: 0,
      ...fields,
    }),

  view: ({ systemInstruction, contents, tools = [], toolConfig }) => {
    const declared = tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations);
    return {
      system: textOf(systemInstruction?.parts),
      messages: withPlacesAsIds(contents.flatMap(viewOf)),
      tools: declared.map(({ name, description, parameters, parametersJsonSchema }) => {
        if (parametersJsonSchema) jsonSchemas.add(parametersJsonSchema);
        return {
          name,
          description,
          schema: parametersJsonSchema ?? parameters ?? { type: 'object' },
        };
      }),
      mayCallTools: declared.length > 0 && toolConfig?.functionCallingConfig?.mode !== 'NONE',
    };
  },

  violations,
  signed: signatureOf,
  events,
  schemaProblem,

  error: (status, message) =>
    failure(status, status < 500 ? 'INVALID_ARGUMENT' : 'UNAVAILABLE', message).body,

  schemaError: (_name, position, problem = 'Unknown name "keyword"') =>
    gemini.error(
      400,
      `Invalid JSON payload received. ${problem} at 'tools[0].function_declarations[${position}].parameters'.`,
    ),
};

export const google: Wire<Body> = {
  ...gemini,
  name: 'Gemini through google',
  model: (url, fields) =>
    new ChatGoogle({
      model: MODEL,
      apiKey: 'test',
      platformType: 'gai',
      endpoint: url,
      maxRetries: 0,
      ...fields,
    }),
};
