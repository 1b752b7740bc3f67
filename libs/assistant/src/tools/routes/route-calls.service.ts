import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { Injectable, InternalServerErrorException, type Type } from '@nestjs/common';
import { type AbstractHttpAdapter, ApplicationConfig, HttpAdapterHost } from '@nestjs/core';
import { adapterOf } from '../../http/index.js';
import {
  carryContext,
  type CarriedContext,
  isRecord,
  type Json,
  type JsonObject,
  orAbort,
  ToolError,
} from '../../platform/index.js';
import { Credentials } from '../calls/credentials.service.js';
import { logRefusal, NamedRefusal } from '../calls/refusal-log.js';
import { FAILED, NO_CREDENTIAL } from '../calls/tool-outcome.js';
import type { CallContext, HandlerContext } from '../definition/tool.decorators.js';
import type { ToolImage } from '../results/tool-image.js';
import { InnerServer } from './inner-server.js';
import type { NestRoute } from './nest-routes.js';
import { type Kind, refusalIn, resultOf, type RouteAnswer, secretsIn } from './route-answer.js';
import { expectPassage, type Passage, RouteGate, watchHandlersOf } from './route-gate.js';
import { queryStringOf, type RouteArguments, type RoutePath } from './route-url.js';
import { validate } from './route-validation.js';
import { unknownFieldsIn } from './unknown-fields.js';

/** How a trial ends that nothing refused. It is no success, so that no middleware commits or records one. */
const PRECONDITION_REQUIRED = 428;

/** A route, as far as it takes to make a request to it. */
export interface CallableRoute extends NestRoute {
  toolId: string;
  path: RoutePath;
  kind: Kind;
  /** The JSON Schema of its arguments. */
  parameters: JsonObject;
  /** Whether a trial goes on through the pipes. */
  triesValidation: boolean;
}

/** Is set around a request whose transaction only the host's own asynchronous context holds. */
const keptContext = new AsyncLocalStorage<true>();

/** Makes a route tool's requests, with its actor's credential and through all that the application has. */
@Injectable()
export class RouteCalls {
  /** A real request starts with none of another's context, and here that other may be the approver's. */
  private readonly afresh = AsyncLocalStorage.snapshot();
  private server?: Promise<InnerServer>;

  constructor(
    private readonly application: ApplicationConfig,
    private readonly host: HttpAdapterHost,
    private readonly credentials: Credentials,
  ) {}

  /** An application context, such as a worker's, has no routes to call. */
  get canCall(): boolean {
    return Boolean(adapterOf(this.host));
  }

  /** To be called from a constructor, which runs before Nest adds the host's own global guards and interceptors. */
  installGate(controllers: Type[]): void {
    const gate = new RouteGate();
    this.application.addGlobalGuard(gate);
    this.application.addGlobalInterceptor(gate);
    controllers.forEach(watchHandlersOf);
  }

  async call(
    route: CallableRoute,
    input: RouteArguments,
    context: HandlerContext & { tx?: unknown },
    isRepeat: boolean,
  ): Promise<Json | ToolImage> {
    const answer = await this.send(route, input, context, context.idempotencyKey);
    // Middleware may answer for the route: from its cache, or as it did before for this key.
    const isRoutesAddress = route.kind === 'read' ? route.path.parameters.length === 0 : isRepeat;
    if (answer.stage === 'middleware' && answer.status < 300 && isRoutesAddress)
      return resultOf({ ...answer, stage: 'interceptors' }, route.kind);
    if (['middleware', 'elsewhere', 'guards'].includes(answer.stage) && answer.status < 500)
      logRefusal(route.toolId, checkBehind(route, answer));
    return resultOf(answer, route.kind);
  }

  /** Sends the request as far as its validation, and rejects with the application's refusal. */
  async tryOut(route: CallableRoute, input: RouteArguments, context: CallContext): Promise<true> {
    // With the call's own key, middleware could give the real request this one's answer.
    const answer = await this.send(
      route,
      input,
      context,
      randomUUID(),
      async (passage, request, response) => {
        if (route.triesValidation) await validate(route, request, this.application);
        passage.stage = 'valid';
        this.adapter.reply(response, undefined, PRECONDITION_REQUIRED);
      },
    );
    if (answer.stage !== 'valid') {
      const error = refusalIn(answer);
      const refusal =
        error instanceof ToolError ? error : new ToolError('ai-tool-failed', FAILED.result);
      throw new NamedRefusal(refusal, checkBehind(route, answer));
    }
    const unknown = unknownFieldsIn(input.body, [bodySchemaOf(route)], route.parameters, 'body');
    if (unknown.length === 0) return true;
    const message = `The arguments are not valid: this route takes no ${unknown.join(', ')}.`;
    throw new NamedRefusal(
      new ToolError('ai-tool-invalid-arguments', message),
      'the description of its body',
    );
  }

