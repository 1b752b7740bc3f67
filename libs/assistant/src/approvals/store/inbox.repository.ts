import { Injectable } from '@nestjs/common';
import { isAtLeast, ROLES, SubjectMembers, type SubjectReference } from '../../governance/index.js';
import {
  type Actor,
  allRows,
  ALWAYS,
  anyOf,
  type Condition,
  condition,
  type Expression,
  expression,
  firstRow,
  ifGiven,
  json,
  list,
  not,
  oneOf,
  paging,
  type Query,
  query,
  type Read,
  type Selection,
  tenantKey,
} from '../../platform/index.js';
import { TOOL_CALLS_VIEW } from '../../tools/index.js';
import type { InboxQuery, PageQuery, Role } from '../../wire.js';
import { IS_PENDING, IS_PRIVATE, isPlanOver } from './proposals.repository.js';
import {
  OUTLINE,
  type ProposalEntity,
  type ProposalOutline,
  PROPOSALS,
  type StoredProposal,
} from './tables.js';

/** The proposals with one agent and one list of approvers. There are few of these, however many proposals. */
export type Audience = { key: string } & Pick<StoredProposal, 'origin' | 'agentId' | 'policy'>;

/** Where the actor is among the approvers. */
export interface Reach {
  /** The keys of audiences, by the role on a proposal's subject that the actor needs. */
  byRole: Record<Role, string[]>;
  /** The keys of those that admit the actor by a policy, and so also where there is no subject. */
  byPolicy: string[];
  /** The keys of those whose agent the actor may see. */
  visible: string[];
  /** As the resolvers have them now, for the subjects that they were asked about. */
  standings: (SubjectReference & { role: Role })[];
  /** Then `standings` has every subject under which a proposal that is asked for can be found. */
  isOfOneSubject: boolean;
  /** The tools whose policy the actor fails, and whose calls they cannot decide as an initiator. */
  forbiddenToolIds: string[];
}

/**
 * Hosts announce a change of role with `refreshMembers`. For one that does not, this many subjects on
 * which the snapshot gives too low a role are checked live. All of them would make a reader's inbox slow.
 */
const MAX_RECHECKED_SUBJECTS = 200;

const { c } = PROPOSALS;

// These must stay as the indexes `proposals_by_audience`, `proposals_for_initiators` and `proposals_to_attend` have them.
const AUDIENCE = expression<string>`md5(CASE WHEN ${c.origin} IN ('chat', 'mcp') THEN '' ELSE ${c.agentId} END || (${c.policy} ->> 'approvers'))`;
const IS_FOR_INITIATORS = condition`${c.ownerId} IS NULL AND (${c.policy} -> 'approvers')::jsonb @> '[{"initiator": true}]'`;
const NEEDS_A_PERSON = condition`${c.status} IN ('pending', 'execution-unknown')`;
// And these as the indexes `proposals_settled_by_…` have them. One that was replaced is told by its successor.
const IS_SETTLED = condition`${c.status} NOT IN ('pending', 'superseded')`;
const IS_SHARED_AND_SETTLED = condition`${IS_SETTLED} AND ${not(IS_PRIVATE)}`;

/** A withdrawal leaves no time in the row. */
const SETTLED_AT = expression<Date>`coalesce(${c.decidedAt},
  CASE ${c.status} WHEN 'expired' THEN ${c.expiresAt} ELSE ${c.createdAt} END)`;

/**
 * Finds what may be in an inbox without reading the proposals that the person cannot decide. It only
 * narrows the search: `DecisionRights` judges each proposal that it finds.
 */
@Injectable()
export class InboxRepository {
  constructor(private readonly members: SubjectMembers) {}

  /** It skips through the index from one audience to the next, however many proposals each has. */
  readAudiences(actor: Actor, asked: InboxQuery): Read<Audience[]> {
    const firstAfter = (key: Expression<string>): Query<Audience> =>
      PROPOSALS.where(
        { tenantId: tenantKey(actor) },
        hasStatus(asked),
        not(IS_PRIVATE),
        condition`${AUDIENCE} > ${key}`,
      )
        .orderBy(AUDIENCE)
        .limit(1)
        .select(['origin', 'agentId', 'policy'], { key: AUDIENCE });
    return allRows(query<Audience>`
      WITH RECURSIVE audience AS (
        (${firstAfter(expression`''`)})
        UNION ALL SELECT next.* FROM audience, LATERAL (${firstAfter(expression`audience.key`)}) next)
      SELECT * FROM audience`);
  }

