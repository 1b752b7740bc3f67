import { PROPOSALS_VIEW as PROPOSALS } from '../../approvals/index.js';
import { CONVERSATIONS_VIEW as CONVERSATIONS } from '../../conversations/index.js';
import { AUDIT_VIEW as EVENTS, PEOPLE_VIEW as PEOPLE, visibleTo } from '../../governance/index.js';
import {
  type Actor,
  allOf,
  ALWAYS,
  anyOf,
  type Condition,
  condition,
  expression,
  type Expression,
  ifGiven,
  list,
  oneOf,
  query,
  type Query,
} from '../../platform/index.js';
import { type AuditDetails, auditDetailsSchema, type AuditQuery } from '../../wire.js';

type Id = Expression<string | null>;
type IdTest = (id: Id) => Condition;
type NamedAgent = { id: string; displayName: string };

const event = EVENTS.c;
const ID_FIELDS = auditDetailsSchema.keyof().options.filter((field) => field.endsWith('Id'));

const detail = (field: keyof AuditDetails): Id => expression`(${event.details} ->> ${field}::text)`;

function equals(wanted: string | undefined): IdTest {
  return (id) => (wanted === undefined ? ALWAYS : condition`${id} = ${wanted}::text`);
}

function startsWith(typed: string): IdTest {
  return (id) => condition`starts_with(lower(${id}), lower(${typed}::text))`;
}

/**
 * Whether the event's tenant and this id are among the rows, which have a tenant and an id. The rows become
 * the keys of one object: with `IN`, PostgreSQL reads them again for each event once it expects many.
 */
function isAmong(id: Id, ...sources: Query[]): Condition {
  return condition`(
    SELECT jsonb_object_agg(length(tenant) || ':' || tenant || id, true)
    FROM (${list(sources, ' UNION ALL ')}) known (tenant, id) WHERE id IS NOT NULL
  ) -> (length(${event.tenantId}) || ':' || ${event.tenantId} || ${id}) IS NOT NULL`;
}

/**
 * Most events name only their thread or proposal. Which of those are a subject's is asked both of their own
 * tables and of the events that name the subject, since erasure and retention may have emptied either.
 */
function isAboutSubject(reader: Actor, isType: IdTest, isId: IdTest): Condition {
  const isSubject = (type: Id, id: Id) => allOf(isType(type), isId(id));
  const refersToIt = (reference: Expression<unknown>) =>
    isSubject(expression`(${reference} ->> 'type')`, expression`(${reference} ->> 'id')`);
  const namesIt = isSubject(detail('subjectType'), detail('subjectId'));
  const audited = (field: keyof AuditDetails, types: string[]) =>
    EVENTS.where({ type: oneOf(types) }, visibleTo(reader), namesIt).select(['tenantId'], {
      id: detail(field),
    });

  const [thread, proposal] = [CONVERSATIONS.c, PROPOSALS.c];
  const threads = CONVERSATIONS.where(
    { kind: 'thread' },
    visibleTo(reader),
    isSubject(thread.subjectType, thread.subjectId),
  ).select(['tenantId'], { id: expression`${thread.id}::text` });
  const steps = query`SELECT FROM jsonb_array_elements(${proposal.subjects}) step WHERE ${refersToIt(expression`step`)}`;
  const proposals = PROPOSALS.where(
    {},
    visibleTo(reader),
    anyOf(
      isSubject(proposal.subjectType, proposal.subjectId),
      refersToIt(proposal.target),
      condition`${proposal.subjects} IS NOT NULL AND EXISTS (${steps})`,
    ),
  ).select(['tenantId'], { id: expression`${proposal.id}::text` });

  const inputs = audited('conversationId', ['TriggerReceived', 'ConsultationStarted']);
  return anyOf(
    namesIt,
    isAmong(detail('conversationId'), threads, inputs),
    isAmong(detail('approvalId'), proposals, audited('approvalId', ['ApprovalRequested'])),
  );
}

function idsOfAgents(agents: NamedAgent[], typed: string): string[] {
  const text = typed.toLowerCase();
  return agents
    .filter(
      ({ id, displayName }) => id.startsWith(text) || displayName.toLowerCase().includes(text),
    )
    .map(({ id }) => id);
}

/** The actor is a person, or an agent that acts by itself. */
function isByActor(reader: Actor, agents: NamedAgent[], typed: string): Condition {
  const hasName = condition`strpos(lower(${PEOPLE.c.name}), lower(${typed}::text)) > 0`;
  const people = PEOPLE.where({}, visibleTo(reader), hasName).select(['tenantId', 'actorId']);
  return anyOf(
    startsWith(typed)(event.actorId),
    isAmong(event.actorId, people),
    EVENTS.matches({ actorId: oneOf(idsOfAgents(agents, typed).map((id) => `agent:${id}`)) }),
  );
}

/** Blanks around typed text mean nothing, and neither does a text of only blanks. */
function ifTyped(text: string | undefined, test: (typed: string) => Condition): Condition {
  const typed = text?.trim();
  return typed ? test(typed) : ALWAYS;
}

/** All filters of the audit but its period. */
export function fitsFilters(reader: Actor, asked: AuditQuery, agents: NamedAgent[]): Condition {
  const { subjectType, subjectId } = asked;
  const isOnSubject = (isId: IdTest) => isAboutSubject(reader, equals(subjectType), isId);
  const isTypeAlone = subjectType !== undefined && !asked.subject?.trim();
  return EVENTS.matches(
    { type: ifGiven(asked.type), agentId: ifGiven(asked.agentId), actorId: ifGiven(asked.actorId) },
    ...(['runId', 'approvalId', 'turnId', 'conversationId'] as const).map((field) =>
      equals(asked[field])(detail(field)),
    ),
    subjectId !== undefined || isTypeAlone ? isOnSubject(equals(subjectId)) : ALWAYS,
    ifTyped(asked.actor, (typed) => isByActor(reader, agents, typed)),
    ifTyped(asked.run, (typed) => startsWith(typed)(detail('runId'))),
    ifTyped(asked.approval, (typed) => startsWith(typed)(detail('approvalId'))),
    ifTyped(asked.subject, (typed) => isOnSubject(startsWith(typed))),
    ifTyped(asked.search, (typed) =>
      anyOf(
        EVENTS.matches({ agentId: oneOf(idsOfAgents(agents, typed)) }),
        ...[
          expression<string>`${event.id}::text`,
          event.tenantId,
          event.agentId,
          ...ID_FIELDS.map(detail),
        ].map(startsWith(typed)),
        isByActor(reader, agents, typed),
        isOnSubject(startsWith(typed)),
      ),
    ),
  );
}
