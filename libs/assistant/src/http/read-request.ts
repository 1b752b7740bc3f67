import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { promisify } from 'node:util';
import accepts from 'accepts';
import bodyParser from 'body-parser';
import {
  AssistantError,
  hasTooManyValues,
  invalidField,
  isNestedDeeperThan,
  isRecord,
  MAX_JSON_VALUES,
} from '../platform/index.js';
import { type BodyCarrier, nodeRequestOf, type WithHeaders } from './exchange.js';

export const MAX_BODY_BYTES = 100 * 1024;
const JSON_TYPE = /^(application\/|[\w.-]+\/[\w.+-]+\+)json\s*(;|$)/i;

/** Deeper than this, walking a value could overflow the stack. */
const MAX_WALKED_DEPTH = 1000;

export type BodyReader = (request: BodyCarrier) => Promise<void>;

/** It parses the body unless the host has, and holds it to the limit if the host's own is higher. */
export function jsonBodyReader(maxBytes: number): BodyReader {
  const parser = bodyParser.json({ limit: maxBytes, type: isJson, verify });
  return async (request) => {
    if (!hasBody(request)) return;
    const { headers } = request;
    if (!nodeRequestOf(request).readableEnded) await parseWith(parser, request);
    else if ('content-encoding' in headers || !('content-length' in headers))
      requireWithin(request.body, maxBytes);
    else if (Number(headers['content-length']) > maxBytes) throw overLimit(maxBytes);
  };
}

export const readJsonBody = jsonBodyReader(MAX_BODY_BYTES);

async function parseWith(
  parser: ReturnType<typeof bodyParser.json>,
  request: BodyCarrier,
): Promise<void> {
  const node = nodeRequestOf(request);
  // A parser only hands the response on to `verify`.
  await promisify(parser)(node, {} as ServerResponse);
  request.body = node.body;
}

/** Only JSON counts, so that a form on another site cannot post with the person's cookies. */
export function bodyOf(request: BodyCarrier): Record<string, unknown> {
  if (!hasBody(request) || request.headers['content-length'] === '0') return {};
  if (isJson(request) && isRecord(request.body)) return request.body;
  throw invalidField(
    'body',
    'invalid',
    'The body must be a JSON object, sent as application/json.',
  );
}

/** The refusal for an error of a body parser, whose own message would quote the body. */
export function bodyRefusal(error: unknown): AssistantError | undefined {
  if (!isRecord(error) || error.expose !== true) return undefined;
  if (error.status === 413)
    return typeof error.limit === 'number' ? overLimit(error.limit) : tooLarge();
  return error.status === 400 || error.status === 415 ? notJson() : undefined;
}

export function requireWithin(value: unknown, maxBytes: number): void {
  requireWalkable(value);
  if (Buffer.byteLength(JSON.stringify(value ?? null)) > maxBytes) throw overLimit(maxBytes);
}

export function requireWalkable(value: unknown): void {
  if (isNestedDeeperThan(value, MAX_WALKED_DEPTH))
    throw tooLarge(`The request body is nested more than ${MAX_WALKED_DEPTH} levels deep.`);
}

/** Sees the bytes after they are inflated, and before they are parsed. */
function verify(_request: unknown, _response: unknown, bytes: Buffer, charset: string): void {
  if (charset !== 'utf-8') throw notJson();
  if (hasTooManyValues(bytes))
    throw tooLarge(`The request body has more than ${MAX_JSON_VALUES} values.`);
}

function notJson(): AssistantError {
  return invalidField('body', 'invalid', 'The body is not valid JSON in UTF-8.');
}

function overLimit(maxBytes: number): AssistantError {
  return tooLarge(`The request body is over its limit of ${maxBytes} bytes.`);
}

function tooLarge(message?: string): AssistantError {
  return new AssistantError('assistant-payload-too-large', { message });
}

/** `dropped` means that a parser of the host's has read the body, and kept none of its bytes. */
type RawBody = Buffer | 'too-large' | 'unreadable' | 'dropped';

/** The body's bytes, decompressed. */
export async function readRawBody(request: BodyCarrier, maxBytes: number): Promise<RawBody> {
  const node = nodeRequestOf(request);
  if (node.readableEnded) return keptByHost(request, maxBytes);
  try {
    await parseWith(bodyParser.raw({ limit: maxBytes, type: () => true }), request);
  } catch (error) {
    if (isRecord(error) && error.status === 413) return 'too-large';
    // An encoding that is not known leaves the body unread, for the host's parser to trip over.
    await finished(node.resume()).catch(() => undefined);
    return 'unreadable';
  }
  const bytes = Buffer.isBuffer(request.body) ? request.body : Buffer.alloc(0);
  // The host's own middleware, which may log or walk a body, has no use for these bytes.
  request.body = node.body = {};
  return bytes;
}

export function bytesKeptByHost({ rawBody, body }: BodyCarrier): Buffer | undefined {
  const kept = typeof rawBody === 'string' ? Buffer.from(rawBody) : (rawBody ?? body);
  return Buffer.isBuffer(kept) ? kept : undefined;
}

function keptByHost(request: BodyCarrier, maxBytes: number): RawBody {
  const kept = bytesKeptByHost(request);
  if (kept === undefined) return 'dropped';
  return kept.length > maxBytes ? 'too-large' : kept;
}

function hasBody({ headers }: WithHeaders): boolean {
  return 'content-length' in headers || 'transfer-encoding' in headers;
}

function isJson({ headers }: WithHeaders): boolean {
  return JSON_TYPE.test(headers['content-type'] ?? '');
}

/** Which of `offered` the caller likes best, by `Accept-Language`. */
export function languageOf(request: WithHeaders, offered: string[]): string | undefined {
  return accepts(request as IncomingMessage).languages(offered) || undefined;
}

/** A browser that opens an address does. A program that accepts anything does not. */
export function prefersHtml(request: WithHeaders): boolean {
  return accepts(request as IncomingMessage).types(['json', 'html']) === 'html';
}
