import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { InstructionsRecord } from '../../core/instructions-record.js';
import type { ToolCallStatus } from '../../core/wire.js';
import type { Classification, ToolExecution } from '../definition/tool-definition.js';

/** A call, with all that another node needs to finish it. */
@Entity('tool_calls')
export class ToolCallEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid', { nullable: true }) conversationId!: string | null;
  @Column('uuid', { nullable: true }) turnId!: string | null;
  @Column('text') tenantId!: string;
  @Column('text') actorId!: string;
  @Column('text', { nullable: true }) divisionId!: string | null;
  @Column('text') accountableOwnerId!: string;
  @Column('text') agentId!: string;
  @Column('integer') agentVersion!: number;
  @Column('json') instructions!: InstructionsRecord;
  @Column('text') channel!: string;
  @Column('text') locale!: string;
  @Column('text') toolId!: string;
  /** 0 when the model named a tool that does not exist. */
  @Column('integer') toolVersion!: number;
  @Column('text') displayName!: string;
  @Column('text') classification!: Classification;
  @Column('text') retentionCategory!: string;
  /** `null` for a read. */
  @Column('text', { nullable: true }) execution!: ToolExecution | null;
  /** JSON once it is validated; otherwise the start of what the model wrote. */
  @Column('text') arguments!: string;
  /** Set from the start on a call that needs approval, which then never runs without evidence. */
  @Column('uuid', { nullable: true }) approvalId!: string | null;
  @Column('text') status!: ToolCallStatus;
  @Column('text', { nullable: true }) resultCode!: string | null;
  /** JSON when it succeeded, and a sentence otherwise. */
  @Column('text', { nullable: true }) result!: string | null;
  /** How often the handler of a mutation was started. */
  @Column('integer') attempts!: number;
  /** Rises whenever the call changes hands. Only the holder of the newest may record an outcome. */
  @Column('integer') fence!: number;
  /** Set while a mutation is owed or under way. Once it has passed, maintenance takes over. */
  @Column('timestamptz', { nullable: true }) leaseExpiresAt!: Date | null;
  @Column('timestamptz') startedAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

export type ToolCall = Pick<
  ToolCallEntity,
  Exclude<keyof ToolCallEntity, 'leaseExpiresAt' | 'startedAt' | 'endedAt'>
>;