  /** The subjects with proposals on which the snapshot may not show the actor's whole role. */
  readUnsureSubjects(
    actor: Actor,
    { subjectType, subjectId, status }: InboxQuery,
  ): Read<SubjectReference[]> {
    const isListed = status === 'decided' ? IS_SHARED_AND_SETTLED : NEEDS_A_PERSON;
    if (subjectType && subjectId) {
      const isOver = isPlanOver([{ type: subjectType, id: subjectId }]);
      const plans = PROPOSALS.where({ tenantId: tenantKey(actor) }, isListed, isOver);
      return allRows(query<SubjectReference>`
        SELECT ${subjectType}::text AS type, ${subjectId}::text AS id
        UNION ${plans.select(['subjectType', 'subjectId'])}`);
    }
    const firstOf = (type: Expression<string>, isWanted: Condition): Query =>
      PROPOSALS.where({ tenantId: tenantKey(actor), subjectType: type }, isListed, isWanted)
        .orderBy('subjectId')
        .limit(1)
        .select([], { type: c.subjectType, id: c.subjectId });
    return allRows(query<SubjectReference>`
      WITH RECURSIVE unlisted AS (
        SELECT first.* FROM unnest(${this.members.typesWithoutSnapshots}::text[]) given (type),
          LATERAL (${firstOf(expression`given.type`, ALWAYS)}) first
        UNION ALL SELECT next.* FROM unlisted,
          LATERAL (${firstOf(expression`unlisted.type`, condition`${c.subjectId} > unlisted.id`)}) next)
      SELECT * FROM unlisted UNION ALL (
        SELECT first.* FROM (${this.members.listing(actor, ['reader', 'participant'])}) listed,
          LATERAL (${firstOf(expression`listed.subject_type`, condition`${c.subjectId} = listed.subject_id`)}) first
        LIMIT ${MAX_RECHECKED_SUBJECTS})`);
  }

  /** Soonest expiry first. Each way of being an approver is a search of its own, with its own index. */
  readCandidates(actor: Actor, asked: InboxQuery, reach: Reach): Read<ProposalOutline[]> {
    const search: Search = (...conditions) =>
      matching(actor, asked, not(isBarred(actor, reach)), ...conditions).select(['id']);
    const searches = [
      search(PROPOSALS.matches({ ownerId: actor.id })),
      search(IS_FOR_INITIATORS, condition`${c.initiatorIds} @> ARRAY[${actor.id}::text]`),
      ...this.searchesAsApprover(actor, reach, search),
    ];
    const found = PROPOSALS.where({ id: oneOf(query`${list(searches, ' UNION ALL ')}`) });
    return allRows(found.orderBy('expiresAt', 'id').select(OUTLINE));
  }

  /** One page of what the actor decided, asked for or could have decided, the latest first. It reads nobody else's. */
  readSettled(
    actor: Actor,
    asked: InboxQuery & Required<PageQuery>,
    reach: Reach,
  ): Read<{ ids: string[]; total: number } | undefined> {
    const hasEveryRole = condition`${c.subjects} IS NULL OR ${c.ownerId} = ${actor.id} OR NOT EXISTS (
      SELECT FROM jsonb_array_elements(${c.subjects}) step
      WHERE step <> 'null' AND step ->> 'type' <> ALL (${this.members.typesWithoutSnapshots}::text[])
        AND (step ->> 'type', step ->> 'id') NOT IN (SELECT subject_type, subject_id FROM readable))`;
    const search: Search = (...conditions) =>
      matching(actor, asked, hasEveryRole, ...conditions).select(['id'], { at: SETTLED_AT });
    const tookPart = anyOf(
      condition`${c.initiatorIds} @> ARRAY[${actor.id}::text]`,
      condition`${c.decisions}::jsonb @> ${json([{ actorId: actor.id }])}::jsonb`,
    );
    const mayRead = anyOf(
      PROPOSALS.matches({ subjectType: null }),
      condition`(${c.subjectType}, ${c.subjectId}) IN (${this.subjectsWith(actor, ROLES, reach)})`,
    );
    const wasForApprovers = condition`${c.consultation} ->> 'route' IS DISTINCT FROM 'asker-decides'`;
    const searches = [
      search(PROPOSALS.matches({ ownerId: actor.id })),
      // As a test of its result, the audience cannot draw the planner away from the index of people.
      search(not(IS_PRIVATE), tookPart, mayRead, condition`(${isFor(reach.visible)}) IS TRUE`),
      ...this.searchesAsApprover(actor, reach, (...more) => search(wasForApprovers, ...more)),
    ];
    return firstRow(query`
      WITH readable AS (${this.subjectsWith(actor, ROLES, { ...reach, isOfOneSubject: false })}),
        settled AS MATERIALIZED (${list(searches, ' UNION ')})
      SELECT ARRAY(SELECT id FROM settled ORDER BY at DESC, id ${paging(asked)}) AS ids,
        (SELECT count(*) FROM settled) AS total`);
  }

