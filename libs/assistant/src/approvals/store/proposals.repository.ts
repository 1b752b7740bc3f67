import { Injectable } from '@nestjs/common';
import { In } from 'typeorm';
import type { RecordedPolicy, SubjectReference } from '../../governance/index.js';
import {
  allRows,
  ALWAYS,
  anyOf,
  AssistantError,
  atMost,
  condition,
  type Condition,
  Database,
  expression,
  type Expression,
  type Filter,
  firstRow,
  fromNow,
  noneOf,
  not,
  NOW,
  oneOf,
  otherThan,
  query,
  type Query,
  type Read,
  textArray,
  type Write,
} from '../../platform/index.js';
import {
  type Evidence,
  MAX_PREVIEW_CHARS,
  TOOL_CALLS_VIEW,
  type ToolCall,
  ToolCallsRepository,
} from '../../tools/index.js';
import type { ApprovalStatus, PageQuery } from '../../wire.js';
import { OPEN_STATUSES, statusesBefore } from '../approval-status.js';
import {
  type DraftProposal,
  isAwaitedByPerson,
  OUTLINE,
  ProposalEntity,
  type ProposalOutline,
  PROPOSALS,
  type StoredProposal,
} from './tables.js';

export type FoundProposal = StoredProposal & {
  createdAt: Date;
  remindAt: Date | null;
  hasExpired: boolean;
  /** The result code of its call. */
  resultCode: string | null;
  /** The version of its call's tool, while it is pending. */
  toolVersion: number | null;
  /** The proposal that undoes it, if one is open or done. */
  undoId: string | null;
};

interface ProposalReads {
  proposal: Read<FoundProposal | undefined>;
  invocationId: Query<{ invocationId: string }>;
}

interface Remark {
  category: string;
  text: string | null;
}

export type Rejection = Pick<
  StoredProposal,
  'toolId' | 'classification' | 'arguments' | 'status' | 'reason'
> & {
  feedback: Remark[] | null;
};

/** Gives the newest feedback on one proposal. */
type LatestFeedback = (
  approvalId: Expression<string>,
  limit: number,
) => Query<Remark & { givenAt: Date }>;

const MAX_FEEDBACK_PER_REJECTION = 5;

const { c } = PROPOSALS;

// These are written as the predicates of the partial indexes are, so that the planner can use those.
export const IS_PENDING = condition`${c.status} = 'pending' AND ${c.expiresAt} > ${NOW}`;
export const IS_PRIVATE = condition`${c.origin} = 'chat' AND ${c.mode} = 'inline'`;
const IS_OUTSIDE_CHATS = condition`${c.origin} <> 'chat'`;

/** Stands for the approval id of a call that has no proposal. It matches no row. */
const NO_ID = expression<string>`NULL::uuid`;

/** What a `FoundProposal` has besides its columns. */
const FOUND = {
  hasExpired: condition`${c.status} = 'expired' OR (${c.status} = 'pending' AND ${c.expiresAt} <= ${NOW})`,
  resultCode: TOOL_CALLS_VIEW.where({ id: c.invocationId, approvalId: c.id }).value('resultCode'),
  toolVersion: TOOL_CALLS_VIEW.where(
    { id: c.invocationId },
    PROPOSALS.matches({ status: 'pending' }),
  ).value('toolVersion'),
  // The statuses are written as the index `proposals_undo_once` has them.
  undoId: expression<string | null>`CASE WHEN ${c.isUndoable} THEN (
    SELECT undo.id FROM ${PROPOSALS.as('undo')} WHERE undo.undo_of = ${c.id}
      AND undo.status NOT IN ('rejected', 'expired', 'withdrawn', 'superseded', 'stale', 'execution-failed')) END`,
};

/** A plan over several subjects, one of which is among these. */
export function isPlanOver(subjects: Partial<SubjectReference>[]): Condition {
  const each = subjects.map((subject) => JSON.stringify([subject]));
  return condition`${c.subjects} @> ANY (${each}::jsonb[])`;
}

