import { Injectable } from '@nestjs/common';
import { AgentsRepository } from '../../agents/index.js';
import { ProposalsRepository } from '../../approvals/index.js';
import {
  CONVERSATIONS_VIEW,
  MESSAGES_VIEW,
  MessagesRepository,
} from '../../conversations/index.js';
import { MAX_SUMMARY_CHARS, TURNS_VIEW, TurnsRepository } from '../../engine/index.js';
import {
  allOf,
  allRows,
  anyOf,
  below,
  type Condition,
  condition,
  Database,
  type Expression,
  expression,
  type Filter,
  firstRow,
  not,
  paging,
  query,
  type Query,
  type Read,
  type Selection,
  Settings,
} from '../../platform/index.js';
import type { PageQuery, Run } from '../../wire.js';
import { ReceiptEntity, RECEIPTS, RunEntity, RUNS } from './tables.js';

/** What makes two runs of a chain the same step. */
type Step = Pick<RunEntity, 'agentId' | 'triggerId'>;

const SHOWN = [
  'id',
  'conversationId',
  'agentId',
  'triggerId',
  'initiatorIds',
  'payerIds',
  'createdAt',
] as const;

export type RunRow = Pick<RunEntity, (typeof SHOWN)[number] | 'errorCode'> &
  Pick<Run, 'status' | 'summary' | 'proposalCount' | 'retryId'> &
  Run['usage'] & {
    isFailurePermanent: boolean;
    retriedId: string | null;
    retriedCreatedAt: Date | null;
  };

const RUN = RUNS.as('run');
const TURN = TURNS_VIEW.as('turn');
const OTHER = RUNS.as('other');

/** A run has no turn until it begins. */
const STATUS = expression<
  Run['status']
>`coalesce(${TURN.c.status}, replace(${RUN.c.stage}, 'waiting', 'queued'))`;

function waitingIn(conversationId: string | Expression<string>): Filter<RunEntity> {
  return { conversationId, stage: 'waiting' };
}

@Injectable()
export class RunsRepository {
  /** The agent's kill switch has been engaged since the run was accepted. */
  private readonly wasStopped: Condition;

  constructor(
    private readonly database: Database,
    private readonly agents: AgentsRepository,
    private readonly turns: TurnsRepository,
    private readonly messages: MessagesRepository,
    private readonly proposals: ProposalsRepository,
    private readonly settings: Settings,
  ) {
    database.register(RunEntity, ReceiptEntity);
    this.wasStopped = condition`${RUNS.c.stopCount} <> ${agents.stopCountOf(RUNS.c.agentId)}`;
  }

  async find(id: string | undefined): Promise<RunEntity | null> {
    if (id === undefined) return null;
    return this.database.using(RunEntity, (runs) => runs.findOneBy({ id }));
  }

  /** From the moment that a run begins, its turn has its status. */
  async statusOf({ id, stage }: RunEntity): Promise<Run['status'] | RunEntity['stage']> {
    // A run has no page to wait for.
    return ((await this.turns.find(id))?.status as Run['status'] | undefined) ?? stage;
  }

  read(id: string | null): Read<RunEntity | undefined> {
    return firstRow(RUNS.where({ id: expression`${id}` }).select());
  }

  readNext(conversationId: string): Read<(RunEntity & { wasStopped: boolean }) | undefined> {
    const next = RUNS.where(waitingIn(conversationId)).orderBy('position').limit(1);
    return firstRow(next.select('*', { wasStopped: this.wasStopped }));
  }

  /** The waiting run that new inputs may join. */
  readGathering(conversationId: string): Read<{ id: string; wasStopped: boolean } | undefined> {
    const gathering = RUNS.where(waitingIn(conversationId), RUNS.c.isGathering);
    return firstRow(gathering.select(['id'], { wasStopped: this.wasStopped }));
  }

  readReceipt(key: string | undefined): Read<ReceiptEntity | undefined> {
    return firstRow(RECEIPTS.where({ deduplicationKey: expression`${key}` }).select());
  }

