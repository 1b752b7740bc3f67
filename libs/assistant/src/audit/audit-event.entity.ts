import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { AuditDetails } from './audit-event.js';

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
  /** When it is next offered to the sinks; `null` once all of them have it. */
  @Column('timestamptz', { nullable: true }) relayAt!: Date | null;
  /** The sinks that have it, while others do not. */
  @Column('text', { array: true, nullable: true }) relayedTo!: string[] | null;
}