/** Every change of a status has this in its `WHERE`. It may run in the host's transaction. */
export function mayMoveTo(next: ApprovalStatus): Condition {
  return condition`${c.status} = ANY (${textArray(statusesBefore(next))})`;
}

function readsOf(filter: Filter<ProposalEntity>): ProposalReads {
  const found = PROPOSALS.where(filter);
  return {
    proposal: firstRow(found.select('*', FOUND)),
    invocationId: found.select(['invocationId']),
  };
}

/** No one has voted on it, and it has not escalated, since it was read. */
export function isAsRead({ id, decisions, policy }: StoredProposal): Condition {
  return PROPOSALS.matches(
    { id, status: 'pending' },
    condition`json_array_length(${c.decisions}) = ${decisions.length}`,
    condition`${c.policy} ->> 'id' = ${policy.id}`,
  );
}

/** The owner of the turn that waits for it has had no notification of it yet. */
export function isOwnerUntold(proposal: FoundProposal): boolean {
  return isAwaitedByPerson(proposal) && proposal.remindAt !== null;
}

/** Keeps a proposal from closing in silence when its owner was notified after it was read. */
export function isOwnerToldAsRead(proposal: FoundProposal): Condition {
  return isOwnerUntold(proposal) ? PROPOSALS.matches({ remindAt: otherThan(null) }) : ALWAYS;
}

export function reminderUnder({
  remindAfterMs,
  lifetimeMs,
}: RecordedPolicy): Expression<Date> | null {
  return remindAfterMs < lifetimeMs ? fromNow(remindAfterMs) : null;
}

/** None of its reads checks who may see a proposal. */
@Injectable()
export class ProposalsRepository {
  private latestFeedback: LatestFeedback = () =>
    query`SELECT NULL AS category, NULL AS text, NULL::timestamptz AS given_at WHERE false`;

  constructor(
    private readonly database: Database,
    private readonly calls: ToolCallsRepository,
  ) {
    database.register(ProposalEntity);
  }

  /** Feedback is an area above this one, so it registers its query here at start-up. */
  readFeedbackWith(latestFeedback: LatestFeedback): void {
    this.latestFeedback = latestFeedback;
  }

  byId(id: string | null): ProposalReads {
    return readsOf({ id: id ?? NO_ID });
  }

  /** The one that a turn with these calls waits for. A consultation's is in another conversation. */
  awaitedBy(callIds: Query): ProposalReads {
    return readsOf({ invocationId: oneOf(callIds), status: 'pending', mode: 'inline' });
  }

  readOfCalls(callIds: Query): Read<StoredProposal[]> {
    return allRows(
      PROPOSALS.where({ invocationId: oneOf(callIds) })
        .orderBy('revision')
        .select(),
    );
  }

  async find(id: string | null): Promise<FoundProposal | undefined> {
    return (await this.database.read({ proposal: this.byId(id).proposal })).proposal;
  }

  /** Reads both at one moment, and throws if there is no such proposal. */
  async requireWithCall(id: string): Promise<{ proposal: FoundProposal; call: ToolCall }> {
    const asked = this.byId(id);
    const { proposal, call } = await this.database.read({
      proposal: asked.proposal,
      call: this.calls.read(asked.invocationId),
    });
    if (!proposal || !call) throw new AssistantError('assistant-approval-not-found');
    return { proposal, call };
  }

  async findOpenId(openKey: string | null): Promise<string | undefined> {
    if (openKey === null) return undefined;
    const open = await this.database.using(ProposalEntity, (proposals) =>
      proposals.findOne({ select: { id: true }, where: { openKey, status: In(OPEN_STATUSES) } }),
    );
    return open?.id;
  }