  private searchesAsApprover(actor: Actor, reach: Reach, search: Search): Query[] {
    const searchByRole = (needed: Role): Query => {
      const roles = ROLES.filter((role) => isAtLeast(role, needed));
      const isOnOwn = condition`${c.subjectType} = own.subject_type AND ${c.subjectId} = own.subject_id`;
      // The OFFSET keeps the planner from turning this around, and starting from every proposal.
      return query`
        SELECT found.* FROM (${this.subjectsWith(actor, roles, reach)}) own,
          LATERAL (${search(isFor(reach.byRole[needed]), isOnOwn)} OFFSET 0) found`;
    };
    return [
      search(isFor(reach.byPolicy), PROPOSALS.matches({ subjectType: null })),
      ...ROLES.filter((role) => reach.byRole[role].length > 0).map(searchByRole),
    ];
  }

  private subjectsWith(actor: Actor, roles: readonly Role[], reach: Reach): Query {
    const standings = reach.standings.filter(({ role }) => roles.includes(role));
    const confirmed = query`SELECT type AS subject_type, id AS subject_id
      FROM json_to_recordset(${json(standings)}) AS confirmed (type text, id text)`;
    return reach.isOfOneSubject
      ? confirmed
      : query`${this.members.listing(actor, roles)} UNION ${confirmed}`;
  }
}

type Search = (...conditions: Condition[]) => Query;

function matching(
  actor: Actor,
  asked: InboxQuery,
  ...conditions: Condition[]
): Selection<ProposalEntity> {
  const wanted = { tenantId: tenantKey(actor), agentId: ifGiven(asked.agentId) };
  return PROPOSALS.where(wanted, isAbout(asked), hasStatus(asked), ...conditions);
}

function isAbout({ subjectType: type, subjectId: id }: InboxQuery): Condition {
  if (type === undefined && id === undefined) return ALWAYS;
  return anyOf(
    PROPOSALS.matches({ subjectType: ifGiven(type), subjectId: ifGiven(id) }),
    isPlanOver([{ type, id }]),
  );
}

function isFor(audienceKeys: string[]): Condition {
  return condition`${not(IS_PRIVATE)} AND ${AUDIENCE} = ANY (${audienceKeys}::text[])`;
}

function hasStatus({ status }: InboxQuery): Condition {
  if (status === 'decided') return IS_SETTLED;
  return status === 'execution-unknown' ? condition`${c.status} = 'execution-unknown'` : IS_PENDING;
}

/** The actor has voted on it, or asked for it and is not allowed to decide it. */
function isBarred({ id }: Actor, { forbiddenToolIds }: Reach): Condition {
  const wouldGainRight = PROPOSALS.matches(
    { ownerId: null, toolId: oneOf(forbiddenToolIds) },
    condition`${c.policy} ->> 'allowBorrowedRights' IS DISTINCT FROM 'true'`,
    condition`${TOOL_CALLS_VIEW.where({ id: c.invocationId }).value('actorId')} <> ${id}`,
  );
  return anyOf(
    condition`${id} = ANY (${c.initiatorIds}) AND (${wouldGainRight} OR (${c.policy} ->> 'fourEyes')::boolean)`,
    condition`${c.status} = 'pending' AND ${c.decisions}::jsonb @> ${json([{ actorId: id }])}::jsonb`,
  );
}
