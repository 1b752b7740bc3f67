import type * as undici from 'undici';

type Body = undici.Dispatcher.ResponseData['body'];

let client: typeof undici | undefined;

/** Addresses that have redirected, or compressed without being asked. Both are `fetch`'s work. */
const needFetch = new Set<string>();

/** As much of a response as the OpenAI SDK reads. Its body is Node's stream, not a web stream. */
class LightResponse {
  readonly ok: boolean;

  constructor(
    readonly url: string,
    readonly status: number,
    readonly headers: Headers,
    readonly body: Body,
  ) {
    this.ok = status < 300;
  }

  text(): Promise<string> {
    return this.body.text();
  }

  json(): Promise<unknown> {
    return this.body.json();
  }
}

/**
 * A `fetch` for the OpenAI SDK, on the same dispatcher as the real one, so a host's proxy applies.
 * The real one holds each request and its streams through weak references, which only a full
 * collection clears: under load that is a tenth of the process's memory.
 */
export async function lightFetch(
  url: string,
  init: RequestInit & { headers: Headers; body: string; signal: AbortSignal },
): Promise<LightResponse | Response> {
  if (needFetch.has(url)) return fetch(url, init);
  // Not before the SDK has made `Headers`: by then Node has set its own global dispatcher.
  client ??= await import('undici');
  const { statusCode, headers, body } = await client.request(url, {
    method: init.method as undici.Dispatcher.HttpMethod,
    headers: { ...Object.fromEntries(init.headers), 'accept-encoding': 'identity' },
    body: init.body,
    signal: init.signal,
  });
  // Whoever reads the body gets its error. Until then, it must not end the process.
  body.on('error', () => undefined);
  const isCompressed = (headers['content-encoding'] ?? 'identity') !== 'identity';
  if (isCompressed || (statusCode >= 300 && statusCode < 400)) {
    needFetch.add(url);
    body.destroy();
    return fetch(url, init);
  }
  return new LightResponse(url, statusCode, toHeaders(headers), body);
}

/** undici reads values as UTF-8, and `Headers` takes only bytes. */
function toHeaders(received: undici.Dispatcher.ResponseData['headers']): Headers {
  const headers = new Headers();
  for (const [name, value] of Object.entries(received)) {
    headers.set(name, Buffer.from(String(value)).toString('latin1'));
  }
  return headers;
}