  /** The keys of what is open in the conversation: of each proposal, and of each step of a plan. */
  async findOpenKeys(conversationId: string): Promise<Set<string | null>> {
    const open = await this.database.rows(query<Pick<ProposalEntity, 'openKey'>>`
      SELECT coalesce(step ->> 'openKey', ${c.openKey}) AS "openKey"
      FROM ${PROPOSALS} LEFT JOIN LATERAL json_array_elements(${c.steps}) step ON true
      WHERE ${PROPOSALS.matches({ conversationId, undoOf: null, status: oneOf(OPEN_STATUSES) })}`);
    return new Set(open.map(({ openKey }) => openKey));
  }

  /** The slots that someone's pending proposals from consultations hold. */
  async slotsOf(tenantId: string, askerId: string): Promise<number[]> {
    const held = PROPOSALS.where(
      { tenantId, status: 'pending', askerSlot: otherThan(null) },
      condition`${c.consultation} ->> 'askerId' = ${askerId}`,
    );
    const rows = await this.database.rows(held.select(['askerSlot']));
    return rows.flatMap(({ askerSlot }) => askerSlot ?? []);
  }

  readByIds(ids: string[]): Read<FoundProposal[]> {
    return allRows(
      PROPOSALS.where({ id: oneOf(ids) })
        .orderBy('expiresAt', 'id')
        .select('*', FOUND),
    );
  }

  readPendingIn(threadId: string): Read<ProposalOutline[]> {
    const pending = PROPOSALS.where({ conversationId: threadId }, IS_OUTSIDE_CHATS, IS_PENDING);
    return allRows(pending.orderBy('createdAt', 'id').select(OUTLINE));
  }

  readPendingOn(tenantId: string, subjectType: string, ids: string[]): Read<ProposalOutline[]> {
    const isOnOne = anyOf(
      PROPOSALS.matches({ subjectType, subjectId: oneOf(ids) }),
      isPlanOver(ids.map((id) => ({ type: subjectType, id }))),
    );
    const pending = PROPOSALS.where({ tenantId }, isOnOne, IS_PENDING, not(IS_PRIVATE));
    return allRows(pending.select(OUTLINE));
  }

  /** Those that still need something: a decision, their execution, or someone to resolve them. */
  readUnsettledIn(threadIds: Query): Read<FoundProposal[]> {
    const unsettled = PROPOSALS.where(
      { conversationId: oneOf(threadIds), status: oneOf([...OPEN_STATUSES, 'execution-unknown']) },
      IS_OUTSIDE_CHATS,
      not(FOUND.hasExpired),
    );
    return allRows(unsettled.orderBy('expiresAt', 'id').select('*', FOUND));
  }

  pageOfThread(
    threadId: string,
    page: Required<PageQuery>,
  ): { items: Read<FoundProposal[]>; total: Read<number> } {
    const all = PROPOSALS.where({ conversationId: threadId }, IS_OUTSIDE_CHATS);
    const items = all.orderBy('-createdAt', 'id').page(page).select('*', FOUND);
    return { items: allRows(items), total: all.count() };
  }

  /**
   * Newest first. A proposal that ended in another way counts once someone has given feedback on it. A
   * reason that was given in a private chat stays there. One that is `executed` is an undo.
   */
  readRejections(threadId: string, limit: number, windowMs: number): Read<Rejection[]> {
    const isDropped = PROPOSALS.matches({
      undoOf: null,
      status: oneOf(['rejected', 'superseded', 'expired', 'withdrawn', 'stale']),
    });
    const isUndo = PROPOSALS.matches({ undoOf: otherThan(null), status: 'executed' });
    const given = expression<string>`coalesce((
      SELECT string_agg((step ->> 'toolId') || ' ' || (step ->> 'arguments'), ', ')
      FROM json_array_elements(${c.steps}) step), ${c.arguments})`;
    const judgedAt = expression<Date>`coalesce(${c.decidedAt}, said.at)`;
    return allRows(query<Rejection>`
      SELECT ${PROPOSALS.columns(['toolId', 'classification', 'status'])}, said.feedback,
        left(${given}, ${MAX_PREVIEW_CHARS + 1}) AS arguments,
        CASE WHEN ${c.consultation} ->> 'chatId' IS NULL THEN ${c.reason} END AS reason
      FROM ${PROPOSALS}, LATERAL (
        SELECT json_agg(json_build_object('category', category, 'text', text)) AS feedback, max(given_at) AS at
        FROM (${this.latestFeedback(c.id, MAX_FEEDBACK_PER_REJECTION)}) latest) said
      WHERE ${PROPOSALS.matches({ conversationId: threadId }, IS_OUTSIDE_CHATS)}
        AND (${isUndo} OR ${isDropped} AND (${c.status} = 'rejected' OR said.at IS NOT NULL))
        AND ${judgedAt} > ${fromNow(-windowMs)}
      ORDER BY ${judgedAt} DESC LIMIT ${limit}`);
  }

