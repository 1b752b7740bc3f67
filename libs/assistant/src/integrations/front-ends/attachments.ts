import { unescape } from 'node:querystring';
import { fileTooLarge, type IncomingFile } from '../../http/index.js';
import { AssistantError, type Limits } from '../../platform/index.js';

/** A client sends the whole chat with every request, though only its end is used. */
const MAX_HISTORY_BYTES = 8 * 1024 * 1024;
const MAX_ATTACHMENTS = 10;

const DATA_URL = /^data:[^,]{0,500}?(;base64)?,/i;
const NOT_BASE64 = /[^\w+/=\s-]/;
const DOWNLOAD_PATH = /\/conversations\/[\da-f-]{36}\/files\/([\da-f-]{36})$/;

/** The bytes of a file, or the id of one that the chat has already. */
export type Attachment = { name: string; bytes: Buffer } | { fileId: string };

/** Room for the chat's text, and for a file of the largest size in Base64. */
export function maxRequestBytes({ maxFileBytes }: Limits): number {
  return MAX_HISTORY_BYTES + Math.ceil(maxFileBytes / 3) * 4;
}

export function attachmentRefusal(message: string): AssistantError {
  return new AssistantError('assistant-message-invalid', { message });
}

/** No address is ever fetched. That of a download, as the history gives it, only names a file of the chat. */
export function attachmentAt(url: unknown, name: unknown): Attachment {
  const text = typeof url === 'string' ? url : '';
  const [start, isBase64] = DATA_URL.exec(text) ?? [];
  if (start !== undefined) {
    const data = text.slice(start.length);
    return isBase64 ? attachmentIn(data, name) : named(Buffer.from(unescape(data)), name);
  }
  const [, fileId] = DOWNLOAD_PATH.exec(text) ?? [];
  if (fileId !== undefined) return { fileId };
  throw attachmentRefusal(
    'An attachment must hold its data, as a data URL does. No URL is fetched.',
  );
}

export function attachmentIn(base64: unknown, name: unknown): Attachment {
  if (typeof base64 !== 'string' || NOT_BASE64.test(base64))
    throw attachmentRefusal('The data of an attachment is not Base64.');
  return named(Buffer.from(base64, 'base64'), name);
}

function named(bytes: Buffer, name: unknown): Attachment {
  return { name: typeof name === 'string' ? name : '', bytes };
}

export function expectWithinLimits(attachments: Attachment[], { maxFileBytes }: Limits): void {
  if (attachments.length > MAX_ATTACHMENTS)
    throw attachmentRefusal(`A message can have at most ${MAX_ATTACHMENTS} attachments.`);
  if (attachments.some((each) => 'bytes' in each && each.bytes.length > maxFileBytes))
    throw fileTooLarge(maxFileBytes);
}

export function asUpload(name: string, bytes: Buffer, signal: AbortSignal): IncomingFile {
  async function* whole(): AsyncGenerator<Uint8Array> {
    yield bytes;
  }
  return { name, bytes: whole(), signal };
}
