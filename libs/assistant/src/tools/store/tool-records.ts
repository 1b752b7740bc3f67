import { Injectable, Logger } from '@nestjs/common';
import {
  type ActorKey,
  type AgentMove,
  alongside,
  among,
  type AreaRecords,
  ERASED,
  type ErasurePart,
  exportOf,
  type ExportSource,
  type Finds,
  type FoundIds,
  RecordRegistry,
  Retention,
  ROWS_PER_BATCH,
  type SubjectKey,
  type SubjectReference,
  untilNoneLeft,
} from '../../governance/index.js';
import {
  ALWAYS,
  anyOf,
  below,
  type Condition,
  condition,
  Database,
  expression,
  type Expression,
  type Filter,
  Lifecycle,
  list,
  not,
  oneOf,
  otherThan,
  type Query,
  query,
  sql,
  type Write,
} from '../../platform/index.js';
import { PLAN_TOOL_ID } from '../calls/plan.js';
import { rejected } from '../calls/tool-outcome.js';
import { ToolCatalog } from '../catalog/tool-catalog.service.js';
import { TOOL_CALLS, type ToolCallEntity } from './tables.js';

const { c } = TOOL_CALLS;

/** `reference` is JSON with a type and an id. */
export function refersTo(
  { type, id }: SubjectReference,
  reference: Expression<unknown>,
): Condition {
  return condition`${reference} ->> 'type' = ${type} AND ${reference} ->> 'id' = ${id}`;
}

export function isCallOn(subject: SubjectKey): Condition {
  return TOOL_CALLS.matches({ tenantId: subject.tenantId }, refersTo(subject, c.subject));
}

/** What a person is not shown in a conversation, they are not given in an export. */
export function unlessSensitive(
  value: Expression<string | null>,
  classification: Expression<ToolCallEntity['classification']>,
  isTheirs = ALWAYS,
): Expression<string | null> {
  return expression`CASE WHEN ${isTheirs} AND ${classification} NOT IN ('confidential', 'restricted') THEN ${value} END`;
}

/** The result of a rejected call repeats the reason that was given. */
export function eraseRejectionReasons(callIds: Query): Query {
  const calls = TOOL_CALLS.where(
    { status: 'rejected' },
    anyOf(
      TOOL_CALLS.matches({ id: among(callIds) }),
      TOOL_CALLS.matches({ planId: among(callIds) }),
    ),
  );
  return calls.update({ result: rejected(undefined).result }).alone();
}

/** The result goes too, since it may repeat the arguments. */
export function eraseArguments(callIds: Query): Query {
  const result = expression<string | null>`CASE
    WHEN ${c.result} IS NULL OR ${c.status} = 'rejected' THEN ${c.result}
    WHEN ${c.status} = 'succeeded' THEN ${JSON.stringify(ERASED)} ELSE ${ERASED} END`;
  return TOOL_CALLS.where({ id: among(callIds) })
    .update({ arguments: '{}', preview: null, result, display: null })
    .alone();
}

function idsOf(filter: Filter<ToolCallEntity>, ...more: Condition[]): Query {
  return TOOL_CALLS.where(filter, ...more).select(['id']);
}

function turnsOf(callIds: Query): Query {
  return TOOL_CALLS.where({ id: among(callIds) }).select(['turnId']);
}

@Injectable()
export class ToolRecords implements AreaRecords {
  readonly expire: AreaRecords['expire'] = {
    conversationDays: (cutoff) => this.deleteOld({ conversationId: null }, cutoff),
    categoryDays: (cutoff, retentionCategory) => this.deleteOld({ retentionCategory }, cutoff),
  };

  constructor(
    private readonly registry: RecordRegistry,
    private readonly database: Database,
    private readonly catalog: ToolCatalog,
    retention: Retention,
    lifecycle: Lifecycle,
  ) {
    registry.add(this);
    for (const category of retention.categories)
      lifecycle.on('start', () => this.warnIfUnused(category));
  }

  /** A call without a turn was made over MCP, or by a consulted agent. */
  findActor({ tenantId, actorId }: ActorKey, ids: FoundIds): Finds {
    const consultation = expression`${c.thread} -> 'consultation'`;
    return {
      calls: () => [
        idsOf({ turnId: oneOf(ids('ownWork')) }),
        idsOf(
          { turnId: null, tenantId },
          anyOf(
            condition`coalesce(${consultation} ->> 'askerId', ${c.actorId}) = ${actorId}`,
            condition`(${consultation} ->> 'askingRunId')::uuid IN (${ids('workInThreads')})`,
          ),
        ),
      ],
      work: () => [turnsOf(ids('calls'))],
    };
  }

