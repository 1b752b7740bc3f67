import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import busboy from 'busboy';
import { z } from 'zod';
import { AssistantError, invalidField, orAbort } from '../platform/index.js';
import { endpointArgument } from './endpoints/argument.decorators.js';
import { type BodyCarrier, type HttpResponse, nodeRequestOf, nodeResponseOf } from './exchange.js';
import { showBody } from './hidden-bodies.js';
import { bytesKeptByHost } from './read-request.js';

const FIELD = 'file';
const FORM_TYPE = 'multipart/form-data';
/** What a form may have around its file: boundaries, headers and other fields. */
const MAX_WRAPPING_BYTES = 64 * 1024;
/** How long the rest of a refused body is taken in, before its connection is cut. */
const MAX_DISCARDING_MS = 60_000;

export const BINARY = z.string().meta({ format: 'binary' });

export interface IncomingFile {
  /** As the sender gave it. */
  name: string;
  /** They end only once the whole form has turned out right, and otherwise throw the refusal. */
  bytes: AsyncIterable<Uint8Array>;
  /** Fires when the sender goes away, or the time is up. */
  signal: AbortSignal;
}

/** For a route that has called `HostServer.keepBodyFromHost` with `streamed`. */
export const UploadedForm = (): ParameterDecorator =>
  endpointArgument(() => ({
    body: z.object({ [FIELD]: BINARY }),
    bodyType: FORM_TYPE,
    read: (request, response) => new Upload(request, nodeResponseOf(response)),
  }));

function malformed(problem: string): AssistantError {
  return invalidField(
    FIELD,
    'invalid',
    `${problem} Send ${FORM_TYPE} with one file, as "${FIELD}".`,
  );
}

export function fileTooLarge(maxBytes: number): AssistantError {
  const message = `The file is over the limit of ${maxBytes} bytes.`;
  return new AssistantError('assistant-file-too-large', { message });
}

/** A multipart form with one file, which is read only as fast as its bytes are taken. */
export class Upload {
  private readonly node: IncomingMessage;
  private readonly stopped = new AbortController();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly request: BodyCarrier,
    private readonly response: HttpResponse,
  ) {
    this.node = nodeRequestOf(request);
    showBody(this.node);
  }

  /** Resolves once the file begins. */
  async receive(limits: { maxBytes: number; timeoutMs: number }): Promise<IncomingFile> {
    const { maxBytes, timeoutMs } = limits;
    const { signal } = this.stopped;
    const stop = (refusal: AssistantError): void => this.stopped.abort(refusal);
    const form = this.newParser();
    const maxBodyBytes = maxBytes + MAX_WRAPPING_BYTES;
    if (Number(this.node.headers['content-length']) > maxBodyBytes) throw fileTooLarge(maxBytes);
    const source = this.source();

    const brokenOff = (): void => stop(malformed('The upload was broken off.'));
    this.response.once('close', brokenOff);
    if (this.request.socket.destroyed) brokenOff();
    signal.throwIfAborted();
    this.timer = setTimeout(() => stop(malformed('The upload took too long.')), timeoutMs);

    let received = 0;
    source.pipe(form);
    source.on('data', ({ length }: Buffer) => {
      if ((received += length) > maxBodyBytes && !signal.aborted) stop(fileTooLarge(maxBytes));
    });
    signal.addEventListener('abort', () => source.unpipe(form));
    const isBroken = (): void => stop(malformed('The form is not well-formed.'));
    form.on('error', isBroken);
    const ended = new Promise<undefined>((resolve) => form.once('close', () => resolve(undefined)));

    async function* bytesOf(file: Readable): AsyncGenerator<Uint8Array> {
      const chunks = file[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
      for (let size = 0; ;) {
        const next = await orAbort(chunks.next(), signal).catch(() => undefined);
        signal.throwIfAborted();
        if (next === undefined || next.done) break;
        if ((size += next.value.length) > maxBytes) throw fileTooLarge(maxBytes);
        yield next.value;
      }
      await orAbort(ended, signal);
      signal.throwIfAborted();
    }

    let count = 0;
    const begun = new Promise<IncomingFile>((resolve) => {
      form.on('file', (field, file, { filename = '' }: { filename?: string }) => {
        file.on('error', isBroken);
        if (++count > 1) stop(malformed('The form has more than one file.'));
        else if (field !== FIELD) stop(malformed('The file is in another field.'));
        // A browser writes a quotation mark in a name as %22.
        else resolve({ name: filename.replaceAll('%22', '"'), bytes: bytesOf(file), signal });
      });
    });
    const file = await orAbort(Promise.race([begun, ended]), signal);
    signal.throwIfAborted();
    if (file === undefined) throw malformed('The form has no file.');
    return file;
  }

  /**
   * Call it before any answer. A browser reads the answer only once it has sent everything, and a
   * connection that closes on unread bytes loses it. So the rest is taken in, and thrown away.
   */
  async discardRest(): Promise<void> {
    const { node, response } = this;
    clearTimeout(this.timer);
    this.stopped.abort(malformed('The upload is over.'));
    node.resume();
    const { socket } = node;
    if (node.complete || socket.destroyed) return;
    const cutOff = setTimeout(() => socket.destroy(), MAX_DISCARDING_MS).unref();
    const drained = finished(node)
      .catch(() => undefined)
      .finally(() => clearTimeout(cutOff));
    // Such a connection closes with the answer, which therefore has to wait.
    if (!response.shouldKeepAlive) await drained;
  }

  private newParser(): busboy.Busboy {
    const { headers } = this.node;
    if (!headers['content-type']?.toLowerCase().startsWith(FORM_TYPE))
      throw malformed('The body is no form.');
    try {
      return busboy({ headers, defParamCharset: 'utf8', preservePath: true });
    } catch {
      throw malformed('The Content-Type has no boundary.');
    }
  }

  /** A parser that the host set up before Nest may have read the body already. */
  private source(): Readable {
    if (!this.node.readableDidRead) return this.node;
    const kept = bytesKeptByHost(this.request);
    if (kept) return Readable.from([kept]);
    throw new AssistantError('assistant-internal-error', {
      message:
        "A parser of the application has taken the upload. Keep it off the assistant's routes.",
    });
  }
}
