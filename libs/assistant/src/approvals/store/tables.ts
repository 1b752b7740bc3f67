import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { TurnKind } from '../../conversations/index.js';
import type { RecordedPolicy, Subject, SubjectReference } from '../../governance/index.js';
import { tableOf } from '../../platform/index.js';
import type { Classification, ConsultationFacts, ShownChanges } from '../../tools/index.js';
import type {
  ApprovalStatus,
  InstructionsRecord,
  Presentation,
  ProposalDecision,
} from '../../wire.js';

@Entity('proposals')
export class ProposalEntity {
  @PrimaryColumn('uuid') id!: string;
  @Column('uuid') invocationId!: string;
  /** 1 for what the model proposed, and one more for each edit. */
  @Column('integer') revision!: number;
  @Column('text') origin!: TurnKind | 'mcp' | 'consultation';
  @Column('uuid', { nullable: true }) conversationId!: string | null;
  /** The owner of the chat that it arose in, or the caller over MCP. */
  @Column('text', { nullable: true }) ownerId!: string | null;
  @Column('uuid', { nullable: true }) runId!: string | null;
  @Column('text', { array: true }) initiatorIds!: string[];
  @Column('text') tenantId!: string;
  /** Its subject's division, or else the one that the actor was working in. */
  @Column('text', { nullable: true }) divisionId!: string | null;
  @Column('text') agentId!: string;
  @Column('integer') agentVersion!: number;
  @Column('json') instructions!: InstructionsRecord;
  @Column('text') toolId!: string;
  @Column('text') classification!: Classification;
  /** The subject whose roles count: the thread's, or in a chat the one that the call names. */
  @Column('text', { nullable: true }) subjectType!: string | null;
  @Column('text', { nullable: true }) subjectId!: string | null;
  @Column('text', { nullable: true }) subjectDisplayName!: string | null;
  /**
   * Of a plan whose steps differ in their subject, with `null` for a step that has none. The roles on all
   * of them count, and the columns above have the first, by which an inbox finds it.
   */
  @Column('jsonb', { nullable: true }) subjects!: (SubjectReference | null)[] | null;
  /** The subject that the call names, or else the thread's, as it was when this was proposed. */
  @Column('json', { nullable: true }) target!: (SubjectReference & Pick<Subject, 'version'>) | null;
  /** JSON. */
  @Column('text') arguments!: string;
  @Column('text') hash!: string;
  /** Unique among the open proposals, so that the same is not proposed twice. */
  @Column('text', { nullable: true }) openKey!: string | null;
  /** In the language that it was made in. */
  @Column('json', { nullable: true }) presentation!: Presentation | null;
  /** By locale, where it has more readers than the owner of a chat. */
  @Column('json', { nullable: true }) presentations!: Record<string, Presentation | null> | null;
  /** Its call keeps what the approval is bound to. */
  @Column('json', { nullable: true }) preview!: ShownChanges | null;
  /** Of a plan. Its own call has the tool `assistant.plan`, and only the ids and hashes of these. */
  @Column('json', { nullable: true }) steps!: ProposedStep[] | null;
  /** The proposal that it undoes. */
  @Column('uuid', { nullable: true }) undoOf!: string | null;
  @Column('boolean') isUndoable!: boolean;
  @Column('json', { nullable: true }) consultation!: ConsultationFacts | null;
  /** Unique among an asker's pending proposals, which makes their limit exact without a counter. */
  @Column('integer', { nullable: true }) askerSlot!: number | null;
  @Column('json') policy!: RecordedPolicy;
  @Column('text') mode!: 'inline' | 'deferred';
  @Column('text') status!: ApprovalStatus;
  /** The votes under its present policy. An escalation empties them. */
  @Column('json') decisions!: ProposalDecision[];
  /** Whose decision settled it. */
  @Column('text', { nullable: true }) decidedBy!: string | null;
  /** Why it was rejected, or how it was resolved. */
  @Column('text', { nullable: true }) reason!: string | null;
  /** Who wrote the reason, so that erasure can find it. */
  @Column('text', { nullable: true }) reasonBy!: string | null;
  @Column('timestamptz') createdAt!: Date;
  @Column('timestamptz', { nullable: true }) remindAt!: Date | null;
  @Column('timestamptz') expiresAt!: Date;
  @Column('timestamptz', { nullable: true }) decidedAt!: Date | null;
}

/** A stored format. */
export type ProposedStep = Pick<
  ProposalEntity,
  | 'invocationId'
  | 'toolId'
  | 'classification'
  | 'arguments'
  | 'openKey'
  | 'target'
  | 'presentation'
  | 'presentations'
  | 'preview'
> & { displayName: string };

export const PROPOSALS = tableOf(ProposalEntity, [
  'proposals_pkey',
  'proposals_invocation_id_revision_key',
  'proposals_open_once',
  'proposals_asker_slots',
  'proposals_undo_once',
]);

/** The areas above may join it, and cannot change it. */
export const PROPOSALS_VIEW = PROPOSALS.view;

export type StoredProposal = Omit<
  ProposalEntity,
  'createdAt' | 'remindAt' | 'decidedAt' | 'reasonBy'
>;

/** The database's clock gives a proposal its expiry, when it is stored. */
export type DraftProposal = Omit<StoredProposal, 'expiresAt'>;

export const OUTLINE = [
  'id',
  'runId',
  'invocationId',
  'tenantId',
  'origin',
  'mode',
  'ownerId',
  'agentId',
  'agentVersion',
  'toolId',
  'subjectType',
  'subjectId',
  'subjects',
  'target',
  'initiatorIds',
  'policy',
  'decisions',
  'consultation',
] as const;

/** Enough to tell who may see and decide a proposal, without its content. */
export type ProposalOutline = Pick<StoredProposal, (typeof OUTLINE)[number]>;

/** Such a proposal lives as long as its turn may wait, and deciding it resumes that turn. */
export function isAwaitedByPerson({
  mode,
  origin,
}: Pick<StoredProposal, 'mode' | 'origin'>): boolean {
  return mode === 'inline' && origin !== 'run';
}

/** It arose in someone's own chat or MCP client, and so belongs to no thread. */
export function isPersonal({ origin }: Pick<StoredProposal, 'origin'>): boolean {
  return origin === 'chat' || origin === 'mcp';
}

/** The conversation whose turn waits for it, if one does. */
export function decidedIn({ consultation, conversationId }: StoredProposal): string | null {
  return consultation?.chatId ?? conversationId;
}

export function subjectOfProposal({
  subjectType,
  subjectId,
}: Pick<StoredProposal, 'subjectType' | 'subjectId'>): SubjectReference | undefined {
  return subjectType === null || subjectId === null
    ? undefined
    : { type: subjectType, id: subjectId };
}

/** Every subject whose roles count, and `null` for a call or a step that has none. */
export function subjectsOfProposal(
  proposal: Pick<StoredProposal, 'subjectType' | 'subjectId' | 'subjects'>,
): (SubjectReference | null)[] {
  return proposal.subjects ?? [subjectOfProposal(proposal) ?? null];
}
