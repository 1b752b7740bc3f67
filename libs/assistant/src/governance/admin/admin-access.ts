import {
  applyDecorators,
  type CanActivate,
  type ExecutionContext,
  Injectable,
  SetMetadata,
  UseGuards,
} from '@nestjs/common';
import {
  AssistantController,
  CALLER,
  endpointArgument,
  type HttpRequest,
  isSafeMethod,
  type RouteTag,
  SpansTenants,
} from '../../http/index.js';
import { type Actor, AssistantError, Policies, Tenancy } from '../../platform/index.js';
import { type Origin, SYSTEM_CHANNEL } from '../audit.js';
import type { People } from '../store/people.repository.js';

/** The key of the request under which `AdminGuard` stores whether the caller's rights cover the whole host. */
const SPANS_ALL = Symbol('spans all');

type AdminRequest = HttpRequest & { [SPANS_ALL]?: boolean };

const SERVES_RECORDS = Symbol('serves records');

/** For routes about what happened in a tenant. All others are about the configuration. */
export const ServesRecords = (): ClassDecorator => SetMetadata(SERVES_RECORDS, true);

/** Runs after `AssistantGuard`, which has found out who calls. */
@Injectable()
class AdminGuard implements CanActivate {
  constructor(
    private readonly policies: Policies,
    private readonly tenancy: Tenancy,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const request = context.switchToHttp().getRequest<AdminRequest>();
    const { actor } = request[CALLER];
    if (!(await this.policies.canAdminister(actor)))
      throw forbidden('You may not administer the assistant.');
    const spansAll = (request[SPANS_ALL] = await this.tenancy.spansAll(actor));
    if (Reflect.hasMetadata(SERVES_RECORDS, context.getClass())) admitToRecords(request, spansAll);
    else if (!spansAll && !isSafeMethod(request)) throw notAnOperator();
    return true;
  }
}

/**
 * An operator works here for no tenant, even if they belong to one. A replay of theirs holds every
 * tenant's proposals, and must not be filed where their own tenant's administrators can read it.
 */
function admitToRecords(request: HttpRequest, spansAll: boolean): void {
  const caller = request[CALLER];
  if (spansAll) request[CALLER] = { ...caller, actor: { ...caller.actor, tenantId: undefined } };
  else if (caller.actor.tenantId === undefined)
    throw forbidden(
      'Your account has no tenant, and only those who pass the operatorPolicy may read across tenants.',
    );
}

function forbidden(message: string): AssistantError {
  return new AssistantError('assistant-forbidden', { message });
}

export function notAnOperator(): AssistantError {
  return forbidden('Only those who pass the operatorPolicy may change what all tenants share.');
}

export function AdminController(tag: RouteTag, path = ''): ClassDecorator {
  return applyDecorators(
    AssistantController(tag, `admin/${path}`),
    SpansTenants(),
    UseGuards(AdminGuard),
  );
}

export type Administrator = Pick<Actor, 'id' | 'tenantId'>;

/** Who changes configuration. Every change takes one, and it is made for no tenant. */
export class Author {
  readonly actorId: string | null;

  constructor(
    actor: Administrator | undefined,
    private readonly channel = SYSTEM_CHANNEL,
    private readonly name?: string,
  ) {
    if (actor?.tenantId != null)
      throw forbidden('What all tenants share is changed by an author without a tenantId.');
    this.actorId = actor?.id ?? null;
  }

  originFor(agentId: string | null): Origin {
    return {
      tenantId: '',
      actorId: this.actorId,
      actorName: this.name,
      agentId,
      channel: this.channel,
    };
  }
}

/** An argument of an `@Endpoint()`. It refuses a caller who may not change the configuration. */
export const CurrentAuthor = (): ParameterDecorator => endpointArgument(() => ({ read: authorOf }));

/** An argument of an `@Endpoint()`: whether the caller's rights cover the whole host. */
export const IsOperator = (): ParameterDecorator =>
  endpointArgument(() => ({ read: (request: AdminRequest) => request[SPANS_ALL] === true }));

function authorOf({ [CALLER]: caller, [SPANS_ALL]: spansAll }: AdminRequest): Author {
  if (!spansAll) throw notAnOperator();
  return new Author({ id: caller.actor.id }, caller.channel, caller.actor.name);
}

/** Authors belong to no tenant, so a tenant's administrator does not learn who they are. */
export function shownTo<Saved extends { updatedBy: string | null }>(
  isOperator: boolean,
  saved: Saved,
): Saved {
  return isOperator ? saved : { ...saved, updatedBy: null };
}

/** A list of versions as `shownTo` gives them, with the names of their authors. */
export async function withAuthorNames<Saved extends { updatedBy: string | null }>(
  people: People,
  isOperator: boolean,
  versions: Saved[],
): Promise<(Saved & { updatedByName?: string })[]> {
  const shown = versions.map((saved) => shownTo(isOperator, saved));
  const nameOf = await people.namesOf(
    '',
    shown.map(({ updatedBy }) => updatedBy),
  );
  return shown.map((saved) => {
    const name = saved.updatedBy === null ? null : nameOf(saved.updatedBy);
    return name === null || name === saved.updatedBy ? saved : { ...saved, updatedByName: name };
  });
}
