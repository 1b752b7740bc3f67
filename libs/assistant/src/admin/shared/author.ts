import { type Origin, SYSTEM_CHANNEL } from '../../audit/audit.service.js';
import { type Actor, tenantKey } from '../../core/actor.js';
import { AssistantError } from '../../core/assistant-error.js';
import { CALLER, type HttpRequest } from '../../core/http/exchange.js';

export type Administrator = Pick<Actor, 'id' | 'tenantId'>;

/** Who changes configuration. Every change takes one, and nobody with a tenant gets one. */
export class Author {
  readonly actorId: string | null;

  constructor(
    actor: Administrator | undefined,
    private readonly channel = SYSTEM_CHANNEL,
  ) {
    if (actor && tenantKey(actor) !== '') {
      const message = 'Only an administrator without a tenant may change what all tenants share.';
      throw new AssistantError('assistant-forbidden', { message });
    }
    this.actorId = actor?.id ?? null;
  }

  originFor(agentId: string | null): Origin {
    return { tenantId: '', actorId: this.actorId, agentId, channel: this.channel };
  }
}

export function authorOf({ [CALLER]: caller }: HttpRequest): Author {
  return new Author(caller.actor, caller.channel);
}

/** Authors belong to no tenant, so a tenant's administrator does not learn who they are. */
export function shownTo<Saved extends { updatedBy: string | null }>(
  request: HttpRequest,
  saved: Saved,
): Saved {
  return tenantKey(request[CALLER].actor) === '' ? saved : { ...saved, updatedBy: null };
}
