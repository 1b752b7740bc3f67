import { IsBoolean, IsOptional, IsString } from 'class-validator';
import { z } from 'zod';
import {
  AdminController,
  type Author,
  CurrentAuthor,
  originOf,
} from '../../../governance/index.js';
import {
  type Accepts,
  AnonymousController,
  AnonymousRoutes,
  AssistantController,
  CurrentActor,
  CurrentCaller,
  Describe,
  Endpoint,
  type HttpRequest,
  type HttpResponse,
  LazyQuery,
  MaxChars,
  MessagePages,
  parseBody,
  PathParam,
  prefersHtml,
  PublicAddress,
  RawRequest,
  RawResponse,
  SpansTenants,
  toRefusal,
  ValidBody,
} from '../../../http/index.js';
import {
  type Actor,
  AssistantError,
  type Caller,
  invalidField,
  Settings,
} from '../../../platform/index.js';
import {
  type McpAuthorization,
  type McpAuthorizationRequest,
  mcpAuthorizationSchema,
  type McpCompletion,
  mcpCompletionSchema,
  type McpConnection,
  type McpConnectionChange,
  mcpConnectionSchema,
} from '../../../wire.js';
import { McpServersRepository } from '../../store/mcp-servers.repository.js';
import { holderOf, ORGANISATION } from '../../store/tables.js';
import { Connections } from './connections.service.js';
import { Flows, type IssuerAnswer, type WayBack } from './flows.service.js';

const CALLBACK_ROUTE = 'mcp/oauth/callback';

class AuthorizeDto implements Accepts<AuthorizeDto, McpAuthorizationRequest> {
  @Describe(
    'A page of the application. It gets `flowId`, and `completionCode` or `error`, in its fragment.',
  )
  @IsOptional()
  @IsString()
  @MaxChars(2000)
  returnUrl?: string;
}

class CallbackDto implements IssuerAnswer {
  @IsOptional() @IsString() state?: string;
  @IsOptional() @IsString() code?: string;
  @IsOptional() @IsString() iss?: string;
  @IsOptional() @IsString() error?: string;
}

class CompletionDto implements Accepts<CompletionDto, McpCompletion> {
  @IsString() flowId!: string;
  @IsString() completionCode!: string;
}

class BackgroundUseDto implements Accepts<BackgroundUseDto, McpConnectionChange> {
  @IsBoolean() allowBackgroundUse!: boolean;
}

/** The completion code goes to the `returnUrl`, so it must be no stranger's page. */
function wayBackOf(request: HttpRequest, address: PublicAddress): WayBack {
  const { returnUrl } = parseBody(request, AuthorizeDto);
  const redirectUri = address.urlOf(request, CALLBACK_ROUTE);
  if (returnUrl === undefined) return { redirectUri, returnUrl: null };
  const url = URL.parse(returnUrl, address.urlOf(request, ''));
  if (url && /^https?:$/.test(url.protocol) && address.trusts(request, url.origin))
    return { redirectUri, returnUrl: url.href };
  throw invalidField(
    'returnUrl',
    'not-allowed',
    "The returnUrl must be at the application's origin, or one in mcp.allowedOrigins.",
  );
}

@AssistantController('MCP connections', 'mcp-connections')
export class ConnectionsController {
  constructor(
    private readonly connections: Connections,
    private readonly flows: Flows,
    private readonly address: PublicAddress,
  ) {}

  @Endpoint('GET', {
    id: 'listMcpConnections',
    summary: "The caller's connections to MCP servers.",
    answers: { 200: z.array(mcpConnectionSchema) },
  })
  list(@CurrentActor() actor: Actor): Promise<McpConnection[]> {
    return this.connections.listFor(actor);
  }

  /** An administrator completes the organisation's flow here too. */
  @Endpoint('POST complete', {
    id: 'completeMcpConnection',
    summary: 'Complete an authorization.',
    answers: { 200: mcpConnectionSchema },
    refusals: [404, 502],
  })
  @SpansTenants()
  complete(
    @CurrentCaller() caller: Caller,
    @ValidBody() body: CompletionDto,
  ): Promise<McpConnection> {
    return this.flows.complete(caller, body);
  }

  @Endpoint('POST :serverId/authorize', {
    id: 'authorizeMcpConnection',
    summary: 'Begin to connect the caller to a server.',
    body: AuthorizeDto,
    answers: { 200: mcpAuthorizationSchema },
    refusals: [502],
  })
  async authorize(
    @CurrentActor() actor: Actor,
    @PathParam('serverId') serverId: string,
    @RawRequest() request: HttpRequest,
  ): Promise<McpAuthorization> {
    const server = await this.connections.requireOpenServer(actor, serverId);
    return this.flows.start(actor, server, 'person', () => wayBackOf(request, this.address));
  }

