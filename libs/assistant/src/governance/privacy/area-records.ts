import {
  type Actor,
  type Condition,
  type Expression,
  type Query,
  type Read,
  type Sql,
  tenantKey,
  type Write,
} from '../../platform/index.js';
import type { Origin } from '../audit.js';
import type { SubjectReference } from '../subjects/subject.js';
import type { ExportedRecord, RecordType } from './exported-record.js';

/** Stands where words were taken out of a record that stays. */
export const ERASED = '[erased]';

/** `tenantId` is `''` for none. It is also the filter for a table with these two columns. */
export interface ActorKey {
  tenantId: string;
  actorId: string;
}

export function actorKeyOf(actor: Actor): ActorKey {
  return { tenantId: tenantKey(actor), actorId: actor.id };
}

export interface SubjectKey extends SubjectReference {
  tenantId: string;
}

/**
 * An area's part of export, erasure and retention, for its own tables. Each area has one provider that
 * adds itself to the `RecordRegistry`. A new table gets a line in each method that applies to it:
 * `feedback/store/feedback-records.ts` is an example.
 */
export interface AreaRecords extends SharedRecords {
  exportActor?(actor: ActorKey, ids: FoundIds): ExportSource[];
  eraseActor?(actor: ActorKey, ids: FoundIds, origin: Origin): ErasurePart;
  eraseSubject?(subject: SubjectKey, ids: FoundIds): ErasurePart;
  /** By the option that gives the age. Each deletes one batch, and is repeated until it finds no row. */
  expire?: {
    conversationDays?: (cutoff: Expression<Date>) => Query;
    auditDays?: (cutoff: Expression<Date>) => Query;
    categoryDays?: (cutoff: Expression<Date>, category: string) => Query;
  };
  /** For what the deleted rows have left outside the database. */
  afterExpiry?(signal: AbortSignal): Promise<void>;
  /** Moves a deleted agent's rows out of the way when a new agent takes its id: a write for each table. */
  moveAgent?(move: AgentMove): Record<string, Write>;
}

/** Only for an area whose facts decide about the rows of a lower one. */
interface SharedRecords {
  findActor?(actor: ActorKey, ids: FoundIds): Finds;
  findSubject?(subject: SubjectKey, ids: FoundIds): Finds;
  /** Retention leaves a conversation for which any of these holds. */
  keepsConversation?(id: Expression<string>, cutoff: Expression<Date>): Condition[];
  /** Retention leaves a row of `tool_calls` for which any of these holds. */
  keepsCall?(): Condition[];
  /** Changes that join the statement which deletes calls of these turns. */
  withDeletedCalls?(turnIds: Query): Query[];
  /** Changes that join a statement which takes words out of conversations. */
  withRemovedWords?(removals: Query<Removal>): Query[];
  afterRemovedWords?(removals: Removal[]): Promise<void>;
}

/** The sets of ids that several areas go by. Each is the union of what the areas find for it. */
export type IdSet =
  /** The conversations that are deleted. */
  | 'conversations'
  /** The calls that are deleted. */
  | 'calls'
  /** The turns and runs that must not go on. */
  | 'work'
  /** The runs that retry any of `work`. */
  | 'retries'
  /** The threads that an actor wrote in, started a run in, or had an agent do so. */
  | 'threads'
  /** An actor's turns in threads, and the runs that nobody and nothing else asked for. */
  | 'workInThreads'
  /** `workInThreads`, and the turns in the actor's chats. */
  | 'ownWork';

export type FoundIds = (set: IdSet) => Query;
/** Functions, because one set may be defined by another. */
export type Finds = Partial<Record<IdSet, () => Query[]>>;

export interface ExportSource {
  type: RecordType;
  from: Sql;
  where: Condition;
  /** Always by name, so that a later column that holds a secret is not exported by itself. */
  columns: Sql;
  /** The columns that tell its rows apart, and order them. */
  key: Expression<unknown>[];
  /** For what belongs to a row and no statement can give. */
  recordsAfter?: (data: ExportedRecord['data']) => AsyncIterable<ExportedRecord>;
}

/** What an area does in an erasure. `Eraser.erase` shows the order. */
export interface ErasurePart {
  /** These commit last, with the audit event. Most tables need nothing else. */
  writes?: Write[];
  /** For what takes statements of its own. */
  steps?: Partial<Record<ErasureStep, () => Promise<unknown>>>;
  live?: Partial<Record<'waitingRuns' | 'openTurns' | 'openCalls', LiveWork>>;
  /** Takes out what an actor wrote. */
  words?: Redaction;
  /** Takes out the arguments that an actor edited. */
  edits?: Redaction;
}

export type ErasureStep =
  | 'lookUp'
  | 'discardInputs'
  | 'endConsultations'
  | 'dropCheckpoints'
  | 'afterStop'
  | 'deleteCalls'
  | 'deleteConversations'
  | 'deleteFiles'
  | 'revokeGrants';

/** For each piece of work that is under way, the function that ends it. */
export type LiveWork = Read<(() => Promise<unknown>)[]>;

/** An area's share of one statement, which takes words out of rows that stay. */
export interface Redaction {
  /** Each tells where the words stood, and `copies` can read its rows under its name. */
  removals?: Record<string, Query<{ conversationId: string | null; createdAt: Date }>>;
  copies?: Query[];
}

/** A conversation that words were taken out of, and the time of the first of them. */
export interface Removal {
  conversationId: string | null;
  since: string;
}

export interface AgentMove {
  from: Expression<string>;
  to: Expression<string>;
  /** False when the id had no agent before, so that no table is read. */
  applies: Condition;
}
