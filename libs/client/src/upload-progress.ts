// `fetch` does not say how much of a request has gone out, so an upload is sent in another way.

export type Send = (url: string, init: RequestInit) => Promise<Response>;
type OnProgress = (fraction: number) => void;

const CHUNK_BYTES = 64 * 1024;

/** This package is also compiled without the browser's types. */
interface BrowserRequest extends EventTarget {
  upload: { onprogress: (event: { loaded: number; total: number }) => void };
  withCredentials: boolean;
  status: number;
  responseText: string;
  open(method: string, url: string): void;
  setRequestHeader(name: string, value: string): void;
  send(body: unknown): void;
  abort(): void;
}
declare const XMLHttpRequest: (new () => BrowserRequest) | undefined;

/** Like `fetch`, for a form that is answered with JSON. */
export function sendingWithProgress(onProgress: OnProgress): Send {
  // Browsers stream a request's body only over HTTP/2, if at all, and Node has nothing else.
  return (url, init) =>
    typeof XMLHttpRequest === 'undefined'
      ? sendAsStream(url, init, onProgress)
      : sendWith(new XMLHttpRequest(), url, init, onProgress);
}

async function sendWith(
  request: BrowserRequest,
  url: string,
  { method = 'POST', headers, body, credentials, signal }: RequestInit,
  onProgress: OnProgress,
): Promise<Response> {
  signal?.throwIfAborted();
  request.open(method, url);
  request.withCredentials = credentials === 'include';
  new Headers(headers).forEach((value, name) => request.setRequestHeader(name, value));
  request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  const abort = (): void => request.abort();
  signal?.addEventListener('abort', abort);
  await new Promise((resolve) => {
    request.addEventListener('loadend', resolve);
    request.send(body);
  });
  signal?.removeEventListener('abort', abort);
  if (request.status === 0) throw new TypeError('The upload got no response.');
  return new Response(request.responseText || null, { status: request.status });
}

async function sendAsStream(
  url: string,
  init: RequestInit,
  onProgress: OnProgress,
): Promise<Response> {
  const encoded = new Response(init.body);
  const bytes = new Uint8Array(await encoded.arrayBuffer());
  const headers = new Headers(init.headers);
  // Its `Content-Type` names the form's boundary.
  encoded.headers.forEach((value, name) => headers.set(name, value));
  headers.set('Content-Length', String(bytes.length));
  let sent = 0;
  const body = new ReadableStream<Uint8Array>({
    pull(stream) {
      onProgress(Math.min(sent / bytes.length, 1));
      if (sent >= bytes.length) stream.close();
      else stream.enqueue(bytes.subarray(sent, (sent += CHUNK_BYTES)));
    },
  });
  const streamed = { ...init, headers, body, duplex: 'half' as const };
  return fetch(url, streamed);
}
