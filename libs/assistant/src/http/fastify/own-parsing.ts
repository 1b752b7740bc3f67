import type { preParsingHookHandler, preValidationHookHandler, RouteOptions } from 'fastify';
import type { OwnBody } from '../adapter.js';
import { sendRefusal, toRefusal } from '../assistant-exception.filter.js';
import { hideBody, showBody } from '../hidden-bodies.js';
import { readJsonBody } from '../read-request.js';

/**
 * Has the library read a route's body, so that limits and refusals are the same on every adapter.
 * Fastify has no parsers for one route, and Nest puts all routes in one context. But it parses
 * nothing without the headers that announce a body, so those are hidden until that step is over.
 */
export function readBodyOurselves(route: RouteOptions, how: OwnBody = readJsonBody): void {
  const read: preParsingHookHandler = (request, reply, payload, done) => {
    // A hook of the host's has begun to read the body, which only Fastify can then finish.
    if (payload !== request.raw || payload.readableFlowing) {
      done();
      return;
    }
    const goOn = (): void => {
      hideBody(request.raw);
      done();
    };
    if (typeof how === 'string') goOn();
    else how(request).then(goOn, (error: unknown) => sendRefusal(reply, toRefusal(error)));
  };
  route.preParsing = [read, ...[route.preParsing ?? []].flat()];
  route.preValidation = [restore, ...[route.preValidation ?? []].flat()];
}

const restore: preValidationHookHandler = ({ raw }, _reply, done) => {
  showBody(raw);
  done();
};
