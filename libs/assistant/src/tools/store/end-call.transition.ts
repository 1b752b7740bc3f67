import { Injectable } from '@nestjs/common';
import { Audit, Notifications, type Origin, SYSTEM_CHANNEL } from '../../governance/index.js';
import {
  announce,
  anyOf,
  below,
  Database,
  fromNow,
  type Guard,
  GUARD_HELD,
  HostTransactions,
  json,
  LOST_RACE,
  type LostRace,
  Maintenance,
  NOW,
  oneOf,
  query,
  Settings,
  type Values,
  write,
  type Write,
} from '../../platform/index.js';
import { RegisteredVerifier } from '../calls/approval-verifier.js';
import { auditDetailsOf, endDetailsOf, noticeOf } from '../calls/call-views.js';
import { isPlan, PLAN_TOOL_ID } from '../calls/plan.js';
import { INTERRUPTED, type ToolOutcome, UNKNOWN } from '../calls/tool-outcome.js';
import type { Effects } from '../previews/preview.js';
import {
  type EndedCall,
  mayHaveTakenEffect,
  TOOL_CALLS,
  type ToolCall,
  type ToolCallEntity,
} from './tables.js';
import { stillHeld, ToolCallsRepository } from './tool-calls.repository.js';

const STRANDED_PER_SWEEP = 500;

function ending({
  status,
  resultCode,
  result,
  display,
  images,
}: ToolOutcome): Values<ToolCallEntity> {
  return {
    status,
    resultCode,
    result,
    ...(display && { display }),
    ...(images && { images }),
    leaseExpiresAt: null,
    exclusiveKey: null,
    endedAt: NOW,
  };
}

function endIfHeld(call: ToolCall, outcome: ToolOutcome, effects: Effects): Guard {
  const preview = effects[call.id];
  return TOOL_CALLS.where({}, stillHeld(call))
    .update({ ...ending(outcome), ...(preview && { preview }) })
    .asGuard();
}

/** Records how a call ends, with its audit event and with what that means for its proposal. */
@Injectable()
export class EndCall {
  constructor(
    private readonly database: Database,
    private readonly transactions: HostTransactions,
    private readonly calls: ToolCallsRepository,
    private readonly approvals: RegisteredVerifier,
    private readonly audit: Audit,
    private readonly notifications: Notifications,
    { limits }: Settings,
    maintenance: Maintenance,
  ) {
    const longestMs = Math.max(limits.toolTimeoutMs, limits.turnTimeoutMs) + limits.leaseDurationMs;
    maintenance.register('Closing calls that have no turn', () => this.endStranded(longestMs));
  }

  /** Gives the outcome that counts, which is not `outcome` if another was recorded first. */
  async end(call: ToolCall, outcome: ToolOutcome, effects: Effects = {}): Promise<EndedCall> {
    const writes = this.writesFor(call, outcome, effects);
    if (await this.database.commitPatiently(endIfHeld(call, outcome, effects), writes))
      return { ...call, ...outcome };
    const recorded = await this.calls.find(call.id);
    return recorded?.result ? (recorded as EndedCall) : { ...call, ...UNKNOWN };
  }

  /** Ends a call that was due to run, without running it. */
  abandon(call: ToolCall, why: ToolOutcome): Promise<EndedCall> {
    return this.end(call, mayHaveTakenEffect(call) ? UNKNOWN : why);
  }

  /** Commits in the host's transaction, with the tool's own writes or not at all. */
  async endIn(
    tx: unknown,
    call: ToolCall,
    outcome: ToolOutcome,
    effects: Effects,
  ): Promise<{ outcome: 'ended'; afterCommit: () => void } | LostRace> {
    const writes = this.writesFor(call, outcome, effects);
    return (await this.transactions.commitIn(tx, endIfHeld(call, outcome, effects), writes))
      ? { outcome: 'ended', afterCommit: () => announce(writes, new Date()) }
      : LOST_RACE;
  }

  /** For a report from the application, which may come after the outcome was recorded as unknown. */
  async endLate(call: ToolCall, outcome: ToolOutcome): Promise<{ outcome: 'ended' } | LostRace> {
    const { id, fence } = call;
    const guard = TOOL_CALLS.where({ id, fence, status: oneOf(['running', 'unknown']) })
      .update({ ...ending(outcome), fence: fence + 1 })
      .asGuard();
    const ended = await this.database.commit(guard, this.writesFor(call, outcome));
    return ended ? { outcome: 'ended' } : LOST_RACE;
  }

  /** Ends a call that has waited for a person, as a part of the transition that ends the wait. */
  endWaiting(call: ToolCall, outcome: ToolOutcome): Write[] {
    return [
      TOOL_CALLS.where({ id: call.id }).update(ending(outcome)).asWrite(),
      ...this.recordEnd(call, outcome),
    ];
  }

