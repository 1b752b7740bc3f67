import type { IncomingMessage, ServerResponse } from 'node:http';
import type { AbstractHttpAdapter } from '@nestjs/core';
import type { Request } from 'express';
import { isRecord } from '../../platform/index.js';
import type { Adapter, FileServer, OwnBodies, OwnBody } from '../adapter.js';
import { sendRefusal } from '../assistant-exception.filter.js';
import { hideBody } from '../hidden-bodies.js';
import type { PublicAddress } from '../public-address.service.js';
import { bodyRefusal } from '../read-request.js';
import { undecodableId } from '../undecodable-ids.js';
import { dropsRawBodies, markBodyAsRead } from './express-internals.js';

type Next = (error?: unknown) => void;

/** Make it before the host adds its parsers, so that its middleware sees a body first. */
export class ExpressServer implements Adapter {
  private ownBodies: { path: RegExp; collection: string; how: OwnBody }[] = [];

  constructor(
    private readonly nest: AbstractHttpAdapter,
    private readonly address: PublicAddress,
    private readonly bodies: OwnBodies,
  ) {
    nest.use(this.keepOwnBodies);
  }

  afterRoutes(): void {
    const { apiPath } = this.address;
    // A global prefix may have parameters.
    const start = apiPath.replace(/[^\w/:-]/g, '\\$&').replace(/:\w+/g, '[^/]+');
    this.ownBodies = [...this.bodies].map(([where, how]) => {
      const [collection = '', ...below] = where.split('/');
      const route = (below.length > 0 ? where : `${where}/:id`).replace(/:\w+/g, '[^/?]+');
      return { path: new RegExp(`^${start}/${route}/?(\\?|$)`, 'i'), collection, how };
    });
    this.nest.use(apiPath, answerEarlyErrors);
  }

  dropsBytesAt(path: string): Promise<boolean> {
    return dropsRawBodies(this.nest.getInstance(), path, this.keepOwnBodies);
  }

  serveBelow(path: string, serve: FileServer): void {
    this.nest.use(path, (request: Request, response: ServerResponse, next: Next) => {
      if (request.method !== 'GET' && request.method !== 'HEAD') next();
      else serve(`${path}${request.path}`.replace('//', '/'), request, response, next);
    });
  }

  private readonly keepOwnBodies = (request: Request, _response: unknown, next: Next): void => {
    const hasBody = request.method === 'POST' || request.method === 'PUT';
    const own = hasBody ? this.ownBodies.find(({ path }) => path.test(request.url)) : undefined;
    const { how, collection = '' } = own ?? {};
    if (typeof how === 'function') {
      markBodyAsRead(request);
      how(request).then(() => next(), next);
      return;
    }
    if (how === 'after-sign-in') hideJson(request, collection);
    if (how === 'streamed') {
      markBodyAsRead(request);
      hideBody(request);
    }
    next();
  };
}

/** Gives the body a JSON media type that the host's parser passes over. */
function hideJson({ headers }: IncomingMessage, collection: string): void {
  const type = headers['content-type'];
  if (type !== undefined)
    headers['content-type'] = type.replace(
      /^application\/json\b/i,
      `application/${collection}+json`,
    );
}

/**
 * Middleware for what goes wrong under the base path before any route is reached: the host's body
 * parser refuses the body, or an id cannot be decoded. Nest's own handler would answer in another
 * shape, and log the piece of the body that the parser quotes.
 */
function answerEarlyErrors(
  error: unknown,
  request: IncomingMessage,
  response: ServerResponse,
  next: Next,
): void {
  const isUndecodable = isRecord(error) && error.name === 'URIError';
  const refusal = isUndecodable ? undecodableId(request.url ?? '') : bodyRefusal(error);
  if (refusal === undefined) next(error);
  else sendRefusal(response, refusal);
}
