import { promisify } from 'node:util';
import bodyParser from 'body-parser';
import { AssistantError } from '../assistant-error.js';
import { isNestedDeeperThan, isRecord } from '../json.js';
import type { HttpRequest, HttpResponse } from './exchange.js';

export const MAX_BODY_BYTES = 100 * 1024;
const JSON_TYPES = ['json', '+json'];

/** Deeper than this, measuring a body could overflow the stack. */
const MAX_MEASURED_DEPTH = 1000;

export type BodyReader = (request: HttpRequest, response: HttpResponse) => Promise<void>;

/** It parses the body unless the host has, and holds it to the limit if the host's own is higher. */
export function jsonBodyReader(maxBytes: number): BodyReader {
  const parse = promisify(bodyParser.json({ limit: maxBytes, type: JSON_TYPES }));
  return async (request, response) => {
    if (request.is(JSON_TYPES) === null) return;
    if (!request.readableEnded) await parse(request, response);
    if (isTooLarge(request, maxBytes)) throw new AssistantError('assistant-payload-too-large');
  };
}

export const readJsonBody = jsonBodyReader(MAX_BODY_BYTES);

/** Only JSON counts, so that a form on another site cannot post with the person's cookies. */
export function bodyOf(request: HttpRequest): Record<string, unknown> {
  const type = request.is(JSON_TYPES);
  if (type === null || request.headers['content-length'] === '0') return {};
  if (type !== false && isRecord(request.body)) return request.body;
  const message = 'The body must be a JSON object, sent as application/json.';
  throw new AssistantError('assistant-validation', { message, errors: { body: ['invalid'] } });
}

/** The refusal for an error of a body parser, whose own message would quote the body. */
export function bodyRefusal(error: unknown): AssistantError | undefined {
  if (!isRecord(error) || error.expose !== true) return undefined;
  if (error.status === 413) return new AssistantError('assistant-payload-too-large');
  if (error.status !== 400 && error.status !== 415) return undefined;
  const message = 'The body is not valid JSON in UTF-8.';
  return new AssistantError('assistant-validation', { message, errors: { body: ['invalid'] } });
}

export function isLargerThan(value: unknown, maxBytes: number): boolean {
  if (isNestedDeeperThan(value, MAX_MEASURED_DEPTH)) return true;
  return Buffer.byteLength(JSON.stringify(value ?? null)) > maxBytes;
}

function isTooLarge({ headers, body }: HttpRequest, maxBytes: number): boolean {
  const isDeclared = 'content-length' in headers && !('content-encoding' in headers);
  return isDeclared ? Number(headers['content-length']) > maxBytes : isLargerThan(body, maxBytes);
}
