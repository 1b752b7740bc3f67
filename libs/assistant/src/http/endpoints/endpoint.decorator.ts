import { Req, RequestMapping, RequestMethod, Res, type Type } from '@nestjs/common';
import type { z } from 'zod';
import { type AdapterResponse, type HttpRequest, send, sendJson } from '../exchange.js';
import { argumentsOf, type Input } from './argument.decorators.js';

const ENDPOINTS = Symbol('endpoints');

type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE' | 'ALL';

/** An answer that the method writes by itself, to `@RawResponse()`. `item` is one event or line. */
export interface Streamed {
  mediaTypes: string[];
  item: z.ZodType;
}

/** By status: the schema of a JSON body, a stream, or `null` for no body. */
type Answers = Record<number, z.ZodType | Streamed | null>;

interface EndpointOptions<Given extends Answers = Answers> {
  /** OpenAPI's `operationId`, after `assistant_`. */
  id: string;
  summary: string;
  /** What the method returns is sent with the lowest of these statuses that is not a stream's. */
  answers: Given;
  /** Statuses besides those that follow from having a caller, a path parameter or input. */
  refusals?: number[];
  /** Only for input that no argument of the method declares. */
  body?: Input;
  headers?: z.ZodObject;
}

export interface DeclaredEndpoint extends EndpointOptions {
  method: Method;
  path: string;
  query?: Input;
  bodyType?: string;
  /** The name of the controller's method. */
  handler: string;
}

/** Returned by a method whose status depends on what happened. */
export class WithStatus<Body> {
  constructor(
    readonly status: number,
    readonly body: Body,
  ) {}
}

type Returned<Answer> = Answer extends z.ZodType<infer Body> ? Body | WithStatus<Body> : undefined;

/** A method with no JSON answer returns nothing. */
type Handler<Result> = [Result] extends [undefined]
  ? (...values: never[]) => Promise<void>
  : (...values: never[]) => Result | Promise<Result>;

/**
 * Declares a route. The method's arguments say what it takes (see `argument.decorators.ts`), and it
 * does not compile unless it returns what `answers` says.
 *
 * Nest sees a handler that takes only `@Req()` and `@Res()`. The host's global pipes pass those
 * over, and its interceptors cannot reshape what is written there, so the wire is the same in every
 * application.
 */
export function Endpoint<Given extends Answers>(
  route: Method | `${Method} ${string}`,
  options: EndpointOptions<Given>,
): <Declared extends Handler<Returned<Given[keyof Given]>>>(
  prototype: object,
  name: string,
  descriptor: TypedPropertyDescriptor<Declared>,
) => void {
  const [method, path = ''] = route.split(' ') as [Method, string?];
  const [usual] =
    Object.entries<Answers[number]>(options.answers).find(([, answer]) => !isStreamed(answer)) ??
    [];

  return (prototype, name, descriptor: PropertyDescriptor) => {
    const declared = descriptor.value as (...values: unknown[]) => unknown;
    const parameters = argumentsOf(prototype, name);
    const takesResponse = parameters.some(({ isResponse }) => isResponse);

    async function handle(
      this: unknown,
      request: HttpRequest,
      response: AdapterResponse,
    ): Promise<void> {
      const values = parameters.map(({ read }) => read(request, response));
      const result = await declared.apply(this, values);
      if (result instanceof WithStatus) sendJson(response, result.body as object, result.status);
      else if (result) sendJson(response, result, Number(usual));
      else if (!takesResponse) send(response, Number(usual));
    }

    descriptor.value = inPlaceOf(declared, handle);
    RequestMapping({ method: RequestMethod[method], path })(prototype, name, descriptor);
    Req()(prototype, name, 0);
    Res()(prototype, name, 1);

    const endpoint: DeclaredEndpoint = {
      ...options,
      method,
      path,
      handler: name,
      query: parameters.find(({ query }) => query)?.query,
      body: parameters.find(({ body }) => body)?.body ?? options.body,
      bodyType: parameters.find(({ body }) => body)?.bodyType,
    };
    const controller = prototype.constructor;
    Reflect.defineMetadata(ENDPOINTS, [...endpointsOf(controller as Type), endpoint], controller);
  };
}

export function endpointsOf(controller: Type): DeclaredEndpoint[] {
  return (Reflect.getMetadata(ENDPOINTS, controller) as DeclaredEndpoint[] | undefined) ?? [];
}

export function isStreamed(answer: Answers[number]): answer is Streamed {
  return answer !== null && 'mediaTypes' in answer;
}

/** Gives `replacement` the name of `handler`, and what decorators have stored on it. */
export function inPlaceOf(handler: { name: string }, replacement: object): object {
  for (const key of Reflect.getMetadataKeys(handler))
    Reflect.defineMetadata(key, Reflect.getMetadata(key, handler), replacement);
  return Object.defineProperty(replacement, 'name', { value: handler.name });
}