  private async send(
    route: CallableRoute,
    input: RouteArguments,
    context: CallContext & { tx?: unknown },
    idempotencyKey: string,
    endTrial?: (
      passage: Passage,
      request: Record<string, unknown>,
      response: unknown,
    ) => Promise<void>,
  ): Promise<RouteAnswer> {
    const credential = await this.credentials.of(route.toolId, context);
    if (credential === undefined)
      throw new ToolError('assistant-actor-unavailable', NO_CREDENTIAL.result);
    const server = await (this.server ??= this.openServer());
    const carried = carryContext();
    // With the option `transactions`, the transaction is in a context of the host's, which has to go along.
    const keepsContext = context.tx !== undefined && !carried.hasTransaction;
    const passage: Passage = {
      route,
      params: plainParamsOf(route, input),
      stage: 'middleware',
      enter: keepsContext ? (work) => inKeptContext(route, carried, work) : carried.enter,
    };
    if (endTrial) passage.endTrial = (request, response) => endTrial(passage, request, response);

    const given = input.body === undefined && takesObject(route) ? {} : input.body;
    const body = given === undefined ? undefined : JSON.stringify(given);
    const request = () =>
      server.send({
        method: route.verb,
        path: route.path.fill(input.params) + queryStringOf(input.query, this.readsBrackets),
        headers: {
          host: 'localhost',
          'accept-language': context.locale,
          ...credential.headers,
          accept: 'application/json, */*;q=0.1',
          'accept-encoding': 'identity',
          ...route.headers,
          ...(body !== undefined && {
            'content-type': 'application/json',
            'content-length': Buffer.byteLength(body),
          }),
          ...((route.verb !== 'GET' || route.kind !== 'read') && {
            'idempotency-key': idempotencyKey,
          }),
        },
        body,
        from: credential.request?.socket,
        signal: context.signal,
        onSocket: (socket) => expectPassage(socket, passage),
      });
    const response = await (keepsContext
      ? keptContext.run(true, request)
      : this.afresh(() => carried.enter(request)));
    // The answer may come before the handler has ended, which would then write outside the transaction.
    if (context.tx !== undefined) await orAbort(passage.handler?.ended, context.signal);
    const { stage, handler } = passage;
    return { ...response, stage, handler: handler?.state, secrets: secretsIn(credential.headers) };
  }

  private get adapter(): AbstractHttpAdapter<Server> {
    return this.host.httpAdapter as AbstractHttpAdapter<Server>;
  }

  /** Express 5 and Fastify read `a[b]=c` as one flat name, unless they are given another parser. */
  private get readsBrackets(): boolean {
    const { adapter } = this;
    if (adapter.getType() === 'express')
      return adapter.getInstance<{ get(name: string): unknown }>().get('query parser') !== 'simple';
    const { initialConfig } = adapter.getInstance<{ initialConfig: { routerOptions?: object } }>();
    return Reflect.get(initialConfig.routerOptions ?? {}, 'querystringParser') !== undefined;
  }

  private async openServer(): Promise<InnerServer> {
    // Fastify finishes its routes when it listens, and a run may come sooner, or on a node that never does.
    await this.adapter.getInstance<{ ready?(): PromiseLike<unknown> }>().ready?.();
    return new InnerServer(this.adapter.getHttpServer());
  }
}

/** The host's context cannot be restored without wiping what the request's own middleware has put in it. */
function inKeptContext<T>({ toolId }: CallableRoute, carried: CarriedContext, work: () => T): T {
  if (keptContext.getStore()) return carried.enter(work);
  logRefusal(
    toolId,
    'the loss of its transaction: middleware or a guard calls back outside its asynchronous context, and needs AsyncResource.bind()',
  );
  throw new InternalServerErrorException();
}

function bodySchemaOf({ parameters: { properties } }: CallableRoute): unknown {
  return isRecord(properties) ? properties.body : undefined;
}

function takesObject(route: CallableRoute): boolean {
  const body = bodySchemaOf(route);
  return isRecord(body) && (body.type === 'object' || '$ref' in body);
}

/** A single value has nowhere to spill, and each adapter gives a wildcard's in another form. */
function plainParamsOf(
  { path }: CallableRoute,
  { params = {} }: RouteArguments,
): Passage['params'] {
  if (path.parameters.length < 2) return {};
  const plain = path.parameters.filter(({ isWildcard }) => !isWildcard);
  return Object.fromEntries(plain.map(({ name }) => [name, params[name]]));
}

function checkBehind({ verb, path }: CallableRoute, { stage, status }: RouteAnswer): string {
  const route = `${verb} ${path.text}`;
  if (stage === 'elsewhere') return `the router, for which its params do not lead to ${route}`;
  return `the ${stage} of ${route}, with ${status}`;
}
