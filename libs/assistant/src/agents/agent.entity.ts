import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { AgentSettings } from './agent.js';

@Entity('agents')
export class AgentEntity {
  @PrimaryColumn('text') id!: string;
  @Column('text') source!: 'code';
  @Column('integer') version!: number;
  @Column('integer', { nullable: true }) codeVersion!: number | null;
  @Column('jsonb', { nullable: true }) codeDefinition!: AgentSettings | null;
  @Column('timestamptz') updatedAt!: Date;
}

/** Keeps the text behind every instruction hash in the audit. */
@Entity('agent_versions')
export class AgentVersionEntity {
  @PrimaryColumn('text') agentId!: string;
  @PrimaryColumn('integer') version!: number;
  @Column('jsonb') definition!: AgentSettings;
  @Column('timestamptz') savedAt!: Date;
}
