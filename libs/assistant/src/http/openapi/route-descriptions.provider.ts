import { STATUS_CODES } from 'node:http';
import type { FactoryProvider, Type } from '@nestjs/common';
import { ModulesContainer } from '@nestjs/core';
import type * as Swagger from '@nestjs/swagger';
import { z } from 'zod';
import { OptionReader, Settings } from '../../platform/index.js';
import { type DeclaredRoute, routesOf } from '../endpoints/controller.decorators.js';
import { isStreamed } from '../endpoints/endpoint.decorator.js';
import { type JsonSchema, referenceTo, toJsonSchemas } from './json-schemas.js';

type Answer = Swagger.ApiResponseOptions;

const STREAM =
  'Server-Sent Events, with the schema of one. Where that has `type` and `data`, they are the name of the event and its JSON.';

const DIVISION_HEADER = {
  name: 'X-NH-ActiveDivisionId',
  description: 'The division that the caller works in, if the application has divisions.',
  required: false,
};

/** Controllers are shared by the applications in a process, and a second description would add to the first. */
const described = new WeakSet<Type>();

/**
 * Describes the library's routes to `@nestjs/swagger`, if the host has it. It is a factory, because
 * a host makes its document before any lifecycle hook has run.
 */
export const routeDescriptions: FactoryProvider = {
  provide: Symbol('route descriptions'),
  inject: [ModulesContainer, Settings, OptionReader],
  useFactory: describeRoutes,
};

async function describeRoutes(
  container: ModulesContainer,
  { limits }: Settings,
  options: OptionReader,
): Promise<void> {
  const isHidden = options.read('openApi', z.boolean().optional()) === false;
  const swagger = await import('@nestjs/swagger').catch(() => undefined);
  if (swagger === undefined) return;

  const ours = [...container.values()]
    .flatMap(({ controllers }) => [...controllers.values()])
    .map(({ metatype, instance }) => ({ controller: metatype as Type, instance }))
    .filter(({ controller }) => routesOf(controller).length > 0);
  for (const { controller } of ours) swagger.ApiExcludeController(isHidden)(controller);
  const undescribed = ours.filter(({ controller }) => !described.has(controller));
  if (isHidden || undescribed.length === 0) return;

  const routes = undescribed.flatMap(({ controller }) => routesOf(controller));
  const { byRouteId, components } = toJsonSchemas(routes, limits);
  const models = [...components].map(([name, schema]) => {
    // `@nestjs/swagger` names a schema only if it is given as a class.
    @swagger.ApiSchema({ ...schema, name })
    class Model {}
    return Model;
  });

  for (const { controller, instance } of undescribed) {
    const own = routesOf(controller);
    // Without a tag of its own, a controller would get its class name as one.
    swagger.ApiTags(...new Set(own.map(({ tag }) => `Assistant: ${tag}`)))(controller);
    swagger.ApiExtraModels(...models)(controller);
    for (const route of own) {
      // An instance that has been constructed may have its own copy of an anonymous route's handler.
      const owners = [controller.prototype as object, instance];
      const handlers = new Set(owners.map((owner): unknown => Reflect.get(owner, route.handler)));
      for (const value of handlers)
        for (const decorate of decoratorsOf(swagger, route, byRouteId.get(route.id)))
          decorate(instance, route.handler, { value });
    }
    described.add(controller);
  }
}

function decoratorsOf(
  swagger: typeof Swagger,
  route: DeclaredRoute,
  schemas?: JsonSchema,
): MethodDecorator[] {
  const { id, summary, method, path, isAnonymous, bodyType } = route;
  const { query, headers, body, ...byStatus } = schemas?.properties ?? {};
  const pathParameters = path.match(/(?<=:)\w+/g) ?? [];
  return [
    swagger.ApiOperation({
      operationId: `assistant_${id}`,
      summary,
      ...(isAnonymous && { security: [] }),
      // Otherwise it is listed once for every method that HTTP has, with one id and one body for all.
      ...(method === 'ALL' && { method: 'post' }),
    }),
    ...(isAnonymous ? [] : [swagger.ApiBearerAuth(), swagger.ApiHeader(DIVISION_HEADER)]),
    ...pathParameters.map((name) => swagger.ApiParam({ name, schema: { type: 'string' } })),
    ...fieldsOf(query).map((field) => swagger.ApiQuery(field)),
    ...fieldsOf(headers).map((field) => swagger.ApiHeader(field)),
    ...(body ? [swagger.ApiBody({ schema: body })] : []),
    ...(bodyType ? [swagger.ApiConsumes(bodyType)] : []),
    ...answersOf(route, byStatus).map((answer) => swagger.ApiResponse(answer)),
    ...refusalsOf(route).map((refusal) => swagger.ApiResponse(refusal)),
  ];
}

function answersOf({ answers }: DeclaredRoute, byStatus: Record<string, JsonSchema>): Answer[] {
  return Object.entries(answers).map(([status, answer]) => {
    const mediaTypes = isStreamed(answer) ? answer.mediaTypes : ['application/json'];
    const content = mediaTypes.map((type) => [type, { schema: byStatus[status] }] as const);
    return {
      status: Number(status),
      description: mediaTypes.includes('text/event-stream') ? STREAM : STATUS_CODES[status],
      ...(answer && { content: Object.fromEntries(content) }),
    };
  });
}

function refusalsOf({ refusals = [], isAnonymous, path, query, body }: DeclaredRoute): Answer[] {
  const statuses = new Set([
    ...refusals,
    ...(isAnonymous ? [] : [401, 403, 429]),
    ...(path.includes(':') ? [404] : []),
    ...(query ? [400] : []),
    ...(body ? [400, 413] : []),
  ]);
  return [...statuses, 'default' as const].map((status) => ({
    status,
    description: STATUS_CODES[status] ?? 'Any other refusal or failure',
    schema: referenceTo('ErrorBody'),
  }));
}

interface Field {
  name: string;
  required: boolean;
  description?: string;
  schema: JsonSchema;
}

function fieldsOf({ properties = {}, required = [] }: JsonSchema = {}): Field[] {
  return Object.entries(properties).map(([name, { description, ...schema }]) => ({
    name,
    required: required.includes(name),
    description,
    schema,
  }));
}
