import {
  type CallToolResult,
  createMcpHandler,
  isLegacyRequest,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { toRefusal } from '../../http/index.js';
import { objectSchema } from '../../models/index.js';
import {
  AssistantError,
  type Caller,
  isRecord,
  personKey,
  type ServerSettings,
} from '../../platform/index.js';
import { type CatalogTool, displayNameOf, onlyReads } from '../../tools/index.js';
import { type ClientCallResult, ClientCalls } from './client-calls.service.js';
import { ClientSessions, type ToolServer } from './client-sessions.js';

/** Serves every revision at one address. Load this file on first use, since the SDK is large. */
export class ProtocolHandler {
  private readonly perRequest = createMcpHandler(() => this.createServer());
  private readonly sessions = new ClientSessions(() => this.createServer());
  private readonly running = new Set<Promise<unknown>>();

  constructor(
    private readonly calls: ClientCalls,
    private readonly settings: ServerSettings,
    private readonly closing: AbortSignal,
  ) {}

  async handle(request: Request, parsedBody: unknown, caller: Caller): Promise<Response> {
    // The SDK hands this to the handlers of a request, so a session acts with the rights of each request.
    const authInfo = { token: '', clientId: '', scopes: [], extra: { caller } };
    if (!this.settings.stateless && (await isLegacyRequest(request, parsedBody)))
      return this.sessions.handle(request, { parsedBody, authInfo }, personKey(caller.actor));
    return this.perRequest.fetch(request, { parsedBody, authInfo });
  }

  announceChange(): void {
    this.perRequest.notify.toolsChanged();
    this.sessions.announceChange();
  }

  /** Resolves once the calls that are under way have ended. */
  settled(): Promise<unknown> {
    return Promise.allSettled(this.running);
  }

  async close(): Promise<void> {
    await Promise.all([this.perRequest.close(), this.sessions.closeAll()]);
  }

  /** For one request or one session. */
  private createServer(): ToolServer {
    const { name, stateless } = this.settings;
    const capabilities = { tools: { listChanged: !stateless } };
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- See `ToolServer`.
    const server = new Server({ name, version: '1' }, { capabilities });
    server.setRequestHandler('tools/list', (_request, context) =>
      answering(context, async ({ actor, locale }) => ({
        tools: (await this.calls.toolsFor(actor)).map((tool) => describe(tool, locale)),
      })),
    );
    server.setRequestHandler('tools/call', ({ params }, context) =>
      answering(context, async (caller) => {
        if (this.closing.aborted) throw new AssistantError('assistant-shutting-down');
        const { signal } = context.mcpReq;
        const call = this.calls.invoke(caller, params.name, params.arguments ?? {}, signal);
        this.running.add(call);
        return toResult(await call.finally(() => this.running.delete(call)));
      }),
    );
    return server;
  }
}

/** The SDK would send the message of any error to the client. */
async function answering<T>(
  context: ServerContext,
  work: (caller: Caller) => Promise<T>,
): Promise<T> {
  try {
    return await work(context.http?.authInfo?.extra?.caller as Caller);
  } catch (error) {
    const { code, message } = toRefusal(error);
    throw new ProtocolError(ProtocolErrorCode.InternalError, message, { code });
  }
}

function describe(tool: CatalogTool, locale: string): Tool {
  return {
    // MCP allows the dots of an id, but Claude and Copilot then refuse the whole list. A call may use either.
    name: tool.offer.name,
    title: displayNameOf(tool, locale),
    description: tool.description,
    // Claude refuses a union at the root. A call is still validated against the original.
    inputSchema: { ...objectSchema(tool.offer.parameters), type: 'object' },
    // A consulted agent may propose.
    annotations: { readOnlyHint: onlyReads(tool) && tool.consulted === undefined },
  };
}

function toResult(result: ClientCallResult): CallToolResult {
  if (result.status === 'proposed') {
    const message =
      "This has not been done. It waits for approval in the application's inbox. Say so, and do not call it again.";
    return withContent({ status: 'awaiting-approval', approvalId: result.proposal.id, message });
  }
  const { outcome, openApprovalId: approvalId } = result;
  if (outcome.status === 'succeeded') {
    const { content, ...rest } = withContent(JSON.parse(outcome.result));
    const images = (outcome.newImages ?? []).map(({ mediaType, bytes }) => ({
      type: 'image' as const,
      mimeType: mediaType,
      data: Buffer.from(bytes).toString('base64'),
    }));
    return { ...rest, content: [...content, ...images] };
  }
  return {
    ...withContent({ code: outcome.resultCode, message: outcome.result, approvalId }),
    isError: true,
  };
}

function withContent(data: unknown): CallToolResult {
  const text = typeof data === 'string' ? data : JSON.stringify(data);
  return { content: [{ type: 'text', text }], ...(isRecord(data) && { structuredContent: data }) };
}
