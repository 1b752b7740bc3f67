import { Column, Entity, PrimaryColumn } from 'typeorm';
import { tableOf } from '../../platform/index.js';
import type { FeedbackCategory, Rating, ReplayOutcome } from '../../wire.js';

@Entity('feedback')
export class FeedbackEntity {
  @PrimaryColumn('uuid') approvalId!: string;
  @PrimaryColumn('text') actorId!: string;
  /** New with each replacement, so that a sink can tell one from a repeat. */
  @Column('uuid') id!: string;
  @Column('text') category!: FeedbackCategory;
  @Column('text', { nullable: true }) text!: string | null;
  @Column('timestamptz') givenAt!: Date;
}

/** Its conversation says whose tenant and agent it is. It still counts once its answer has been replaced. */
@Entity('ratings')
export class RatingEntity {
  @PrimaryColumn('uuid') conversationId!: string;
  @PrimaryColumn('text') actorId!: string;
  @PrimaryColumn('uuid') messageId!: string;
  /** The one that gave the answer. */
  @Column('integer') agentVersion!: number;
  @Column('text', { nullable: true }) divisionId!: string | null;
  @Column('text') value!: Rating['value'];
  @Column('text', { nullable: true }) text!: string | null;
  @Column('timestamptz') givenAt!: Date;
}

/** A draft of an agent, tried on what people have decided. */
@Entity('replays')
export class ReplayEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') agentId!: string;
  /** With `actorId`: the administrator, whose budget it is charged to. */
  @Column('text') tenantId!: string;
  @Column('text') actorId!: string;
  @Column('text') instructions!: string;
  @Column('text') chatProfile!: string;
  /** Rises each time that a worker takes it. Only the holder of the newest may write. */
  @Column('integer') fence!: number;
  @Column('bigint') inputTokens!: number;
  @Column('bigint') outputTokens!: number;
  @Column('integer') toolCalls!: number;
  @Column('double precision') cost!: number;
  @Column('timestamptz') createdAt!: Date;
  /** When a worker may take it. `null` once it has completed. */
  @Column('timestamptz', { nullable: true }) dueAt!: Date | null;
}

@Entity('replay_cases')
export class ReplayCaseEntity {
  @PrimaryColumn('uuid') replayId!: string;
  @PrimaryColumn('uuid') approvalId!: string;
  /** The cases of one turn are replayed together. */
  @Column('uuid') turnId!: string;
  @Column('boolean') isApproved!: boolean;
  @Column('text', { nullable: true }) outcome!: ReplayOutcome | null;
  @Column('text', { nullable: true }) reasonCode!: string | null;
  @Column('json', { nullable: true }) changedArguments!: string[] | null;
}

export const FEEDBACK = tableOf(FeedbackEntity);
export const RATINGS = tableOf(RatingEntity);
export const REPLAYS = tableOf(ReplayEntity);
export const REPLAY_CASES = tableOf(ReplayCaseEntity);