  /** Ends the open steps of a plan, or only those in `outcome.steps`. A step that is not in there ends as `outcome` says. */
  endSteps(
    plan: ToolCall,
    outcome: ToolOutcome,
    { onlyNamed = false, effects = {} }: { onlyNamed?: boolean; effects?: Effects } = {},
  ): Write[] {
    const { c } = TOOL_CALLS;
    const own = Object.entries(outcome.steps ?? {}).map(([id, each]) => ({
      id,
      ...each,
      newImages: undefined,
      preview: effects[id],
    }));
    const open = TOOL_CALLS.matches({ planId: plan.id, endedAt: null });
    const endings = query`
      SELECT ${c.id}, ${c.toolId}, ${c.toolVersion}, coalesce(own.status, ${outcome.status}::text) AS status,
        CASE WHEN own.id IS NULL THEN ${outcome.resultCode}::text ELSE own."resultCode" END AS code,
        coalesce(own.result, ${outcome.result}::text) AS result,
        coalesce(own.preview, ${c.preview}) AS preview, own.display, own.images
      FROM ${TOOL_CALLS} LEFT JOIN json_to_recordset(${json(own)})
        AS own (id uuid, status text, "resultCode" text, result text, preview json, display text, images json) ON own.id = ${c.id}
      WHERE ${open} AND (own.id IS NOT NULL OR NOT ${onlyNamed}::boolean)`;
    const each = query`
      SELECT id AS "invocationId", tool_id AS "toolId", tool_version AS "toolVersion", status, code
      FROM (${endings}) ending`;
    return [
      this.audit.event('ToolCallEnded', plan, auditDetailsOf(plan), each),
      write`UPDATE ${TOOL_CALLS}
        SET status = ending.status, result_code = ending.code, result = ending.result, ended_at = ${NOW},
          preview = ending.preview, display = ending.display, images = ending.images, approval_id = ${plan.approvalId}::text::uuid
        FROM (${endings}) ending WHERE ${c.id} = ending.id AND ${GUARD_HELD}`,
    ];
  }

  /** Ends the calls that a turn leaves open. A mutation with a lease goes on without its turn. */
  interruptAll(turnId: string, origin: Origin): Write[] {
    const { c } = TOOL_CALLS;
    const unheld = { turnId, status: 'running', leaseExpiresAt: null } as const;
    const unproposedPlans = TOOL_CALLS.as('plan').where(unheld).select(['id']);
    const isOpen = TOOL_CALLS.matches(
      { turnId },
      anyOf(
        TOOL_CALLS.matches(unheld),
        TOOL_CALLS.matches({ planId: oneOf(unproposedPlans), endedAt: null }),
      ),
    );
    const details = { status: INTERRUPTED.status, code: INTERRUPTED.resultCode ?? undefined };
    const detailsOfEach = query`
      SELECT ${c.id} AS "invocationId", ${c.toolId} AS "toolId", ${c.toolVersion} AS "toolVersion",
        ${c.conversationId} AS "conversationId", ${c.turnId} AS "turnId",
        ${c.agentVersion} AS "agentVersion", ${c.instructions}
      FROM ${TOOL_CALLS} WHERE ${isOpen} AND ${c.toolId} <> ${PLAN_TOOL_ID}`;
    return [
      this.audit.event('ToolCallEnded', origin, details, detailsOfEach),
      TOOL_CALLS.where({}, isOpen).update(ending(INTERRUPTED)).asWrite(),
    ];
  }

  /** The calls that MCP clients and consulted agents had under way on a node that died have no turn to end them. */
  private async endStranded(olderThanMs: number): Promise<void> {
    const startedAt = below(fromNow(-olderThanMs));
    const open = TOOL_CALLS.where({
      turnId: null,
      status: 'running',
      leaseExpiresAt: null,
      startedAt,
    });
    for (const call of await this.database.rows(open.limit(STRANDED_PER_SWEEP).select()))
      await this.end({ ...call, approvalId: null, channel: SYSTEM_CHANNEL }, INTERRUPTED);
  }

  /** The audit has the steps of a plan, and not its own call. */
  private recordEnd(call: ToolCall, outcome: ToolOutcome, effects?: Effects): Write[] {
    return isPlan(call)
      ? this.endSteps(call, outcome, { effects })
      : [this.audit.event('ToolCallEnded', call, endDetailsOf(call, outcome))];
  }

  private writesFor(call: ToolCall, outcome: ToolOutcome, effects?: Effects): Write[] {
    return [
      ...this.recordEnd(call, outcome, effects),
      ...(call.approvalId === null ? [] : this.approvals.verifier.onEnd(call, outcome)),
      ...(outcome.status === 'unknown'
        ? this.notifications.send(noticeOf('outcome-unknown', call))
        : []),
    ];
  }
}
