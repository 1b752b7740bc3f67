import type { z } from 'zod';
import { asId } from '../../platform/index.js';
import { type AdapterResponse, CALLER, type HttpRequest, takeResponse } from '../exchange.js';
import { bodyOf } from '../read-request.js';
import { type Dto, parseBody, parseQuery } from '../validation.js';

const ARGUMENTS = Symbol('arguments');

/** The class or schema that checks a body or a query. OpenAPI is made from it too. */
export type Input = Dto | z.ZodType;

type SchemaFor<Sent> = z.ZodType & { shape: Record<keyof Sent, unknown> };

interface Argument {
  read: (request: HttpRequest<string>, response: AdapterResponse) => unknown;
  query?: Input;
  body?: Input;
  /** The media type of a body that is not JSON. */
  bodyType?: string;
  isResponse?: boolean;
}

/**
 * Makes a decorator for an argument of an `@Endpoint()`. Arguments are read from left to right, so
 * the first that refuses gives the answer. `describe` gets the class that the argument is typed as.
 */
export function endpointArgument(describe: (type: Dto) => Argument): ParameterDecorator {
  return (prototype, name = '', index) => {
    const types = Reflect.getMetadata('design:paramtypes', prototype, name) as Dto[];
    const all = argumentsOf(prototype, name);
    all[index] = describe(types[index] ?? Object);
    Reflect.defineMetadata(ARGUMENTS, all, prototype, name);
  };
}

export function argumentsOf(prototype: object, name: string | symbol): Argument[] {
  return (Reflect.getMetadata(ARGUMENTS, prototype, name) as Argument[] | undefined) ?? [];
}

export const CurrentCaller = (): ParameterDecorator =>
  endpointArgument(() => ({ read: (request) => request[CALLER] }));

export const CurrentActor = (): ParameterDecorator =>
  endpointArgument(() => ({ read: (request) => request[CALLER].actor }));

export const PathParam = (name: string): ParameterDecorator =>
  endpointArgument(() => ({ read: ({ params }) => params[name] }));

/** A UUID. Any other text becomes an id that nothing has, and so is not found. */
export const PathId = (name: string): ParameterDecorator =>
  endpointArgument(() => ({ read: ({ params }) => asId(params[name] ?? '') }));

/** Checked by the class that the argument is typed as. */
export const ValidQuery = (): ParameterDecorator =>
  endpointArgument((query) => ({ query, read: (request) => parseQuery(request, query) }));

/** Checked by the class that the argument is typed as. */
export const ValidBody = (): ParameterDecorator =>
  endpointArgument((body) => ({ body, read: (request) => parseBody(request, body) }));

/** A function that gives the checked query, for a method whose own refusals come first. */
export const LazyQuery = (query: Dto): ParameterDecorator =>
  endpointArgument(() => ({ query, read: (request) => () => parseQuery(request, query) }));

/** A function that gives the checked body, for a method whose own refusals come first. */
export const LazyBody = (body: Dto): ParameterDecorator =>
  endpointArgument(() => ({ body, read: (request) => () => parseBody(request, body) }));

/**
 * The JSON object as it was sent, for a service that validates its own input. `body` describes it in
 * OpenAPI, and must have every field of `Sent`, the client's type.
 */
export const UncheckedBody = <Sent>(body: SchemaFor<Sent>): ParameterDecorator =>
  endpointArgument(() => ({ body, read: bodyOf }));

export const RawRequest = (): ParameterDecorator =>
  endpointArgument(() => ({ read: (request) => request }));

/** For a method that streams or redirects. If it returns nothing, nothing is sent for it. */
export const RawResponse = (): ParameterDecorator =>
  endpointArgument(() => ({
    isResponse: true,
    read: (_request, response) => takeResponse(response),
  }));
