import { Injectable } from '@nestjs/common';
import { MessagesRepository } from '../../conversations/index.js';
import {
  type Actor,
  allRows,
  anyOf,
  atMost,
  condition,
  type Condition,
  Database,
  expression,
  type Expression,
  type Filter,
  firstRow,
  fromNow,
  json,
  not,
  NOW,
  oneOf,
  otherThan,
  query,
  type Query,
  type Read,
  Settings,
  tenantKey,
  type Write,
} from '../../platform/index.js';
import type { ConversationStatus, TurnErrorCode } from '../../wire.js';
import { type EarlierRun, MAX_SUMMARY_CHARS } from '../prompt/blocks.js';
import type { FrozenContext } from '../prompt/context.js';
import type { Turn } from '../turn.js';
import { TurnEntity, type TurnTotals, type TurnIdentity, TURNS } from './tables.js';

export type TurnState = Pick<TurnEntity, 'id' | 'conversationId' | 'status' | 'errorCode'>;

export type OpenTurn = Pick<TurnEntity, keyof TurnEntity> & {
  /** Its deadline has passed. */
  isDue: boolean;
  /** Its node has stopped renewing its lease. */
  isLost: boolean;
  /** It is lost or due, and no worker is going to take it, so it has to be closed. */
  isOverdue: boolean;
  /** It has waited too long or is lost, so whoever reads it closes it first. */
  isOver: boolean;
};

const EARLIER_RUNS = 3;
const STATE = ['id', 'conversationId', 'status', 'errorCode'] as const;

export const FOR_A_WORKER = TURNS.matches({ kind: 'run', status: oneOf(['running', 'queued']) });

/** A person's turn whose node has not renewed its lease for this long is taken to be lost. */
export const TURN_LEASE_MS = 15_000;
export const LEASE_END = fromNow(TURN_LEASE_MS);

const IS_DUE = condition`coalesce(${TURNS.c.deadlineAt} <= ${NOW}, false)`;
const IS_LOST = condition`coalesce(${TURNS.c.status} = 'running' AND ${TURNS.c.leaseExpiresAt} <= ${NOW}, false)`;
const IS_OVER = anyOf(
  IS_LOST,
  TURNS.matches({ status: otherThan('running') }, IS_DUE, not(FOR_A_WORKER)),
);
const DUE_MARKS = {
  isDue: IS_DUE,
  isLost: IS_LOST,
  isOverdue: anyOf(IS_LOST, condition`${IS_DUE} AND ${not(FOR_A_WORKER)}`),
  isOver: IS_OVER,
};

/** The turn is running, and nobody has taken it over since this process got it. */
export function stillOwned({ id, fence }: TurnIdentity): Condition {
  return TURNS.matches({ id, fence, status: 'running' });
}

/** It is still owned, and not cancelled. The lock keeps it from being closed until the statement has committed. */
export function mayGoOn(turn: TurnIdentity): Condition {
  return TURNS.where({ isCancelRequested: false }, stillOwned(turn))
    .lockFor('NO KEY UPDATE')
    .exists();
}

/** What a turn stores of its context, unless an erasure has taken that away. */
export function contextOf({ context }: Turn): Expression<FrozenContext | null> {
  const stored = TURNS.c.context;
  return expression`CASE WHEN json_typeof(${stored}) = 'null' THEN ${stored} ELSE ${json(context)} END`;
}

function openIn(conversationId: string): Filter<TurnEntity> {
  return { conversationId, endedAt: null };
}

function runningFor(actor: Actor): Filter<TurnEntity> {
  return { tenantId: tenantKey(actor), actorId: actor.id, status: 'running' };
}

@Injectable()
export class TurnsRepository {
  constructor(
    private readonly database: Database,
    private readonly messages: MessagesRepository,
    private readonly settings: Settings,
  ) {
    database.register(TurnEntity);
  }

  /** For work that a turn has set off, so that the reports of usage have it. */
  async addUsage(id: string, { inputTokens, outputTokens, cost }: TurnTotals): Promise<void> {
    const { c } = TURNS;
    const addition = TURNS.where({ id }).update({
      inputTokens: expression`${c.inputTokens} + ${inputTokens}`,
      outputTokens: expression`${c.outputTokens} + ${outputTokens}`,
      cost: expression`${c.cost} + ${cost}`,
    });
    await this.database.rows(addition.alone());
  }

  find(id: string): Promise<TurnEntity | null> {
    return this.database.using(TurnEntity, (turns) => turns.findOneBy({ id }));
  }

  /** With the marks of an open turn, whether or not it has ended. */
  async findMarked(id: string): Promise<OpenTurn | undefined> {
    return (await this.database.rows(TURNS.where({ id }).select('*', DUE_MARKS)))[0];
  }

  readOpen(conversationId: string): Read<OpenTurn | undefined> {
    return firstRow(TURNS.where(openIn(conversationId)).select('*', DUE_MARKS));
  }

  readStates(turnIds: Query): Read<TurnState[]> {
    return allRows(TURNS.where({ id: oneOf(turnIds) }).select(STATE));
  }

  readOpenStates(conversationIds: Query): Read<(TurnState & Pick<OpenTurn, 'isOver'>)[]> {
    const open = TURNS.where({ conversationId: oneOf(conversationIds), endedAt: null });
    return allRows(open.select(STATE, { isOver: IS_OVER }));
  }