  /**
   * Which messages the model may see in a turn of `speakerId`. It leaves out what others wrote and never
   * had answered: the agent would act on that, without its author being among the initiators.
   */
  isHistoryFor(speakerId: string | Query | null): Condition {
    const { turnId } = MESSAGES_VIEW.c;
    const turn = TURNS_VIEW.as('turn');
    const retry = RUNS.as('retry');
    const isCompleted = turn.matches({ status: 'completed' });
    const isSpeakers = turn.matches({ actorId: expression`(${speakerId})::text` });
    return anyOf(
      MESSAGES_VIEW.matches({ turnId: null }),
      turn.where({ id: turnId }, anyOf(isCompleted, isSpeakers)).exists(),
      condition`EXISTS (
        SELECT FROM ${retry} JOIN ${turn} ON ${turn.c.id} = ${retry.c.id}
        WHERE ${retry.c.inputsOf} = ${turnId} AND ${retry.c.inputsOf} <> ${retry.c.id} AND ${isCompleted})`,
    );
  }

  /** The earlier runs that are open or waiting, newest first. A waiting run that a person wrote to is spared. */
  findSupersededBy(id: string, conversationId: string): Promise<RunEntity[]> {
    const superseded = RUNS.where(
      { conversationId },
      condition`${RUNS.c.position} < ${RUNS.as('newer').where({ id }).value('position')}`,
      anyOf(
        RUNS.matches({ stage: 'waiting', isUnattended: true }),
        RUNS.matches({ id: expression`(${this.turns.openIdIn(conversationId)})` }),
      ),
    );
    return this.database.rows(superseded.orderBy('-position').select());
  }

  /** The threads whose next run can begin, or has to be cancelled. */
  async findThreadsToAdvance(): Promise<string[]> {
    const { agentId, conversationId, position } = RUNS.c;
    const canBegin = allOf(this.agents.isActive(agentId), not(this.turns.isOpenIn(conversationId)));
    const needsWorker = anyOf(not(this.agents.isWorking(agentId)), this.wasStopped, canBegin);
    const rows = await this.database.rows(query<{ conversationId: string }>`
      ${RUNS.where({ stage: 'waiting' }, needsWorker).select(['conversationId'])}
      GROUP BY ${conversationId} ORDER BY min(${position})`);
    return rows.map((row) => row.conversationId);
  }

  /** The thread's tenant and agent, if it has an open turn or a waiting run. */
  ownerOfWorkIn(id: Expression<string>): Query<{ tenantId: string; agentId: string }> {
    const hasWork = anyOf(this.turns.isOpenIn(id), RUNS.where(waitingIn(id)).exists());
    return CONVERSATIONS_VIEW.where({ id }, hasWork).select(['tenantId', 'agentId']);
  }

  /** Its lock keeps an input from joining a run that begins at the same moment. */
  isStillWaiting(id: string): Condition {
    return RUNS.where({ id, stage: 'waiting' }).lockFor('NO KEY UPDATE').exists();
  }

  /**
   * Ends chains of runs that cause runs. Depth alone would let a loop that fans out grow to millions, so
   * the first run of each step also counts how often that step comes back. False if that is too often.
   */
  async admitToChain(causeIds: readonly string[], step: Step): Promise<boolean> {
    if (causeIds.length === 0) return true;
    const first = firstOf(step, expression`${causeIds}::uuid[]`);
    const counting = RUNS.where({
      id: expression`(SELECT id FROM first)`,
      repeats: below(this.settings.limits.maxRunChainRepeats),
    }).update({ repeats: expression`${RUNS.c.repeats} + 1` });
    const refused = await this.database.rows(query`
      WITH first AS (${first.select(['id'])}), counted AS (${counting.alone()})
      SELECT id FROM first WHERE NOT EXISTS (SELECT FROM counted)`);
    return refused.length === 0;
  }

  /** The chain has no room for this step after that run. It locks nothing, so it can run in a host's transaction. */
  chainEndsAt(runId: string, step: Step): Condition {
    const { maxRunChainDepth, maxRunChainRepeats } = this.settings.limits;
    const cause = RUNS.as('cause');
    const first = firstOf(step, expression`${cause.c.causeIds} || ${cause.c.id}`);
    const isFull = anyOf(
      condition`cardinality(${cause.c.causeIds}) + 1 >= ${maxRunChainDepth}`,
      condition`${first.value('repeats')} >= ${maxRunChainRepeats}`,
    );
    return cause.where({ id: runId }, isFull).exists();
  }

