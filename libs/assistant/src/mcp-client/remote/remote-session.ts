import {
  type CallToolResult,
  Client,
  extractWWWAuthenticateParams,
  isJSONRPCRequest,
  type ListToolsResult,
  ProtocolError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
} from '@modelcontextprotocol/client';
import { TimeoutError, withDeadline } from '../../core/deadline.js';
import type { JsonObject } from '../../core/json.js';
import { boundedFetch, type Fetch } from './bounded-fetch.js';
import { failureIn, RemoteFailure, tooSlow, unauthorized, unreachable } from './remote-failure.js';

const CLIENT_INFO = { name: 'nest-assistant', version: '1' };
const GOODBYE_TIMEOUT_MS = 1000;

/** The caller's signal sets the real limit. */
const NO_TIMEOUT = 2 ** 31 - 1;

/** The SDK would write to the console, and quote the server. */
export const SILENT = { debug: (): void => undefined, warn: (): void => undefined };

/** The SDK lets a request wait for its time limit when the stream with its answer has ended early. */
class WatchfulTransport extends StreamableHTTPClientTransport {
  /** Why a stream was cut on this side. */
  streamFailure?: RemoteFailure;
  /** A server may also leave a stream open after its answer. */
  longestStreamMs = NO_TIMEOUT;

  override send(
    ...[message, options]: Parameters<StreamableHTTPClientTransport['send']>
  ): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    // The client ignores this for a request that has had its answer.
    const onRequestStreamEnd = (): void => {
      const data =
        this.streamFailure ??
        unreachable('The server ended its stream without an answer.', { mayHaveRun: true });
      this.onmessage?.({
        jsonrpc: '2.0',
        id: message.id,
        error: { code: -32000, message: data.message, data },
      });
    };
    const ends = [AbortSignal.timeout(this.longestStreamMs), options?.requestSignal ?? []].flat();
    return super.send(message, {
      ...options,
      onRequestStreamEnd,
      requestSignal: AbortSignal.any(ends),
    });
  }
}

/**
 * One connection, with one set of credentials, in whichever revision the server speaks. It fails
 * with a `RemoteFailure` only. Load this file on first use, since the SDK is large.
 */
export class RemoteSession {
  private readonly client = new Client(CLIENT_INFO, {
    versionNegotiation: { mode: 'auto' },
    logger: SILENT,
  });
  private readonly transport: WatchfulTransport;

  constructor(
    url: string,
    headers: Record<string, string>,
    guardedFetch: Fetch,
    callTimeoutMs: number,
  ) {
    const fetch = boundedFetch(guardedFetch, (failure) => (this.transport.streamFailure = failure));
    this.transport = new WatchfulTransport(new URL(url), {
      requestInit: { headers },
      fetch: async (target, init) => {
        // Nothing here waits for what a server says unasked, so no stream is held open for it.
        if (init?.method === 'GET' && !new Headers(init.headers).has('last-event-id'))
          return new Response(null, { status: 405 });
        return expectAccepted(await fetch(target, init));
      },
    });
    this.transport.longestStreamMs = Math.min(2 * callTimeoutMs, NO_TIMEOUT);
  }

  async open(timeoutMs: number): Promise<void> {
    try {
      await withDeadline(timeoutMs, (signal) =>
        this.client.connect(this.transport, { signal, timeout: NO_TIMEOUT }),
      );
    } catch (error) {
      void this.close();
      const { code, message, circumstances } = this.toFailure(error);
      throw new RemoteFailure(code, message, {
        challenge: circumstances.challenge,
        isCutOff: circumstances.isCutOff,
      });
    }
  }

  async listPage(cursor: string | undefined, signal: AbortSignal): Promise<ListToolsResult> {
    if (!this.client.getServerCapabilities()?.tools) return { tools: [] };
    const params = cursor === undefined ? {} : { cursor };
    return this.client
      .request({ method: 'tools/list', params }, { signal, timeout: NO_TIMEOUT })
      .catch((error: unknown) => {
        throw this.toFailure(error);
      });
  }

  /** A server's refusal of the call is an answer, and is given as a result with `isError`. */
  async call(
    name: string,
    inputSchema: JsonObject,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    // With the definition at hand the SDK lists nothing, and never repeats the call.
    const toolDefinition = { name, inputSchema } as Tool;
    try {
      return await this.client.callTool(
        { name, arguments: input },
        { signal, timeout: NO_TIMEOUT, toolDefinition },
      );
    } catch (error) {
      if (!(error instanceof ProtocolError) || error.data instanceof RemoteFailure)
        throw this.toFailure(error);
      return { isError: true, content: [{ type: 'text', text: error.message }] };
    }
  }

  /** Never rejects. */
  async close(): Promise<void> {
    await withDeadline(GOODBYE_TIMEOUT_MS, () => this.transport.terminateSession()).catch(
      () => undefined,
    );
    await this.transport.close();
  }

  private toFailure(error: unknown): RemoteFailure {
    const known = failureIn(error instanceof ProtocolError ? error.data : error);
    if (known) return known;
    if (error instanceof TimeoutError) return tooSlow();
    if (error instanceof ProtocolError)
      return unreachable(`The server refused the request (error ${error.code}).`);
    if (!(error instanceof SdkHttpError))
      return unreachable("The server's answer was cut off, or was not valid MCP.", {
        mayHaveRun: true,
      });
    const { status } = error;
    return unreachable(`The server answered with HTTP ${status}.`, {
      mayHaveRun: status >= 500,
      // The protocol says 404, and servers made after the SDK's examples say 400.
      isSessionGone: this.transport.sessionId !== undefined && (status === 404 || status === 400),
    });
  }
}

async function expectAccepted(response: Response): Promise<Response> {
  const { status } = response;
  if (status !== 401 && status !== 403) return response;
  await response.body?.cancel();
  const challenge = { ...extractWWWAuthenticateParams(response), status };
  throw unauthorized(`The server did not accept the credentials (HTTP ${status}).`, { challenge });
}