  /** One column of the conversation's open turn. */
  ofOpenTurn(conversationId: string, column: keyof TurnIdentity): Query {
    return TURNS.where(openIn(conversationId)).select([column]);
  }

  openIdIn(conversationId: string): Query {
    return this.ofOpenTurn(conversationId, 'id');
  }

  /** A conversation's status is that of its open turn. */
  statusOf(conversationId: string): Expression<ConversationStatus> {
    const status = TURNS.where(openIn(conversationId)).value('status');
    return expression`coalesce(replace(${status}, 'queued', 'running'), 'idle')`;
  }

  isOpenIn(conversationId: string | Expression<string>): Condition {
    return TURNS.as('open').where({ conversationId, endedAt: null }).exists();
  }

  /** The last runs that completed in a thread, newest first. */
  readEarlierRuns(conversationId: string): Read<EarlierRun[]> {
    const completed = TURNS.where({ conversationId, kind: 'run', status: 'completed' });
    const endedAt = expression<Date>`${TURNS.c.endedAt}`;
    const summary = this.messages.closingWordsOf(TURNS.c.assistantMessageId, MAX_SUMMARY_CHARS + 1);
    const last = completed.orderBy('-endedAt').limit(EARLIER_RUNS);
    return allRows(last.select([], { endedAt, summary }));
  }

  readRunningCount(actor: Actor): Read<number> {
    return TURNS.where(runningFor(actor)).count();
  }

  findOverdue(graceMs: number, limit: number): Promise<OpenTurn[]> {
    const latest = expression<Date>`CASE ${TURNS.c.status} WHEN 'running' THEN ${fromNow(-graceMs)} ELSE ${NOW} END`;
    const overdue = TURNS.where(
      { endedAt: null },
      anyOf(IS_LOST, TURNS.matches({ deadlineAt: atMost(latest) }, not(FOR_A_WORKER))),
    );
    return this.database.rows(overdue.orderBy('deadlineAt').limit(limit).select('*', DUE_MARKS));
  }

  findOverdueOf(actor: Actor): Promise<OpenTurn[]> {
    const overdue = TURNS.where(runningFor(actor), anyOf(IS_DUE, IS_LOST));
    return this.database.rows(overdue.select('*', DUE_MARKS));
  }

  findOver(ids: string[]): Promise<OpenTurn[]> {
    return this.database.rows(
      TURNS.where({ id: oneOf(ids), endedAt: null }, IS_OVER).select('*', DUE_MARKS),
    );
  }

  /**
   * How long it is until the first lease runs out or the first page has had its time, and at most as
   * long as a lease lasts, since whatever begins later ends after that.
   */
  async untilFirstLapse(): Promise<number> {
    const { status, leaseExpiresAt, deadlineAt } = TURNS.c;
    const lapse = expression<Date>`CASE ${status} WHEN 'running' THEN ${leaseExpiresAt} ELSE ${deadlineAt} END`;
    const first = expression<Date>`least(min(${lapse}), ${LEASE_END})`;
    const waitMs = expression<number>`(1000 * extract(epoch FROM ${first} - ${NOW}))::float8`;
    const open = TURNS.where({ endedAt: null, status: oneOf(['running', 'waiting-for-page']) });
    return (await this.database.rows(open.select([], { waitMs })))[0]?.waitMs ?? TURN_LEASE_MS;
  }

  /**
   * Renews the leases of these turns, and gives those that someone has cancelled or closed. It waits for
   * no lock, so that one turn cannot hold up the others.
   */
  async renewAndFindStopped(ids: string[]): Promise<string[]> {
    const leased = TURNS.where({
      id: oneOf(ids),
      status: 'running',
      leaseExpiresAt: otherThan(null),
    });
    const renewal = TURNS.where({
      id: oneOf(leased.lockFor('NO KEY UPDATE SKIP LOCKED').select(['id'])),
    }).update({ leaseExpiresAt: LEASE_END });
    const isStopped = anyOf(TURNS.c.isCancelRequested, TURNS.matches({ endedAt: otherThan(null) }));
    const stopped = TURNS.where({ id: oneOf(ids) }, isStopped).select(['id']);
    const both = query<{ id: string }>`WITH renewed AS (${renewal.alone()}) ${stopped}`;
    return (await this.database.rows(both)).map(({ id }) => id);
  }

  isStillOwned(turn: TurnIdentity): Promise<boolean> {
    return this.database.holds(mayGoOn(turn));
  }

  /** It takes no slot: a decision is never refused for the number of running turns. */
  resume({ id, fence }: TurnIdentity): Write {
    const deadlineAt = fromNow(this.settings.limits.turnTimeoutMs);
    return TURNS.where({ id })
      .update({ status: 'running', fence, deadlineAt, leaseExpiresAt: LEASE_END })
      .asWrite();
  }

  /** False if the turn is no longer running. */
  async requestCancel({ id }: TurnIdentity, errorCode: TurnErrorCode | null): Promise<boolean> {
    const running = TURNS.where({ id, status: 'running' });
    const marking = running.update({ isCancelRequested: true, errorCode });
    return (await this.database.rows(marking.alone())).length > 0;
  }
}
