import { Injectable } from '@nestjs/common';
import { PROPOSALS_VIEW, type StoredProposal } from '../../approvals/index.js';
import { Audit, originOf, storedNameOf } from '../../governance/index.js';
import {
  allOf,
  allRows,
  ALWAYS,
  type Caller,
  condition,
  countOf,
  Database,
  ifGiven,
  NO_CONDITION,
  paging,
  query,
  sql,
  type Sql,
} from '../../platform/index.js';
import { displayNameOf, isSensitive, ToolCatalog } from '../../tools/index.js';
import type {
  FeedbackExportLine,
  FeedbackItem,
  FeedbackQuery,
  FeedbackSummary,
  Page,
  PageQuery,
} from '../../wire.js';
import { type Circumstances, toFeedback } from './feedback.repository.js';
import {
  IS_NOT_PRIVATE,
  isSelected,
  type Selection,
  WAS_APPROVED,
  WAS_REJECTED,
} from './proposal-selection.js';
import { FEEDBACK, FeedbackEntity } from './tables.js';

/** Larger batches are a little faster, but 100 rows raise the peak of memory by 100 MB. */
const BATCH_SIZE = 10;

const proposal = PROPOSALS_VIEW.c;
const JOINED = sql`${PROPOSALS_VIEW} JOIN ${FEEDBACK} ON ${FEEDBACK.c.approvalId} = ${proposal.id}`;

const SAID = FEEDBACK.as('said');
/**
 * Each proposal with its feedback. Whoever rejected it with a reason and gave no feedback has a row too,
 * unless it arose in their own chat. That row is read from the proposal, so it goes when the reason is erased.
 */
const WITH_ALL_SAID = sql`${PROPOSALS_VIEW} CROSS JOIN LATERAL (
  ${FEEDBACK.where({ approvalId: proposal.id }).select(['id', 'approvalId', 'actorId', 'category', 'text', 'givenAt'])}
  UNION ALL
  SELECT ${proposal.id}, ${proposal.id}, ${proposal.reasonBy}, NULL, NULL, ${proposal.decidedAt}
  WHERE ${WAS_REJECTED} AND ${proposal.reason} <> '' AND ${proposal.reasonBy} IS NOT NULL
    AND ${proposal.reasonBy} IS DISTINCT FROM ${proposal.ownerId}
    AND NOT ${FEEDBACK.where({ approvalId: proposal.id, actorId: proposal.reasonBy }).exists()}) said`;
const COLUMNS = sql`${SAID.columns('*', { proposedAt: proposal.createdAt, actorName: storedNameOf(proposal.tenantId, SAID.c.actorId) })},
  ${PROPOSALS_VIEW.columns(['tenantId', 'divisionId', 'agentId', 'agentVersion', 'toolId'])},
  ${PROPOSALS_VIEW.columns(['subjectType', 'subjectId', 'status', 'reason', 'reasonBy', 'classification', 'presentation'])}`;
const NEWEST_FIRST = sql`ORDER BY ${proposal.createdAt} DESC, ${proposal.id} DESC, ${SAID.c.actorId} DESC`;

export type FeedbackSelection = Selection & Pick<FeedbackQuery, 'category'> & { locale: string };

type ToolCounts = Omit<FeedbackSummary['items'][number], 'displayName'>;

type FeedbackRow = Omit<FeedbackEntity, 'category'> &
  Pick<FeedbackItem, 'category' | 'reasonBy'> &
  Circumstances &
  Pick<StoredProposal, 'status' | 'reason' | 'classification' | 'presentation'> & {
    proposedAt: Date;
    actorName: string;
  };

type ExportRow = FeedbackRow &
  Pick<StoredProposal, 'arguments'> & {
    /** `proposedAt` to the microsecond. */
    position: string;
  };

function fromListed(selection: FeedbackSelection, more = ALWAYS): Sql {
  const isOfCategory = SAID.matches({ category: ifGiven(selection.category) });
  return sql`FROM ${WITH_ALL_SAID} WHERE ${allOf(isSelected(selection), IS_NOT_PRIVATE, isOfCategory, more)}`;
}

