import { Injectable } from '@nestjs/common';
import { Any } from 'typeorm';
import {
  allRows,
  type Condition,
  Database,
  expression,
  type Expression,
  firstRow,
  fromNow,
  type Guard,
  NOW,
  oneOf,
  otherThan,
  type Query,
  type Read,
  Settings,
  type Values,
  type Write,
} from '../../platform/index.js';
import { MAX_PREVIEW_CHARS, type ShownCall } from '../calls/call-views.js';
import { PLAN_TOOL_ID } from '../calls/plan.js';
import { askTool } from '../definition/tool-definition.js';
import { TOOL_CALLS, type ToolCall, ToolCallEntity } from './tables.js';

/** One more than a preview, so that it still shows that something was left out. */
const SHOWN_CHARS = MAX_PREVIEW_CHARS + 1;

export type PastCall = Omit<
  ShownCall,
  'result' | 'display' | 'displayName' | 'toolVersion' | 'grantSource'
> & {
  /** The person's answer, if the call was a question. History keeps no other result. */
  answer?: string | null;
};

const { c } = TOOL_CALLS;
const OUTLINE = ['id', 'toolId', 'classification', 'status', 'resultCode'] as const;

/** The call is running, and nobody has taken it over since this process got it. */
export function stillHeld({ id, fence }: ToolCall): Condition {
  return TOOL_CALLS.matches({ id, fence, status: 'running' });
}

function asProposed(call: ToolCall): Values<ToolCallEntity> {
  const { approvalId, isDeferred, approverIds, preview, displayName } = call;
  return { arguments: call.arguments, approvalId, isDeferred, approverIds, preview, displayName };
}

function startOf<Text>(column: Expression<Text>, chars: number): Expression<Text> {
  return expression`left(${column}, ${chars})`;
}

/** Reads of calls, and the parts that other areas' transitions take in a call's life. */
@Injectable()
export class ToolCallsRepository {
  /** When a lease that is taken or renewed at this moment runs out. */
  readonly leaseEnd: Expression<Date>;

  constructor(
    private readonly database: Database,
    settings: Settings,
  ) {
    database.register(ToolCallEntity);
    this.leaseEnd = fromNow(settings.limits.leaseDurationMs);
  }

  find(id: string): Promise<ToolCall | null> {
    return this.database.using(ToolCallEntity, (calls) => calls.findOneBy({ id }));
  }

  findByIds(ids: string[]): Promise<ToolCall[]> {
    return this.database.using(ToolCallEntity, (calls) => calls.findBy({ id: Any(ids) }));
  }

  /** In no particular order, and with those that were left out. */
  findSteps(planId: string): Promise<ToolCall[]> {
    return this.database.using(ToolCallEntity, (calls) => calls.findBy({ planId }));
  }

  read(
    id: string | Expression<string> | Query,
  ): Read<(ToolCall & Pick<ToolCallEntity, 'leaseExpiresAt'>) | undefined> {
    return firstRow(TOOL_CALLS.where({ id: expression<string>`(${id})` }).select());
  }

  readShown(turnIds: Query): Read<ShownCall[]> {
    return allRows(
      TOOL_CALLS.where({ turnId: oneOf(turnIds) }).select(
        [...OUTLINE, 'toolVersion', 'displayName', 'grantSource', 'display'],
        { arguments: startOf(c.arguments, SHOWN_CHARS), result: startOf(c.result, SHOWN_CHARS) },
      ),
    );
  }

  readForHistory(turnIds: Query, argumentChars: number): Read<PastCall[]> {
    const isAnswered = TOOL_CALLS.matches({ toolId: askTool.id, status: 'succeeded' });
    return allRows(
      TOOL_CALLS.where({ turnId: oneOf(turnIds), toolId: otherThan(PLAN_TOOL_ID) }).select(
        OUTLINE,
        {
          arguments: startOf(c.arguments, argumentChars + 1),
          answer: expression<string | null>`CASE WHEN ${isAnswered} THEN ${c.result} END`,
        },
      ),
    );
  }

  idsOfTurns(turnIds: Query): Query<{ id: string }> {
    return TOOL_CALLS.where({ turnId: oneOf(turnIds) }).select(['id']);
  }

  ownerOf(id: Expression<string>): Query<Pick<ToolCall, 'tenantId' | 'agentId'>> {
    return TOOL_CALLS.where({ id }).select(['tenantId', 'agentId']);
  }

  /** Its lock keeps the call from ending until the statement has committed. */
  isStillHeld(call: ToolCall): Condition {
    return TOOL_CALLS.where({}, stillHeld(call)).lockFor('SHARE').exists();
  }

  /** A call that a consulted agent proposes moves to the thread, and may get another actor. */
  awaitApproval(call: ToolCall): Write {
    const { id, conversationId, turnId, thread } = call;
    const { actorId, divisionId, grantSource, accountableOwnerId } = call;
    const place = { conversationId, turnId, thread };
    const madeBy = { actorId, divisionId, grantSource, accountableOwnerId };
    return TOOL_CALLS.where({ id })
      .update({ ...asProposed(call), status: 'awaiting-approval', ...place, ...madeBy })
      .asWrite();
  }

  /** Makes an approved call ready to run. With `isHeld` its decider has the lease; otherwise any worker may take it. */
  accept(call: ToolCall, isHeld: boolean): Write {
    return TOOL_CALLS.where({ id: call.id })
      .update({ ...asProposed(call), ...this.readyToRun(isHeld), channel: call.channel })
      .asWrite();
  }

  /** Whoever was asked before stays on the list, and so still hears how the proposal ends. */
  addApprovers({ id, approverIds }: ToolCall, addedIds: string[]): Write {
    return TOOL_CALLS.where({ id })
      .update({ approverIds: [...new Set([...(approverIds ?? []), ...addedIds])] })
      .asWrite();
  }

  /** A person has looked into an unknown outcome, so no later report on an earlier attempt counts. */
  settleUnknown(
    { id, fence }: ToolCall,
    maySettle: Condition,
    runAgain?: { isHeld: boolean },
  ): Guard {
    const reopened = runAgain && {
      ...this.readyToRun(runAgain.isHeld),
      result: null,
      resultCode: null,
      endedAt: null,
    };
    return TOOL_CALLS.where({ id, fence, status: 'unknown' }, maySettle)
      .update({ ...reopened, fence: fence + 1, settledAttempts: c.attempts })
      .asGuard();
  }

  /** Other calls on the same subject may go first meanwhile. It does nothing once an attempt has begun. */
  postpone(call: ToolCall, delayMs: number): Promise<void> {
    return this.updateHeld(call, { leaseExpiresAt: fromNow(delayMs), exclusiveKey: null });
  }

  renewLease(call: ToolCall): Promise<void> {
    return this.updateHeld(call, { leaseExpiresAt: this.leaseEnd });
  }

  private async updateHeld(call: ToolCall, values: Values<ToolCallEntity>): Promise<void> {
    await this.database.rows(TOOL_CALLS.where({}, stillHeld(call)).update(values).alone());
  }

  private readyToRun(isHeld: boolean): Values<ToolCallEntity> {
    return { status: 'running', leaseExpiresAt: isHeld ? this.leaseEnd : NOW };
  }
}
