import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import {
  hasTooManyValues,
  isNestedDeeperThan,
  isRecord,
  type Json,
  type JsonObject,
  toCleanJson,
} from '../../../platform/index.js';
import { ToolImage } from '../../../tools/index.js';

const MAX_DEPTH = 64;

/** Shorter ones would match ordinary words. */
const MIN_SECRET_CHARS = 8;

export interface RemoteResult {
  isError: boolean;
  /** What the model is given. */
  data: { text?: string; structured?: Json; attachments?: JsonObject[]; images?: ToolImage[] };
}

/** Servers echo their request, in an error for instance, and the credential with it. */
export function withoutSecret<Value extends Json>(value: Value, secret: string | undefined): Value {
  if (secret === undefined || secret.length < MIN_SECRET_CHARS) return value;
  const redact = (text: string): string => text.replaceAll(secret, '[redacted]');
  return JSON.parse(JSON.stringify(value), (_key, item: unknown) => {
    if (typeof item === 'string') return redact(item);
    return isRecord(item)
      ? Object.fromEntries(Object.entries(item).map(([key, entry]) => [redact(key), entry]))
      : item;
  }) as Value;
}

export function toRemoteResult(
  { content, structuredContent, isError }: CallToolResult,
  secret: string | undefined,
): RemoteResult {
  const structured = isNestedDeeperThan(structuredContent, MAX_DEPTH)
    ? undefined
    : structuredContent;
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  // A failure is a sentence, so there an image is only described.
  const found = content.map((block) => (isError ? undefined : imageIn(block)));
  const images = found.filter((image) => image !== undefined);
  const attachments = content.flatMap((block, at) => (found[at] ? [] : describe(block)));
  const data = {
    text: text === '' || (!isError && isCopyOf(structured, text)) ? undefined : text,
    structured,
    attachments: attachments.length > 0 ? attachments : undefined,
  };
  return {
    isError: isError === true,
    data: {
      ...withoutSecret(toCleanJson(data) as JsonObject, secret),
      ...(images.length > 0 && { images }),
    },
  };
}

/** The protocol asks servers to repeat structured content as text, which would be paid for twice. */
function isCopyOf(structured: unknown, text: string): boolean {
  if (structured === undefined || hasTooManyValues(text)) return false;
  try {
    return JSON.stringify(JSON.parse(text)) === JSON.stringify(structured);
  } catch {
    return false;
  }
}

function imageIn(block: ContentBlock): ToolImage | undefined {
  if (block.type === 'image') return new ToolImage(Buffer.from(block.data, 'base64'));
  if (block.type !== 'resource' || !('blob' in block.resource)) return undefined;
  const { mimeType, blob } = block.resource;
  return mimeType?.startsWith('image/') ? new ToolImage(Buffer.from(blob, 'base64')) : undefined;
}

/** Other bytes are described, and not passed on. */
function describe(block: ContentBlock): object[] {
  const omitted = (base64: string): object => ({
    omitted: true,
    bytes: Buffer.byteLength(base64, 'base64'),
  });
  const { type } = block;
  switch (type) {
    case 'text':
      return [];
    case 'resource_link': {
      const { uri, name, description, mimeType } = block;
      return [{ type, uri, name, description, mimeType }];
    }
    case 'resource': {
      const { resource } = block;
      const body = 'text' in resource ? { text: resource.text } : omitted(resource.blob);
      return [{ type, uri: resource.uri, mimeType: resource.mimeType, ...body }];
    }
    default:
      return [{ type, mimeType: block.mimeType, ...omitted(block.data) }];
  }
}
