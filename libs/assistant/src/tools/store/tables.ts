import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { SubjectReference } from '../../governance/index.js';
import type { StoredImage } from '../../models/index.js';
import { tableOf } from '../../platform/index.js';
import type {
  ConsultationRoute,
  GrantSource,
  InstructionsRecord,
  ToolCallStatus,
} from '../../wire.js';
import type { ToolOutcome } from '../calls/tool-outcome.js';
import type { Classification, ToolExecution } from '../definition/tool-definition.js';
import type { Preview } from '../previews/preview.js';

/** What a consultation adds to a call, and to its proposal. A stored format. */
export interface ConsultationFacts {
  id: string;
  askerId: string;
  /** `null` for a consultation that the code defines. */
  dataVersion: number | null;
  /** The run that asked, if one did. */
  askingRunId?: string;
  /** The asker is not present, as when a run asks. */
  isBackground?: boolean;
  /** Set once the call is proposed. */
  route?: ConsultationRoute;
  /** The asker and those they work for. Someone who edits the proposal is not added, as they are to the initiators. */
  askerIds?: string[];
  /** With `asker-decides`: the chat that waits for it, that chat's agent, and where leaving it would send it. */
  chatId?: string;
  chatAgentId?: string;
  leaveRoute?: ConsultationRoute;
  /** The proposal that took its place when the asker left it. */
  leftAs?: string;
}

/** What a thread adds to a call. A stored format. */
export interface ThreadFacts {
  subject: SubjectReference;
  runId: string | null;
  initiatorIds: string[];
  /** No person wrote to the run or started it. */
  isUnattended: boolean;
  consultation?: ConsultationFacts;
}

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
  @Column('text', { nullable: true }) grantSource!: GrantSource | null;
  @Column('json', { nullable: true }) thread!: ThreadFacts | null;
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
  /** The subject that its arguments name, so that the erasure of that subject finds the call. */
  @Column('json', { nullable: true }) subject!: SubjectReference | null;
  /** Set from the start on a call that needs approval, which then never runs without evidence. */
  @Column('uuid', { nullable: true }) approvalId!: string | null;
  /** What it was expected to do when it was proposed. */
  @Column('json', { nullable: true }) preview!: Preview | null;
  /** The call of the plan that it is a step of. It then runs and ends only together with that. */
  @Column('uuid', { nullable: true }) planId!: string | null;
  /** The call that it takes back. It has the same tool and arguments, and runs the tool's undo. */
  @Column('uuid', { nullable: true }) undoOf!: string | null;
  /** Its turn has gone on without it. */
  @Column('boolean') isDeferred!: boolean;
  /** Those who were told of its proposal, and so are told what becomes of it. `null` when the caller alone decides. */
  @Column('text', { array: true, nullable: true }) approverIds!: string[] | null;
  @Column('text') status!: ToolCallStatus;
  @Column('text', { nullable: true }) resultCode!: string | null;
  /** JSON when it succeeded, and a sentence otherwise. */
  @Column('text', { nullable: true }) result!: string | null;
  /** The JSON for the person's screen, if it succeeded and its tool declares `display`. */
  @Column('text', { nullable: true }) display!: string | null;
  /** The files that the model is shown beside the result. */
  @Column('json', { nullable: true }) images!: readonly StoredImage[] | null;
  /** How often the handler of a mutation was started. */
  @Column('integer') attempts!: number;
  /** How many of those attempts a person has looked into, after an unknown outcome. */
  @Column('integer') settledAttempts!: number;
  /** Rises whenever the call changes hands. Only the holder of the newest may record an outcome. */
  @Column('integer') fence!: number;
  /** Set while a mutation is due to run, or running. Once it has passed, maintenance takes over. */
  @Column('timestamptz', { nullable: true }) leaseExpiresAt!: Date | null;
  /** Unique, so that calls which need one subject unchanged run one after the other. */
  @Column('text', { nullable: true }) exclusiveKey!: string | null;
  @Column('timestamptz') startedAt!: Date;
  @Column('timestamptz', { nullable: true }) endedAt!: Date | null;
}

export const TOOL_CALLS = tableOf(ToolCallEntity, ['tool_calls_exclusive']);
/** The areas above may join this, and cannot change it. */
export const TOOL_CALLS_VIEW = TOOL_CALLS.view;

export type ToolCall = Omit<ToolCallEntity, (typeof KEPT_BY_STORE)[number]>;

export const KEPT_BY_STORE = ['leaseExpiresAt', 'exclusiveKey', 'startedAt', 'endedAt'] as const;

export type EndedCall = ToolCall & ToolOutcome;

/** The attempts that may have had an effect which no one has looked into. */
export function openAttemptsOf({ attempts, settledAttempts }: ToolCall): number {
  return attempts - settledAttempts;
}

/** An attempt in a transaction that recorded no outcome was rolled back. Any other may have made its change. */
export function mayHaveTakenEffect(call: ToolCall): boolean {
  return openAttemptsOf(call) > 0 && call.execution !== 'transactional';
}
