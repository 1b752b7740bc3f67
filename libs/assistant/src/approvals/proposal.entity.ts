import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { InstructionsRecord } from '../core/instructions-record.js';
import type { ApprovalStatus, Presentation } from '../core/wire.js';
import type { Classification } from '../tools/definition/tool-definition.js';

@Entity('proposals')
export class ProposalEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') invocationId!: string;
  /** 1 for what the model proposed, and one more for each edit. */
  @Column('integer') revision!: number;
  @Column('uuid', { nullable: true }) conversationId!: string | null;
  @Column('text') tenantId!: string;
  @Column('text') agentId!: string;
  @Column('integer') agentVersion!: number;
  @Column('json') instructions!: InstructionsRecord;
  @Column('text') toolId!: string;
  @Column('text') classification!: Classification;
  @Column('text', { nullable: true }) subjectType!: string | null;
  @Column('text', { nullable: true }) subjectId!: string | null;
  /** JSON. */
  @Column('text') arguments!: string;
  @Column('text') hash!: string;
  @Column('json', { nullable: true }) presentation!: Presentation | null;
  @Column('text') mode!: 'inline';
  @Column('text') status!: ApprovalStatus;
  @Column('text', { nullable: true }) decidedBy!: string | null;
  @Column('text', { nullable: true }) reason!: string | null;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz') expiresAt!: Date;
  @Column('timestamptz', { nullable: true }) decidedAt!: Date | null;
}

export type Proposal = Pick<
  ProposalEntity,
  Exclude<keyof ProposalEntity, 'createdAt' | 'decidedAt'>
>;

/** The database's clock gives a proposal its expiry, when it is stored. */
export type DraftProposal = Omit<Proposal, 'expiresAt'>;
