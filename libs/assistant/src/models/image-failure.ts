import type { ProviderError } from './provider-error.js';
import { failureCodeOf } from './provider-failure.js';
import type { ImageRefusal } from './refused-images.js';

const TAKES_NONE = [
  /image_url is only supported by certain models/i, // OpenAI, Azure
  /(not|n't) support (the )?(image|vision|multi-?modal)(?!\/| (type|format|size))/i, // Responses, Anthropic, Bedrock, Ollama, LM Studio
  /(image|vision|multi-?modal)( inputs?| content)?( modality)? (is|are) not (supported|enabled)/i, // Gemini, Mistral, xAI, llama.cpp
  /unknown variant .{0,2}image_url/i, // DeepSeek
  /No endpoints found that support image/i, // OpenRouter
  /missing data required for image input/i, // Ollama
  /not a multi-?modal model|text-only (model|server)|At most 0 image/i, // vLLM
  /content.{0,3} must be a string/i, // Groq
];
const ABOUT_AN_IMAGE = /image|inline_?data|mime.?type/i;
/** Servers for open models answer 500 when they cannot decode one. */
const UNDECODABLE = /(decode|load|identify|process) (the |input )?image|image: unknown format/i;
const ABOUT_TOKENS = /token/i;

const BASE64 = /[A-Za-z\d+/\\]{64,}={0,2}|(?<=base64,)[A-Za-z\d+/=\\.]+/g;

/** For a request that had images: whether the provider says that they are the cause. */
export function imageRefusalIn(error: ProviderError): ImageRefusal | undefined {
  const words = error.words.replace(BASE64, '');
  if (TAKES_NONE.some((wording) => wording.test(words))) return 'unsupported';
  const code = failureCodeOf(error);
  const isRefused =
    // A body that has too many bytes, as opposed to a prompt that has too many tokens.
    (error.status === 413 && !ABOUT_TOKENS.test(words)) ||
    (code === 'assistant-model-misconfigured' && ABOUT_AN_IMAGE.test(words)) ||
    (code === 'assistant-model-unavailable' && UNDECODABLE.test(words));
  return isRefused ? 'refused' : undefined;
}

/** Whether an image could be behind a failure that names none: a filter's, or one in unknown words. */
export function mayComeFromImage(error: ProviderError): boolean {
  const { status = 400 } = error;
  const code = failureCodeOf(error);
  if (code === 'assistant-model-misconfigured') return ![401, 403].includes(status);
  return code === 'assistant-model-refused' || status === 500;
}

/** Servers quote the request in their errors, and SDKs attach it. This copy holds none of an image. */
export function withoutImageBytes(thrown: unknown, { words, status }: ProviderError): Error {
  const name = thrown instanceof Error ? thrown.name : 'Error';
  return Object.assign(new Error(words.replace(BASE64, '[image]').trim()), { name, status });
}
