import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';

const BODY_HEADERS = ['content-type', 'content-length', 'content-encoding', 'transfer-encoding'];

const hiddenHeaders = new WeakMap<IncomingMessage, IncomingHttpHeaders>();

/** No parser reads a request without the headers that announce a body. */
export function hideBody(request: IncomingMessage): void {
  const { headers } = request;
  const names = BODY_HEADERS.filter((name) => name in headers);
  hiddenHeaders.set(request, Object.fromEntries(names.map((name) => [name, headers[name]])));
  for (const name of names) Reflect.deleteProperty(headers, name);
}

export function showBody(request: IncomingMessage): void {
  Object.assign(request.headers, hiddenHeaders.get(request));
}
