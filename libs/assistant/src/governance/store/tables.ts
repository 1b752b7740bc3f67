import { Column, Entity, PrimaryColumn } from 'typeorm';
import { name, tableOf } from '../../platform/index.js';
import type { AuditDetails, Role } from '../../wire.js';

@Entity('audit_events')
export class AuditEventEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('bigint') position!: string;
  @Column('text') type!: string;
  @Column('text') tenantId!: string;
  @Column('text', { nullable: true }) actorId!: string | null;
  @Column('text', { nullable: true }) agentId!: string | null;
  @Column('text') channel!: string;
  @Column('jsonb') details!: AuditDetails;
  @Column('timestamptz') occurredAt!: Date;
  /** Set until the event has been put in the outbox. */
  @Column('timestamptz', { nullable: true }) relayAt!: Date | null;
}

/** What an actor has used, or has set aside, on one UTC day. */
@Entity('daily_budgets')
export class DailyBudgetEntity {
  @PrimaryColumn('date') day!: string;
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('text') actorId!: string;
  @Column('integer') runs!: number;
  @Column('integer') consultations!: number;
  @Column('integer') toolCalls!: number;
  @Column('integer') modelCalls!: number;
  @Column('bigint') tokens!: string;
  @Column('numeric') cost!: string;
  /** By id, what each model call in flight may use, and when that lapses. */
  @Column('jsonb') reservations!: Record<string, { tokens: number; cost: number; until: string }>;
}

@Entity('push_subscriptions')
export class PushSubscriptionEntity {
  /** An endpoint can be too long for an index. */
  @PrimaryColumn('text') endpointHash!: string;
  @Column('text') tenantId!: string;
  @Column('text') actorId!: string;
  @Column('text') endpoint!: string;
  @Column('text') p256dh!: string;
  @Column('text') auth!: string;
  @Column('timestamptz') registeredAt!: Date;
}

/** Someone who had a role on a subject when its resolver was last asked. */
@Entity('subject_members')
export class SubjectMemberEntity {
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('text') subjectType!: string;
  @PrimaryColumn('text') subjectId!: string;
  @PrimaryColumn('text') actorId!: string;
  @Column('text') role!: Role;
}

/** The name under which someone last acted. */
@Entity('people')
export class PersonEntity {
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('text') actorId!: string;
  /** `null` once they are erased, which keeps the host's directory from being asked instead. */
  @Column('text', { nullable: true }) name!: string | null;
  /** It may be up to a day behind. */
  @Column('timestamptz') seenAt!: Date;
}

export const AUDIT_EVENTS = tableOf(AuditEventEntity);
export const AUDIT_VIEW = AUDIT_EVENTS.view;
export const DAILY_BUDGETS = tableOf(DailyBudgetEntity);
export const PEOPLE = tableOf(PersonEntity);
export const PEOPLE_VIEW = PEOPLE.view;
/** The database's function that writes a row of `people`. */
export const NOTE_PERSON = name('nhai.note_person');
export const PUSH_SUBSCRIPTIONS = tableOf(PushSubscriptionEntity);
export const SUBJECT_MEMBERS = tableOf(SubjectMemberEntity);
