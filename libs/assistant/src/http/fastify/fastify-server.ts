import type { IncomingMessage } from 'node:http';
import type { AbstractHttpAdapter } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest, RouteOptions } from 'fastify';
import type { AssistantError } from '../../platform/index.js';
import type { Adapter, FileServer, OwnBodies } from '../adapter.js';
import { sendRefusal } from '../assistant-exception.filter.js';
import type { PublicAddress } from '../public-address.service.js';
import { undecodableId } from '../undecodable-ids.js';
import { routeLongIds } from './long-ids.js';
import { readBodyOurselves } from './own-parsing.js';

/** It adds hooks only to the library's routes, so the host's own requests pay nothing. */
export class FastifyServer implements Adapter {
  private readonly fastify: FastifyInstance;
  private readonly routes: RouteOptions[] = [];
  private readonly undecodable = new WeakMap<IncomingMessage, AssistantError>();

  /** `paths` are those of the library's routes, below the base path. */
  constructor(
    nest: AbstractHttpAdapter,
    private readonly address: PublicAddress,
    private readonly bodies: OwnBodies,
    private readonly paths: string[],
  ) {
    this.fastify = nest.getInstance<FastifyInstance>();
  }

  beforeRoutes(): void {
    const start = `${this.address.apiPath}/`;
    this.fastify.addHook('onRoute', (route) => {
      if (!route.url.startsWith(start) || !this.paths.includes(route.url.slice(start.length)))
        return;
      this.routes.push(route);
      this.addHooks(route);
    });
  }

  afterRoutes(): void {
    routeLongIds(this.fastify, this.routes, this.address.apiPath, (route, readAs) =>
      this.addHooks(route, readAs),
    );
    this.fastify.server.prependListener('request', (request: IncomingMessage) =>
      this.letUndecodableIn(request),
    );
  }

  serveBelow(path: string, serve: FileServer): void {
    const handler = (request: FastifyRequest, reply: FastifyReply): void => {
      const [requested = ''] = request.url.split('?');
      serve(requested, request, reply, (error) =>
        error ? void reply.send(error) : reply.callNotFound(),
      );
    };
    // A route of the host's comes first, as on Express. Fastify would refuse a second one.
    for (const url of [path, `${path}/*`.replace('//', '/')])
      if (!this.fastify.hasRoute({ method: 'GET', url }))
        this.fastify.route({ method: 'GET', url, handler, exposeHeadRoute: true });
  }

  private addHooks(route: RouteOptions, readAs = route.url): void {
    const path = readAs.slice(this.address.apiPath.length + 1);
    const [collection = ''] = path.split('/');
    readBodyOurselves(route, this.bodies.get(path) ?? this.bodies.get(collection));
    route.onRequest = [
      ...[route.onRequest ?? []].flat(),
      (request, reply, done) => {
        const refusal = this.undecodable.get(request.raw);
        if (refusal) sendRefusal(reply, refusal);
        else done();
      },
    ];
  }

  /**
   * Fastify's router refuses an address that it cannot decode, in a shape of its own and before any
   * hook. With its percent signs escaped the request reaches its route, which refuses it.
   */
  private letUndecodableIn(request: IncomingMessage): void {
    const { url = '' } = request;
    if (!url.includes('%')) return;
    const [path = ''] = url.split('?');
    const { apiPath } = this.address;
    if (!path.startsWith(`${apiPath}/`) || canDecode(path)) return;
    const refusal = undecodableId(path.slice(apiPath.length));
    if (refusal === undefined) return;
    this.undecodable.set(request, refusal);
    request.url = path.replaceAll('%', '%25');
  }
}

function canDecode(path: string): boolean {
  try {
    decodeURIComponent(path);
    return true;
  } catch {
    return false;
  }
}
