import type { FastifyInstance, FastifyReply, FastifyRequest, RouteOptions } from 'fastify';

/**
 * Fastify's router takes no parameter of over 100 characters, unless the host has raised
 * `maxParamLength`, and a subject's id may have 256. A wildcard has no such limit. So each
 * collection gets one, which passes a request that its own route has missed on to that route's handler.
 */
export function routeLongIds(
  fastify: FastifyInstance,
  routes: RouteOptions[],
  apiPath: string,
  addHooks: (route: RouteOptions, readAs: string) => void,
): void {
  const withIds = routes.filter(({ url }) => url.includes('/:', apiPath.length));

  function handler(this: FastifyInstance, request: FastifyRequest, reply: FastifyReply): unknown {
    const [path = ''] = request.url.split('?');
    for (const route of withIds) {
      const params = route.method === request.method && paramsOf(route.url, path);
      if (!params) continue;
      request.params = params;
      return route.handler.call(this, request, reply);
    }
    reply.callNotFound();
    return undefined;
  }

  for (const { method, url: full } of withIds) {
    const url = `${full.slice(0, full.indexOf('/:', apiPath.length))}/*`;
    if (typeof method !== 'string' || fastify.hasRoute({ method, url })) continue;
    const wildcard = { method, url, handler };
    // Where it stands for one route, it reads a body as that one does.
    const covered = withIds.filter(
      (each) => each.method === method && each.url.startsWith(url.slice(0, -1)),
    );
    addHooks(wildcard, covered.length === 1 ? full : url);
    fastify.route(wildcard);
  }
}

function paramsOf(pattern: string, path: string): Record<string, string> | undefined {
  const [wanted, given] = [pattern.split('/'), path.split('/')];
  if (wanted.length !== given.length) return undefined;
  const params: Record<string, string> = {};
  for (const [index, part] of wanted.entries()) {
    const value = given[index] ?? '';
    if (part.startsWith(':') && value !== '') params[part.slice(1)] = decodeURIComponent(value);
    else if (part !== value) return undefined;
  }
  return params;
}