  /** What an edit has replaced does not count twice. */
  countOfRun(runId: Expression<string>): Expression<number> {
    return expression`(${PROPOSALS.where({ runId, revision: 1 }).count().query})`;
  }

  /** What an edit has replaced, or its asker has left to others, does not count twice. */
  countOfConsultation(consultationId: Expression<string>): Expression<number> {
    return expression`(SELECT count(*) FROM ${PROPOSALS} WHERE ${c.consultation} IS NOT NULL
      AND ${c.consultation} ->> 'id' = ${consultationId}::text AND ${c.status} <> 'superseded')`;
  }

  /** Those whose expiry or reminder is due. One that a person's turn waits for expires with that turn. */
  async findDueIds(exceptIds: string[], limit: number): Promise<string[]> {
    const due = PROPOSALS.where(
      { status: 'pending', id: noneOf(exceptIds) },
      anyOf(
        PROPOSALS.matches(
          { expiresAt: atMost(NOW) },
          not(condition`${c.origin} <> 'run' AND ${c.mode} = 'inline'`),
        ),
        PROPOSALS.matches({ remindAt: atMost(NOW) }),
      ),
    );
    return (await this.database.rows(due.limit(limit).select(['id']))).map(({ id }) => id);
  }

  /**
   * It loses the race if the same is already open, its asker's slot is taken, or it is stored already.
   * One that a person's turn waits for has no reminder, and its column holds `tellOwnerAt` instead.
   */
  insert(
    draft: DraftProposal,
    expiresAt: Expression<Date> | Date,
    tellOwnerAt: Expression<Date> | null = null,
  ): Write {
    return PROPOSALS.insert({
      ...draft,
      createdAt: NOW,
      remindAt: isAwaitedByPerson(draft) ? tellOwnerAt : reminderUnder(draft.policy),
      expiresAt,
      decidedAt: draft.decidedBy === null ? null : NOW,
    })
      .expecting(...PROPOSALS.uniqueIndexes)
      .asWrite();
  }

  /** Its lock makes an erasure of the reason wait. */
  stillHasReason(id: string): Condition {
    return PROPOSALS.where({ id, reason: otherThan(null) })
      .lockFor('SHARE')
      .exists();
  }

  /**
   * Once it is approved, a proposal moves only together with its call, whose fence is the guard. One
   * that is opened again, to run once more, may meet a newer proposal of the same.
   */
  follow(id: string | null, status: ApprovalStatus, reason?: { text: string; by: string }): Write {
    return PROPOSALS.where({ id: id ?? NO_ID }, mayMoveTo(status))
      .update({ status, reason: reason?.text, reasonBy: reason?.by })
      .expecting('proposals_open_once')
      .asWrite();
  }

  evidence(id: string | null, invocationId: string, hash: string): Query<Evidence> {
    return PROPOSALS.where(
      {
        id: id ?? NO_ID,
        invocationId,
        hash,
        status: oneOf(['approved', 'executing']),
        decidedBy: otherThan(null),
      },
      condition`json_array_length(${c.decisions}) >= (${c.policy} ->> 'quorum')::int`,
    ).select(['decisions']);
  }
}
