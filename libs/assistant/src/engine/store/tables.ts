import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { TurnKind } from '../../conversations/index.js';
import type { ModelStep, ToolResultEntry } from '../../models/index.js';
import { tableOf } from '../../platform/index.js';
import type { DeclaredPage, ToolOutcome } from '../../tools/index.js';
import type {
  ActionRequest,
  ApprovalConsultation,
  SourcePart,
  TurnErrorCode,
  TurnStatus,
} from '../../wire.js';
import type { FrozenContext } from '../prompt/context.js';
import type { Screen } from '../prompt/screen.js';

/**
 * All that a turn needs to go on. A stored format. It is removed when the turn ends, except from a
 * run that may be retried.
 */
export interface Checkpoint {
  version: 1;
  locale: string;
  screen: Screen | null;
  /** The `sequence` of the last event before the pause. */
  lastEvent?: number;
  /** The model's own messages in this turn, and the results so far. */
  entries: (ModelStep | ToolResultEntry)[];
  /** The answer to each call that must not be made again, by its fingerprint. */
  refusals: Record<string, ToolOutcome>;
  /** Only for a run or a plan: the ids under which the calls of the last step are on record, in their order. */
  invocationIds?: string[];
  /** So that a run gets no new allowance from a crash, nor a turn from its page's answer. */
  callsMade?: number;
  /** How many searches for tools it has made beside its allowance of calls. */
  searchesMade?: number;
  /** What it has retrieved from the documents. The first is cited as `[1]`. */
  passages?: Omit<SourcePart, 'type' | 'number'>[];
  /** While the turn waits for a decision on what a consulted agent proposed. */
  consultation?: { shown: ApprovalConsultation; result: ConsultationResult };
  /** The page from which the person's message came, if it has actions that the agent may call. */
  page?: DeclaredPage;
  /** While the turn waits for that page. */
  action?: AwaitedAction;
}

export type AwaitedAction = Omit<ActionRequest, 'expiresAt'>;

/** What the asking model is told. A part of the checkpoint. */
export interface ConsultationResult {
  answer: string;
  consultationId: string;
  decision?: 'asker' | 'subject';
  /** The one that the asker decides comes last. */
  approvalIds?: string[];
  note?: string;
}

@Entity('turns')
export class TurnEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('text') kind!: TurnKind;
  @Column('uuid') conversationId!: string;
  @Column('uuid') userMessageId!: string;
  @Column('uuid') assistantMessageId!: string;
  @Column('text') tenantId!: string;
  @Column('text') actorId!: string;
  @Column('text') agentId!: string;
  @Column('integer') agentVersion!: number;
  @Column('text') channel!: string;
  @Column('text') status!: TurnStatus | 'running';
  @Column('text', { nullable: true }) errorCode!: TurnErrorCode | null;
  /** Only 0.1.0 set it, where `assistant-model-unavailable` stood for a fault that would not pass. */
  @Column('boolean') isFailurePermanent!: boolean;
  /** Rises each time that the turn is resumed. Only the holder of the newest may write. */
  @Column('integer') fence!: number;
  /** Unique among an actor's running turns, which makes their limit exact without a counter. */
  @Column('integer', { nullable: true }) slot!: number | null;
  @Column('boolean') isCancelRequested!: boolean;
  /** Only for a run: how often it was put off after a passing fault, and how often its worker was lost. */
  @Column('integer') failures!: number;
  @Column('integer') takeovers!: number;
  /** Only for a run: it has yet to be counted against its agent's runs of the day. */
  @Column('boolean') isChargeDue!: boolean;
  @Column('json', { nullable: true }) checkpoint!: Checkpoint | null;
  /** Only while it is open, and from its first pause or, in a run, its first call. JSON's `null` once words in it may have been erased. */
  @Column('json', { nullable: true }) context!: FrozenContext | null;
  @Column('integer') inputTokens!: number;
  @Column('integer') outputTokens!: number;
  @Column('integer') toolCalls!: number;
  @Column('double precision') cost!: number;
  @Column('timestamptz') startedAt!: Date;
  /**
   * When it stops keeping its conversation busy, whether it is running or waiting. For a run that is
   * running or queued, it is when a worker may take it. One that waits for approval has none.
   */
  @Column('timestamptz', { nullable: true }) deadlineAt!: Date | null;
  /** Of a person's turn that runs: until when its node counts as alive. That node renews it. */
  @Column('timestamptz', { nullable: true }) leaseExpiresAt!: Date | null;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

export const TURNS = tableOf(TurnEntity, ['turns_pkey', 'turns_one_open', 'turns_running_slots']);
/** The areas above may join this, and cannot change it. */
export const TURNS_VIEW = TURNS.view;

export type TurnIdentity = Pick<
  TurnEntity,
  | 'id'
  | 'kind'
  | 'conversationId'
  | 'userMessageId'
  | 'assistantMessageId'
  | 'tenantId'
  | 'actorId'
  | 'agentId'
  | 'agentVersion'
  | 'channel'
  | 'fence'
>;

export type TurnTotals = Pick<TurnEntity, 'inputTokens' | 'outputTokens' | 'toolCalls' | 'cost'>;

export interface TurnEnd {
  status: 'completed' | 'cancelled' | 'failed';
  errorCode: TurnErrorCode | null;
}

/** What the model was given in a turn, apart from its instructions. A stored format. */
export interface RecordedSituation {
  version: 1;
  kind: 'thread' | 'run';
  locale: string;
  context: string;
  history: { role: 'user' | 'assistant'; text: string }[];
  /** In a turn that could search for tools, all that it could have found. */
  toolIds: string[];
  foundToolIds?: readonly string[];
}

/** Kept for a turn in a thread that has proposed something. Its calls stay in their own table. */
@Entity('situations')
export class SituationEntity {
  @PrimaryColumn('uuid') turnId!: string;
  /** JSON's `null` once someone's words in it have been erased. */
  @Column('json') content!: RecordedSituation | null;
}

export const SITUATIONS = tableOf(SituationEntity);
