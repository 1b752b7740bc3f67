import { Delete, Get, Post, Req, Res } from '@nestjs/common';
import { AdminController } from '../../admin/admin-controller.decorator.js';
import { authorOf } from '../../admin/shared/author.js';
import {
  type HttpRequest,
  type HttpResponse,
  sendJson,
  sendStatus,
} from '../../core/http/exchange.js';
import { McpServersRepository } from '../servers/mcp-servers.repository.js';
import { ORGANISATION } from './connection.entity.js';
import { Connections } from './connections.service.js';
import { FlowRequests } from './flow-requests.service.js';

type ServerRequest = HttpRequest<'id'>;

@AdminController('mcp-servers/:id/connection')
export class SharedConnectionController {
  constructor(
    private readonly connections: Connections,
    private readonly requests: FlowRequests,
    private readonly servers: McpServersRepository,
  ) {}

  @Get()
  async get(@Req() request: ServerRequest, @Res() response: HttpResponse): Promise<void> {
    sendJson(response, await this.connections.ofOrganisation(request.params.id));
  }

  @Post('authorize')
  async authorize(@Req() request: ServerRequest, @Res() response: HttpResponse): Promise<void> {
    // The connection will serve every tenant.
    authorOf(request);
    sendJson(
      response,
      await this.requests.start(
        request,
        await this.servers.require(request.params.id),
        'organisation',
      ),
    );
  }

  @Delete()
  async revoke(@Req() request: ServerRequest, @Res() response: HttpResponse): Promise<void> {
    await this.connections.revoke(
      authorOf(request).originFor(null),
      request.params.id,
      ORGANISATION,
    );
    sendStatus(response, 204);
  }
}