  findSubject(subject: SubjectKey, ids: FoundIds): Finds {
    const isInItsThread = refersTo(subject, expression`${c.thread} -> 'subject'`);
    const reference = JSON.stringify([{ type: subject.type, id: subject.id }]);
    const hasItsValues = TOOL_CALLS.matches(
      { tenantId: subject.tenantId },
      anyOf(
        condition`(${c.preview} -> 'subjects')::jsonb @> ${reference}::text::jsonb`,
        condition`(${c.preview} -> 'effect' -> 'subjects')::jsonb @> ${reference}::text::jsonb`,
      ),
    );
    return {
      calls: () => [
        idsOf({}, hasItsValues),
        idsOf({ planId: oneOf(idsOf({}, hasItsValues)) }),
        idsOf({ id: oneOf(TOOL_CALLS.where({}, hasItsValues).select(['planId'])) }),
        idsOf({ conversationId: among(ids('conversations')) }),
        idsOf({}, isCallOn(subject)),
        // A plan's proposal repeats the arguments of its steps.
        idsOf({ id: oneOf(TOOL_CALLS.where({}, isCallOn(subject)).select(['planId'])) }),
        idsOf({ turnId: null, tenantId: subject.tenantId }, isInItsThread),
      ],
      work: () => [turnsOf(ids('calls'))],
    };
  }

  exportActor(actor: ActorKey): ExportSource[] {
    return [
      exportOf('tool-call', TOOL_CALLS, {
        where: TOOL_CALLS.matches({ ...actor, toolId: otherThan(PLAN_TOOL_ID) }),
        columns: [
          'id',
          'conversationId',
          'agentId',
          'toolId',
          'channel',
          'status',
          'resultCode',
          'startedAt',
        ],
        computed: {
          arguments: unlessSensitive(c.arguments, c.classification),
          result: unlessSensitive(c.result, c.classification),
          display: unlessSensitive(c.display, c.classification),
        },
        key: ['id'],
      }),
    ];
  }

  eraseActor(_actor: ActorKey, ids: FoundIds): ErasurePart {
    return this.erase(ids);
  }

  eraseSubject(_subject: SubjectKey, ids: FoundIds): ErasurePart {
    return this.erase(ids);
  }

  /** A call has no end while its proposal is open, and a decision does not touch the conversation. */
  keepsConversation(conversationId: Expression<string>, cutoff: Expression<Date>): Condition[] {
    const isRecent = condition`${c.endedAt} IS NULL OR ${c.endedAt} >= ${cutoff}`;
    return [TOOL_CALLS.where({ conversationId }, isRecent).exists()];
  }

  moveAgent({ from, to, applies }: AgentMove): Record<string, Write> {
    return {
      toolCalls: TOOL_CALLS.where({ agentId: from }, applies).update({ agentId: to }).asWrite(),
    };
  }

  /** It is probably misspelt. It is no error, because the calls of a removed tool have to go too. */
  private warnIfUnused(category: string): void {
    if (this.catalog.tools.some(({ retentionCategory }) => retentionCategory === category)) return;
    new Logger('Assistant').warn(`retention.categoryDays: no tool has the category "${category}".`);
  }

  private erase(ids: FoundIds): ErasurePart {
    const batch = this.deleteCalls(query`(${ids('calls')}) LIMIT ${ROWS_PER_BATCH}`);
    return { steps: { deleteCalls: () => untilNoneLeft(() => this.database.rows(batch)) } };
  }

  private deleteOld(filter: Filter<ToolCallEntity>, cutoff: Expression<Date>): Query {
    const kept = this.registry.collect((area) => area.keepsCall?.());
    const old = TOOL_CALLS.where({ ...filter, endedAt: below(cutoff) }, ...kept.map(not));
    return this.deleteCalls(
      old.orderBy('endedAt').limit(ROWS_PER_BATCH).lockFor('UPDATE SKIP LOCKED').select(['id']),
    );
  }

  /** Their proposals, questions and feedback follow by cascade. */
  private deleteCalls(ids: Query): Query {
    const deletion = TOOL_CALLS.where({ id: oneOf(ids) })
      .delete()
      .alone(['turnId']);
    const turnIds = query`SELECT turn_id FROM deleted`;
    const copies = this.registry.collect((area) => area.withDeletedCalls?.(turnIds));
    return query`WITH ${list([sql`deleted AS (${deletion})`, ...alongside(copies)])} SELECT FROM deleted`;
  }
}
