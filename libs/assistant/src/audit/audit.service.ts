import { Injectable } from '@nestjs/common';
import { type Caller, tenantKey } from '../core/actor.js';
import { type Sql, sql, type Write } from '../core/storage/sql.js';
import type { AuditDetails, AuditEventType } from './audit-event.js';
import { AuditRelay } from './audit-relay.service.js';
import { AuditRepository } from './audit.repository.js';

/** Who caused an event, and through what. */
export interface Origin {
  tenantId: string;
  actorId: string | null;
  agentId: string | null;
  channel: string;
}

export const SYSTEM_CHANNEL = 'system';

export function originOf({ actor, channel }: Caller, agentId: string | null): Origin {
  return { tenantId: tenantKey(actor), actorId: actor.id, agentId, channel };
}

export function systemOrigin(tenantId: string, agentId: string): Origin {
  return { tenantId, actorId: null, agentId, channel: SYSTEM_CHANNEL };
}

@Injectable()
export class Audit {
  constructor(
    private readonly repository: AuditRepository,
    private readonly relay: AuditRelay,
  ) {}

  /**
   * An event exists only as a write of the transition that it describes, so neither can happen
   * without the other. `each` is a query for details that only the statement knows: there is an
   * event for each of its rows, and its columns are named as the details are.
   */
  event(
    type: AuditEventType,
    { tenantId, actorId, agentId, channel }: Origin,
    details: AuditDetails,
    each: Sql = sql`SELECT`,
  ): Write {
    this.relay.expectEvent();
    const row = { type, tenantId, actorId, agentId, channel, details };
    return this.repository.insert(row, each, this.relay.hasSinks);
  }
}
