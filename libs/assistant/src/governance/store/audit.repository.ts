import { Injectable } from '@nestjs/common';
import {
  atMost,
  condition,
  Database,
  type Expression,
  GUARD_HELD,
  json,
  Lifecycle,
  NOW,
  Outbox,
  type Query,
  query,
  sql,
  Tenancy,
  Topic,
  type Write,
  write,
} from '../../platform/index.js';
import type { AuditDetails, AuditEvent, AuditEventType } from '../../wire.js';
import { AUDIT_SINK, type Origin } from '../audit.js';
import { notingName } from './people.repository.js';
import { AUDIT_EVENTS, AuditEventEntity } from './tables.js';

type AuditRow = Omit<AuditEventEntity, 'position' | 'relayAt'>;
type QueuedAuditRow = Omit<AuditRow, 'occurredAt'> & { occurredAt: string };

const INSERTED = AUDIT_EVENTS.names([
  'id',
  'type',
  'tenantId',
  'actorId',
  'agentId',
  'channel',
  'details',
  'occurredAt',
  'relayAt',
]);

/** The events for what others see a person do. */
const SHOWN_BY_NAME =
  /^(Admin|Approval|TurnStarted|TriggerReceived|ConsultationStarted|FeedbackGiven)/;

@Injectable()
export class Audit {
  private topic?: Topic;

  constructor(
    private readonly database: Database,
    tenancy: Tenancy,
    outbox: Outbox,
    lifecycle: Lifecycle,
  ) {
    database.register(AuditEventEntity);
    // Whatever stores something of a tenant is audited, also on a node of the previous release.
    tenancy.addSign(AUDIT_EVENTS.where({}, condition`${AUDIT_EVENTS.c.tenantId} <> ''`).exists());
    lifecycle.on('load', () => {
      const receivers = outbox.receivers(AUDIT_SINK, (row: QueuedAuditRow) =>
        toAuditEvent({ ...row, occurredAt: new Date(row.occurredAt) }),
      );
      this.topic = outbox.open('audit events', receivers, (topic) => this.moveToOutbox(topic));
    });
  }

  /**
   * An event is a write of the transition that it describes, so neither can happen without the
   * other. With `each` there is one event for each of its rows, and its columns are added to the
   * details. Use it for what only the statement knows, such as the guard's new version.
   */
  event(
    type: AuditEventType,
    origin: Origin,
    details: AuditDetails,
    each: Query = query`SELECT`,
  ): Write {
    const { tenantId, actorId, agentId, channel } = origin;
    const actor = SHOWN_BY_NAME.test(type) ? notingName(origin) : sql`${actorId}::text`;
    // The casts are for drivers that send typed parameters.
    const insertion = write`
      INSERT INTO ${AUDIT_EVENTS} (${INSERTED})
      SELECT gen_random_uuid(), ${type}::text, ${tenantId}::text, ${actor},
        ${agentId}::text, ${channel}::text, ${json(details)}::jsonb || jsonb_strip_nulls(to_jsonb(more)),
        ${NOW}, ${this.topic ? NOW : sql`NULL`}
      FROM (${each}) more WHERE ${GUARD_HELD}`;
    return this.topic?.deliveringAfter(insertion) ?? insertion;
  }

  /** The channel of an event that was written at `at` with these details, while the audit has it. */
  channelOf(
    type: AuditEventType,
    at: Expression<Date>,
    details: Expression<AuditDetails>,
  ): Expression<string | null> {
    const hasDetails = condition`${AUDIT_EVENTS.c.details} @> ${details}`;
    return AUDIT_EVENTS.where({ type, occurredAt: at }, hasDetails).limit(1).value('channel');
  }

  /**
   * If another node is moving the same events, this waits for its lock. So they are in the outbox
   * when this resolves, whichever node put them there.
   */
  private async moveToOutbox(topic: Topic): Promise<void> {
    const messages = query<{ payload: QueuedAuditRow }>`
      SELECT jsonb_build_object('id', id, 'type', type, 'tenantId', tenant_id, 'actorId', actor_id,
        'agentId', agent_id, 'channel', channel, 'details', details, 'occurredAt', occurred_at) AS payload
      FROM moved ORDER BY occurred_at, position`;
    const due = AUDIT_EVENTS.where({ relayAt: atMost(NOW) })
      .orderBy('position')
      .lockFor('UPDATE');
    const moved = AUDIT_EVENTS.where(
      {},
      condition`${AUDIT_EVENTS.c.id} IN (${due.select(['id'])})`,
    ).update({ relayAt: null });
    await this.database.rows(query`WITH moved AS (${moved.alone('*')}) ${topic.insert(messages)}`);
  }
}

export function toAuditEvent(row: AuditRow): AuditEvent {
  const { id, type, actorId, agentId, channel, details } = row;
  const at = row.occurredAt.toISOString();
  return { id, type, at, tenantId: row.tenantId || null, actorId, agentId, channel, ...details };
}
