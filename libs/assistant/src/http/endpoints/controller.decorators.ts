import {
  applyDecorators,
  type CanActivate,
  Controller,
  type ExecutionContext,
  Injectable,
  SetMetadata,
  type Type,
  UseFilters,
  UseGuards,
  VERSION_NEUTRAL,
} from '@nestjs/common';
import { AssistantError, Languages, type Limits, Settings } from '../../platform/index.js';
import { AssistantExceptionFilter } from '../assistant-exception.filter.js';
import { Authentication } from '../authentication.service.js';
import { activeDivisionOf, CALLER, type HttpRequest } from '../exchange.js';
import { jsonBodyReader, languageOf, readJsonBody } from '../read-request.js';
import { Origins } from '../origins.service.js';
import { type DeclaredEndpoint, endpointsOf } from './endpoint.decorator.js';

const CONTROLLER = Symbol('controller');
const ANSWERS_WHEN_OFF = Symbol('answers when off');
const SPANS_TENANTS = Symbol('spans tenants');
const SERVES_MCP = Symbol('serves MCP');
const BODY_LIMIT = Symbol('body limit');

/** The heading under which OpenAPI lists a controller's routes. */
export type RouteTag =
  | 'Chat'
  | 'Approvals'
  | 'Threads'
  | 'Protocols'
  | 'MCP connections'
  | 'Administration'
  | 'Agent administration'
  | 'MCP administration';

interface DeclaredController {
  tag: RouteTag;
  path: string;
  isAnonymous: boolean;
}

export interface DeclaredRoute extends DeclaredEndpoint, DeclaredController {
  /** With its path below the base path, such as `GET conversations/:id`. */
  route: string;
}

/** Marks the administration's routes, which an operator may call without having a tenant. */
export const SpansTenants = (): ClassDecorator & MethodDecorator =>
  SetMetadata(SPANS_TENANTS, true);

export const ServesMcp = (): ClassDecorator => SetMetadata(SERVES_MCP, true);

export const AnswersWhenOff = (): MethodDecorator => SetMetadata(ANSWERS_WHEN_OFF, true);

type MaxBytes = number | ((limits: Limits) => number);

export const BodyLimit = (maxBytes: MaxBytes): MethodDecorator => SetMetadata(BODY_LIMIT, maxBytes);

@Injectable()
class AssistantGuard implements CanActivate {
  constructor(
    private readonly authentication: Authentication,
    private readonly origins: Origins,
    private readonly settings: Settings,
    private readonly languages: Languages,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    if (!this.settings.enabled && !Reflect.hasMetadata(ANSWERS_WHEN_OFF, context.getHandler())) {
      throw new AssistantError('assistant-route-not-found');
    }
    const [request, response] = context.getArgs<[HttpRequest, object]>();
    const isMarked = (mark: symbol): boolean =>
      Reflect.hasMetadata(mark, context.getClass()) ||
      Reflect.hasMetadata(mark, context.getHandler());
    const isMcp = isMarked(SERVES_MCP);
    // The MCP endpoint checks the origin itself, more strictly and for every method.
    if (!isMcp) this.origins.refuseForgery(request);
    const actor = await this.authentication.require(request, {
      divisionId: activeDivisionOf(request),
      spansTenants: isMarked(SPANS_TENANTS),
      isMcp,
      isCounted: true,
      response,
    });
    const { locales } = this.languages;
    const locale = languageOf(request, locales) ?? locales[0] ?? 'en';
    request[CALLER] = { actor, locale, channel: isMcp ? 'mcp' : 'web' };
    const limit = Reflect.getMetadata(BODY_LIMIT, context.getHandler()) as MaxBytes | undefined;
    const maxBytes = typeof limit === 'function' ? limit(this.settings.limits) : limit;
    await (maxBytes === undefined ? readJsonBody : jsonBodyReader(maxBytes))(request);
    return true;
  }
}

/** For routes whose caller must have signed in. */
export function AssistantController(tag: RouteTag, path = ''): ClassDecorator {
  return applyDecorators(declare({ tag, path, isAnonymous: false }), UseGuards(AssistantGuard));
}

/** For routes that have no caller, and check by themselves what they are sent. */
export function AnonymousController(tag: RouteTag, path: string): ClassDecorator {
  return declare({ tag, path, isAnonymous: true });
}

function declare(controller: DeclaredController): ClassDecorator {
  return applyDecorators(
    Controller({ path: controller.path, version: VERSION_NEUTRAL }),
    UseFilters(AssistantExceptionFilter),
    SetMetadata(CONTROLLER, controller),
  );
}

/** The routes that a controller declares with `@Endpoint`. The host's own controllers have none. */
export function routesOf(controller: Type): DeclaredRoute[] {
  const declared = Reflect.getMetadata(CONTROLLER, controller) as DeclaredController | undefined;
  if (declared === undefined) return [];
  return endpointsOf(controller).map((endpoint) => {
    const path = `${declared.path}/${endpoint.path}`.split('/').filter(Boolean).join('/');
    return { ...endpoint, ...declared, path, route: `${endpoint.method} ${path}` };
  });
}
