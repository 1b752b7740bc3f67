import { AssistantClientError, clientError } from './assistant-client-error.js';
import type { Send } from './upload-progress.js';
import type { ErrorBody } from './wire/index.js';

/** A function is asked before every request, and before every connection to the hub. */
type Supplied = string | (() => string | undefined | Promise<string | undefined>);

export interface AssistantClientOptions {
  /** Where the assistant's routes are, such as `https://example.com/api/assistant`. */
  baseUrl: string;
  /** Sent as a bearer token. */
  token?: Supplied;
  /** The division that the person is working in. */
  activeDivisionId?: Supplied;
  /** Sent as `Accept-Language`. */
  locale?: Supplied;
  /**
   * Replaces the global `fetch`, for instance to send cookies to another origin. An upload with
   * `onProgress` also gives it `send`: call that in place of `fetch` to have the progress reported.
   *
   * @example
   * fetch: (url, init, send = fetch) => send(url, { ...init, credentials: 'include' })
   */
  fetch?: (
    url: string,
    init: RequestInit,
    send?: (url: string, init: RequestInit) => Promise<Response>,
  ) => Promise<Response>;
}

export interface RequestOptions {
  signal?: AbortSignal;
}

interface Call extends RequestOptions {
  /** Its values are strings and numbers. */
  query?: object;
  /** A string is JSON already. It is sent as it is, and so is a form. */
  body?: object | string;
  accept?: string;
  headers?: Record<string, string>;
  /** In place of the global `fetch`. */
  send?: Send;
  /** It needs no sign-in, so it also goes out when the host cannot give a token. */
  isOpen?: boolean;
}

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

/** Makes authenticated requests, and turns whatever is not a success into the one error class. */
export class Transport {
  readonly baseUrl: string;

  constructor(private readonly options: AssistantClientOptions) {
    this.baseUrl = options.baseUrl.replace(/\/$/, '');
  }

  async credentials(): Promise<{ token?: string; divisionId?: string }> {
    const [token, divisionId] = await Promise.all([
      resolve(this.options.token),
      resolve(this.options.activeDivisionId),
    ]);
    return { token, divisionId };
  }

  async json<Answer>(method: Method, route: string, call: Call = {}): Promise<Answer> {
    return readJson(await this.request(method, route, call), call.signal);
  }

  async withoutAnswer(method: Method, route: string, call: Call = {}): Promise<void> {
    const response = await this.request(method, route, call);
    // Node keeps the connection busy until the body is dealt with.
    await response.body?.cancel();
  }

  async request(method: Method, route: string, call: Call): Promise<Response> {
    const { fetch: send = call.send ?? fetch } = this.options;
    const url = this.url(route, call.query);
    const init: RequestInit = {
      method,
      headers: await this.headers(call),
      body: isReady(call.body) ? call.body : JSON.stringify(call.body),
      signal: call.signal,
    };
    let response: Response;
    try {
      response = await (call.send ? send(url, init, call.send) : send(url, init));
    } catch (cause) {
      call.signal?.throwIfAborted();
      throw clientError('assistant-unreachable', 0, cause);
    }
    if (response.ok) return response;
    const body: unknown = await response.json().catch(() => undefined);
    throw isErrorBody(body)
      ? new AssistantClientError(response.status, body)
      : clientError('assistant-unexpected-response', response.status);
  }

  private url(route: string, query: Call['query'] = {}): string {
    const parameters = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined && value !== '') parameters.set(name, String(value));
    }
    const search = parameters.toString();
    return `${this.baseUrl}/${route}${search && `?${search}`}`;
  }

  private async headers(call: Call): Promise<Record<string, string>> {
    const [{ token, divisionId }, locale] = await Promise.all([
      this.credentials().catch((error: unknown) => {
        if (!call.isOpen) throw error;
        return { token: undefined, divisionId: undefined };
      }),
      resolve(this.options.locale),
    ]);
    return {
      Accept: call.accept ?? 'application/json',
      ...(call.body !== undefined &&
        !(call.body instanceof FormData) && { 'Content-Type': 'application/json' }),
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(divisionId && { 'X-NH-ActiveDivisionId': divisionId }),
      ...(locale && { 'Accept-Language': locale }),
      ...call.headers,
    };
  }
}

/** A route whose ids are escaped: path`threads/${id}/runs`. */
export function path(literals: TemplateStringsArray, ...ids: string[]): string {
  return String.raw(literals, ...ids.map(encodeURIComponent));
}

export async function readJson<Answer>(response: Response, signal?: AbortSignal): Promise<Answer> {
  try {
    return (await response.json()) as Answer;
  } catch (cause) {
    signal?.throwIfAborted();
    throw clientError('assistant-unexpected-response', response.status, cause);
  }
}

function isReady(body: Call['body']): body is FormData | string | undefined {
  return typeof body !== 'object' || body instanceof FormData;
}

async function resolve(value: Supplied | undefined): Promise<string | undefined> {
  return typeof value === 'function' ? value() : value;
}

function isErrorBody(body: unknown): body is ErrorBody {
  const { code, message } = (body ?? {}) as Partial<ErrorBody>;
  return typeof code === 'string' && typeof message === 'string';
}
