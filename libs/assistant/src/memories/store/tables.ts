import { Column, Entity, PrimaryColumn } from 'typeorm';
import { tableOf } from '../../platform/index.js';

export const MAX_MEMORIES_PER_AGENT = 50;
export const MAX_MEMORY_CHARS = 300;

@Entity('memories')
export class MemoryEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') tenantId!: string;
  @Column('text') actorId!: string;
  @Column('text') agentId!: string;
  /** Unique among a person's memories with one agent, which makes their limit exact without a counter. */
  @Column('integer') slot!: number;
  @Column('text') text!: string;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') updatedAt!: Date;
}

/** A person who has turned memory off. */
@Entity('memory_opt_outs')
export class MemoryOptOutEntity {
  @PrimaryColumn('text') tenantId!: string;
  @PrimaryColumn('text') actorId!: string;
}

export const MEMORIES = tableOf(MemoryEntity);
export const OPT_OUTS = tableOf(MemoryOptOutEntity);