  @Endpoint('PUT :serverId', {
    id: 'saveMcpConnection',
    summary: 'Allow or forbid the use of a connection in runs.',
    answers: { 200: mcpConnectionSchema },
  })
  save(
    @CurrentCaller() caller: Caller,
    @PathParam('serverId') serverId: string,
    @ValidBody() { allowBackgroundUse }: BackgroundUseDto,
  ): Promise<McpConnection> {
    return this.connections.setBackgroundUse(caller, serverId, allowBackgroundUse);
  }

  @Endpoint('DELETE :serverId', {
    id: 'revokeMcpConnection',
    summary: 'Disconnect the caller from a server.',
    answers: { 204: null },
  })
  async revoke(
    @CurrentCaller() caller: Caller,
    @PathParam('serverId') serverId: string,
  ): Promise<void> {
    await this.connections.revoke(originOf(caller, null), serverId, holderOf(caller.actor));
  }
}

@AdminController('MCP administration', 'mcp-servers/:id/connection')
export class SharedConnectionController {
  constructor(
    private readonly connections: Connections,
    private readonly flows: Flows,
    private readonly servers: McpServersRepository,
    private readonly address: PublicAddress,
  ) {}

  @Endpoint('GET', {
    id: 'getSharedMcpConnection',
    summary: "The organisation's connection to a server.",
    answers: { 200: mcpConnectionSchema },
  })
  get(@PathParam('id') id: string): Promise<McpConnection> {
    return this.connections.ofOrganisation(id);
  }

  /** It takes an author, since the connection will serve every tenant. */
  @Endpoint('POST authorize', {
    id: 'authorizeSharedMcpConnection',
    summary: 'Begin to connect the organisation to a server.',
    body: AuthorizeDto,
    answers: { 200: mcpAuthorizationSchema },
    refusals: [502],
  })
  async authorize(
    @CurrentAuthor() _author: Author,
    @CurrentActor() actor: Actor,
    @PathParam('id') id: string,
    @RawRequest() request: HttpRequest,
  ): Promise<McpAuthorization> {
    const server = await this.servers.require(id);
    return this.flows.start(actor, server, 'organisation', () => wayBackOf(request, this.address));
  }

  @Endpoint('DELETE', {
    id: 'revokeSharedMcpConnection',
    summary: 'Disconnect the organisation from a server.',
    answers: { 204: null },
  })
  async revoke(@CurrentAuthor() author: Author, @PathParam('id') id: string): Promise<void> {
    await this.connections.revoke(author.originFor(null), id, ORGANISATION);
  }
}

/** It has no guard: the browser comes from the issuer, and `state` says which flow it is. */
@AnonymousController('MCP connections', CALLBACK_ROUTE)
export class CallbackController {
  constructor(
    private readonly flows: Flows,
    private readonly settings: Settings,
    private readonly pages: MessagePages,
    anonymous: AnonymousRoutes,
  ) {
    anonymous.mark(this, 'receive');
  }

  @Endpoint('GET', {
    id: 'receiveMcpAuthorization',
    summary:
      "Where the issuer sends the browser. It goes on to the flow's `returnUrl`, if that has one.",
    answers: { 200: mcpCompletionSchema, 303: null },
    refusals: [404],
  })
  async receive(
    @LazyQuery(CallbackDto) query: () => CallbackDto,
    @RawRequest() request: HttpRequest,
    @RawResponse() response: HttpResponse,
  ): Promise<McpCompletion | undefined> {
    if (!this.settings.enabled) throw new AssistantError('assistant-route-not-found');
    try {
      return await this.answer(query(), response);
    } catch (error) {
      if (!prefersHtml(request)) throw error;
      const { code, status } = toRefusal(error);
      this.pages.send(request, response, status, ({ authorization: texts }) => ({
        title: texts.title,
        text: code === 'assistant-mcp-flow-not-found' ? texts.used : texts.failed,
      }));
      return undefined;
    }
  }

  private async answer(
    given: IssuerAnswer,
    response: HttpResponse,
  ): Promise<McpCompletion | undefined> {
    const { returnUrl, fields } = await this.flows.receive(given);
    response.setHeader('Referrer-Policy', 'no-referrer');
    if (returnUrl !== null) {
      // A fragment reaches no server, and so no log.
      const target = new URL(returnUrl);
      target.hash = new URLSearchParams({ ...fields }).toString();
      response.writeHead(303, { Location: target.href, 'Cache-Control': 'no-store' }).end();
      return undefined;
    }
    if (!('error' in fields)) return fields;
    const message = `The authorization was not given (${fields.error}).`;
    throw new AssistantError('assistant-mcp-unauthorized', { message, status: 400 });
  }
}