  /** Runs as people see them. The caller checks access. */
  pageOf(
    conversationId: string,
    page: Required<PageQuery>,
  ): { items: Read<RunRow[]>; total: Read<number> } {
    const rows = allRows(query<RunRow>`
      ${this.selectShown(RUN.matches({ conversationId }))} ORDER BY ${RUN.c.position} DESC ${paging(page)}`);
    return { items: rows, total: RUNS.where({ conversationId }).count() };
  }

  /** Of each thread: the run that is under way, or else the next that waits. */
  readActiveIn(threadIds: Query): Read<RunRow[]> {
    const conversationId = expression<string>`thread.id`;
    const open = TURNS_VIEW.where({ conversationId, endedAt: null, kind: 'run' });
    const next = RUNS.where({ conversationId, stage: 'waiting' }).orderBy('position').limit(1);
    const isActive = condition`${RUN.c.id} IN (
      SELECT coalesce(${open.value('id')}, ${next.value('id')}) FROM (${threadIds}) thread)`;
    return allRows(this.selectShown(isActive));
  }

  /** For each of these that is a run: the status of the latest attempt at its inputs. */
  async findLatestStatuses(ids: readonly string[]): Promise<Map<string, Run['status']>> {
    const lastRetry = retriesWith(expression`given.id`)
      .orderBy('-position')
      .limit(1);
    const rows = await this.database.rows(query<Pick<Run, 'id' | 'status'>>`
      SELECT given.id, ${STATUS} AS status FROM unnest(${ids}::uuid[]) given (id)
      JOIN ${RUN} ON ${RUN.c.id} = coalesce(${lastRetry.value('id')}, given.id)
      LEFT JOIN ${TURN} ON ${TURN.c.id} = ${RUN.c.id}`);
    return new Map(rows.map(({ id, status }) => [id, status]));
  }

  private selectShown(which: Condition): Query<RunRow> {
    const { c: turn } = TURN;
    const summary = this.messages.closingWordsOf(turn.assistantMessageId, MAX_SUMMARY_CHARS + 1);
    // A run is retried once, so the runs with the same inputs form one line.
    const { id, inputsOf, position } = RUN.c;
    const next = retriesWith(inputsOf, condition`${OTHER.c.position} > ${position}`)
      .orderBy('position')
      .limit(1);
    const previous = retriesWith(inputsOf, condition`${OTHER.c.position} < ${position}`)
      .orderBy('-position')
      .limit(1);
    const retriedId = expression<string>`coalesce(${previous.value('id')}, nullif(${inputsOf}, ${id}))`;
    const columns = RUN.columns(SHOWN, {
      status: STATUS,
      retryId: next.value('id'),
      retriedId,
      retriedCreatedAt: RUNS.as('retried').where({ id: retriedId }).value('createdAt'),
      errorCode: expression`CASE WHEN ${turn.endedAt} IS NULL THEN ${RUN.c.errorCode} ELSE ${turn.errorCode} END`,
      isFailurePermanent: expression`coalesce(${turn.isFailurePermanent}, false)`,
      summary: expression`CASE ${turn.status} WHEN 'completed' THEN ${summary} END`,
      inputTokens: expression`coalesce(${turn.inputTokens}, 0)`,
      outputTokens: expression`coalesce(${turn.outputTokens}, 0)`,
      toolCalls: expression`coalesce(${turn.toolCalls}, 0)`,
      proposalCount: this.proposals.countOfRun(RUN.c.id),
    });
    return query`SELECT ${columns} FROM ${RUN} LEFT JOIN ${TURN} ON ${turn.id} = ${RUN.c.id} WHERE ${which}`;
  }
}

/** Of these runs, the earliest that is this step. */
function firstOf({ agentId, triggerId }: Step, ids: Expression<string[]>): Selection<RunEntity> {
  return RUNS.where({ agentId, triggerId }, condition`${RUNS.c.id} = ANY (${ids})`)
    .orderBy('position')
    .limit(1);
}

/** The retries that have the inputs of this run. */
function retriesWith(inputsOf: Expression<string>, ...more: Condition[]): Selection<RunEntity> {
  return OTHER.where({ inputsOf }, condition`${OTHER.c.inputsOf} <> ${OTHER.c.id}`, ...more);
}