/** What administrators read of the feedback on an agent. */
@Injectable()
export class ReportsRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly catalog: ToolCatalog,
  ) {}

  async summary(selection: FeedbackSelection): Promise<FeedbackSummary['items']> {
    const selected = PROPOSALS_VIEW.where({}, isSelected(selection)).select(
      ['id', 'toolId', 'agentVersion', 'status'],
      {
        isApproved: WAS_APPROVED,
        isLeft: condition`${proposal.consultation} ->> 'leftAs' IS NOT NULL`,
      },
    );
    // With the array, feedback is looked up by proposal. A join with `selected` may scan the whole table.
    const counts = await this.database.rows(query<ToolCounts>`
      WITH selected AS MATERIALIZED (${selected}),
      said AS MATERIALIZED (
        SELECT ${PROPOSALS_VIEW.columns(['toolId', 'agentVersion'])}, ${FEEDBACK.columns(['category', 'actorId'])}
        FROM ${JOINED} WHERE ${FEEDBACK.c.approvalId} = ANY (ARRAY(SELECT id FROM selected))),
      counts AS (
        SELECT tool_id, agent_version, count(*) FILTER (WHERE is_approved)::int AS approved,
          count(*) FILTER (WHERE status = 'rejected')::int AS rejected,
          count(*) FILTER (WHERE status = 'expired')::int AS expired,
          count(*) FILTER (WHERE status = 'withdrawn')::int AS withdrawn,
          count(*) FILTER (WHERE status = 'superseded' AND NOT is_left)::int AS edited
        FROM selected GROUP BY tool_id, agent_version),
      categories AS (
        SELECT tool_id, agent_version, json_object_agg(category, times) AS categories
        FROM (SELECT tool_id, agent_version, category, count(*) AS times FROM said GROUP BY 1, 2, 3) counted
        GROUP BY tool_id, agent_version),
      people AS (
        SELECT tool_id, agent_version, count(DISTINCT actor_id)::int AS people FROM said GROUP BY tool_id, agent_version)
      SELECT counts.*, rejected::float8 / nullif(approved + rejected, 0) AS rejection_rate,
        coalesce(categories.categories, '{}') AS categories, coalesce(people.people, 0) AS people
      FROM counts LEFT JOIN categories USING (tool_id, agent_version) LEFT JOIN people USING (tool_id, agent_version)
      ORDER BY tool_id, agent_version`);
    return counts.map((row) => ({ ...row, displayName: this.toolNameIn(row, selection) }));
  }

  async page(
    selection: FeedbackSelection,
    asked: Required<PageQuery>,
  ): Promise<Page<FeedbackItem>> {
    const all = fromListed(selection);
    const { rows, total } = await this.database.read({
      rows: allRows(query<FeedbackRow>`SELECT ${COLUMNS} ${all} ${NEWEST_FIRST} ${paging(asked)}`),
      total: countOf(all),
    });
    return {
      items: rows.map((row) => toFeedbackItem(row, this.toolNameIn(row, selection))),
      total,
    };
  }

  /** The export is audited before its first line is read. */
  async export(
    caller: Caller,
    selection: FeedbackSelection,
    limit: number,
  ): Promise<AsyncIterable<string>> {
    await this.database.commit(NO_CONDITION, [
      this.audit.event('AdminAgentFeedbackExported', originOf(caller, selection.agentId), {}),
    ]);
    return this.lines(selection, limit);
  }

  private toolNameIn({ toolId }: { toolId: string }, { locale }: FeedbackSelection): string {
    return displayNameOf(this.catalog.get(toolId) ?? { id: toolId }, locale);
  }

  /** Reads a batch only when the last has been taken, and holds no connection in between. */
  private async *lines(selection: FeedbackSelection, limit: number): AsyncGenerator<string> {
    let isAfterLast = ALWAYS;
    for (let left = limit; left > 0; left -= BATCH_SIZE) {
      const batch = query<ExportRow>`
        SELECT ${COLUMNS}, ${proposal.arguments}, ${proposal.createdAt}::text AS position
        ${fromListed(selection, isAfterLast)} ${NEWEST_FIRST} LIMIT ${Math.min(left, BATCH_SIZE)}`;
      // `read` fetches one JSON value, which leaves less garbage than the driver's rows do.
      const { rows } = await this.database.read({ rows: allRows(batch) });
      const last = rows.at(-1);
      if (last === undefined) return;
      yield rows.map((row) => toExportLine(row, this.toolNameIn(row, selection))).join('');
      // The first comparison is the one that the index can use.
      const place = sql`${last.position}::timestamptz, ${last.approvalId}::uuid`;
      isAfterLast = condition`(${proposal.createdAt}, ${proposal.id}) <= (${place})
        AND (${proposal.createdAt}, ${proposal.id}, ${SAID.c.actorId}) < (${place}, ${last.actorId})`;
    }
  }
}

/** A card that is safe for approvers may still quote confidential arguments. */
function toFeedbackItem(row: FeedbackRow, displayName: string): FeedbackItem {
  const { status, reason, reasonBy, classification, presentation, proposedAt } = row;
  // Not a spread: V8 gives each such object a shape of its own, which an export would leave by the megabyte.
  return Object.assign(toFeedback(row, row, row.actorName), {
    displayName,
    status,
    reason,
    reasonBy,
    presentation: isSensitive(classification) ? null : presentation,
    proposedAt: proposedAt.toISOString(),
  });
}

/** Some readers of lines also split at these three, which JSON leaves as they are. */
function toExportLine(row: ExportRow, displayName: string): string {
  const line: FeedbackExportLine = Object.assign(toFeedbackItem(row, displayName), {
    arguments: isSensitive(row.classification)
      ? null
      : (JSON.parse(row.arguments) as Record<string, unknown>),
  });
  const escape = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(line).replace(/[\u0085\u2028\u2029]/g, escape)}\n`;
}
