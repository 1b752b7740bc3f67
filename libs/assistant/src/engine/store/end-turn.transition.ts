import { Injectable } from '@nestjs/common';
import { CloseProposal, ProposalsRepository, type StoredProposal } from '../../approvals/index.js';
import {
  ConversationsRepository,
  MessagesRepository,
  QuestionsRepository,
} from '../../conversations/index.js';
import { Audit, type Origin, originOf, systemOrigin } from '../../governance/index.js';
import {
  anyOf,
  atMost,
  Database,
  expression,
  type Guard,
  LOST_RACE,
  type LostRace,
  NOW,
  query,
  type Values,
  type Write,
} from '../../platform/index.js';
import {
  ACTION_NOT_RUN,
  ACTION_UNKNOWN,
  EndCall,
  type EndedCall,
  ToolCallsRepository,
} from '../../tools/index.js';
import type { Turn } from '../turn.js';
import { closingAction } from './page-wait.js';
import { type TurnEnd, TurnEntity, type TurnIdentity, TURNS } from './tables.js';
import { type OpenTurn, stillOwned } from './turns.repository.js';

const EVENTS = {
  completed: { turn: 'TurnCompleted', run: 'RunCompleted' },
  cancelled: { turn: 'TurnCancelled', run: 'RunCancelled' },
  failed: { turn: 'TurnFailed', run: 'RunFailed' },
} as const;

/** Without an `origin`, it is the system that closes the turn. */
export interface Closing {
  origin?: Origin;
  notices?: Write[];
}

interface Closed {
  outcome: 'closed';
  /** What the turn waited for, if that was a proposal. */
  awaited?: { proposal: StoredProposal; call: EndedCall };
  /** Or the call of its page's action. */
  action?: EndedCall;
}

/** A cancel that was requested with a reason keeps it. A run keeps its checkpoint for a retry, which gathers its own context. */
function ending({ status, errorCode }: TurnEnd): Values<TurnEntity> {
  const { c } = TURNS;
  return {
    status,
    errorCode:
      status === 'cancelled' ? expression`coalesce(${errorCode}, ${c.errorCode})` : errorCode,
    checkpoint:
      status === 'completed'
        ? null
        : expression`CASE WHEN ${c.kind} = 'run' THEN ${c.checkpoint} END`,
    context: null,
    slot: null,
    deadlineAt: null,
    leaseExpiresAt: null,
    endedAt: NOW,
  };
}

/**
 * Ends a turn, which frees its conversation. The race is lost if someone else has closed the turn,
 * resumed it or taken it over.
 */
@Injectable()
export class EndTurn {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly questions: QuestionsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly closeProposal: CloseProposal,
    private readonly calls: ToolCallsRepository,
    private readonly endCall: EndCall,
    private readonly audit: Audit,
  ) {}

  /** The process that runs the turn stores its answer. */
  async commit(
    { identity, totals, parts, driver }: Turn,
    end: TurnEnd,
    notices: Write[],
  ): Promise<{ outcome: 'ended'; errorCode: TurnEnd['errorCode'] } | LostRace> {
    const owned = TURNS.where({}, stillOwned(identity));
    const guard = owned.update({ ...ending(end), ...totals }).asGuard(['errorCode']);
    const origin = originOf(driver.caller, identity.agentId);
    const ended = await this.database.commitPatiently(guard, [
      this.messages.setParts(identity.assistantMessageId, parts),
      ...this.writesOf(identity, end, { origin, notices }),
    ]);
    return ended ? { outcome: 'ended', errorCode: ended.errorCode } : LOST_RACE;
  }

  /** For a turn that is queued, or whose owner has let its deadline or its lease pass. */
  closeUnowned(turn: OpenTurn, end: TurnEnd, closing: Closing): Promise<Closed | LostRace> {
    const isUnowned = anyOf(
      TURNS.matches({ status: 'queued' }),
      TURNS.matches({ status: 'running', deadlineAt: atMost(NOW) }),
      TURNS.matches({ status: 'running', leaseExpiresAt: atMost(NOW) }),
    );
    const unowned = TURNS.where({ id: turn.id, fence: turn.fence }, isUnowned);
    // With a new fence, an owner that was only frozen tells the watchers nothing when it wakes.
    const guard = unowned.update({ ...ending(end), fence: turn.fence + 1 }).asGuard();
    return this.close(guard, this.writesOf(turn, end, closing));
  }

  /** A waiting turn has no owner. The guard is that its question or proposal can still get `status`. */
  async closeWaiting(
    turn: OpenTurn,
    status: 'expired' | 'withdrawn',
    end: TurnEnd,
    closing: Closing,
  ): Promise<Closed | LostRace> {
    if (turn.status === 'waiting-for-page') return this.closeForPage(turn, status, end, closing);
    const callIds = this.calls.idsOfTurns(query`SELECT ${turn.id}::uuid`);
    const ofTurn = [
      TURNS.where({ id: turn.id }).update(ending(end)).asWrite(),
      ...this.writesOf(turn, end, closing),
    ];
    if (turn.status === 'waiting-for-answer')
      return this.close(this.questions.close(turn.conversationId, callIds, status), ofTurn);

    const awaited = this.proposals.awaitedBy(callIds);
    const { proposal, call } = await this.database.read({
      proposal: awaited.proposal,
      call: this.calls.read(awaited.invocationId),
    });
    if (proposal === undefined || call === undefined) return LOST_RACE;
    const origin = closing.origin ?? systemOrigin(turn.tenantId, turn.agentId);
    const { guard, writes, outcome } = this.closeProposal.prepare(proposal, call, status, origin);
    return this.close(guard, [...writes, ...ofTurn], {
      awaited: { proposal: { ...proposal, status }, call: { ...call, ...outcome } },
    });
  }

  /** An action that a page has claimed may have been carried out. */
  private async closeForPage(
    turn: OpenTurn,
    status: 'expired' | 'withdrawn',
    end: TurnEnd,
    closing: Closing,
  ): Promise<Closed | LostRace> {
    const awaited = turn.checkpoint?.action;
    const call = awaited && (await this.calls.find(awaited.invocationId));
    const outcome = awaited?.isClaimed ? ACTION_UNKNOWN : ACTION_NOT_RUN;
    const writes = [
      TURNS.where({ id: turn.id }).update(ending(end)).asWrite(),
      ...this.writesOf(turn, end, closing, call ? this.endCall.endWaiting(call, outcome) : []),
    ];
    const action = call ? { ...call, ...outcome } : undefined;
    return this.close(closingAction(turn, status), writes, { action });
  }

  private async close(
    guard: Guard,
    writes: Write[],
    waitedFor?: Omit<Closed, 'outcome'>,
  ): Promise<Closed | LostRace> {
    return (await this.database.commit(guard, writes))
      ? { outcome: 'closed', ...waitedFor }
      : LOST_RACE;
  }

  /** What goes with the end of a turn, whoever ends it. Without `callEnds`, its open calls are interrupted. */
  private writesOf(
    turn: TurnIdentity,
    { status, errorCode }: TurnEnd,
    { origin = systemOrigin(turn.tenantId, turn.agentId), notices = [] }: Closing,
    callEnds?: Write[],
  ): Write[] {
    const { id: turnId, conversationId, agentVersion } = turn;
    const isRun = turn.kind === 'run';
    return [
      ...(callEnds ?? (status === 'completed' ? [] : this.endCall.interruptAll(turnId, origin))),
      this.conversations.touch(turn, 'idle'),
      this.audit.event(EVENTS[status][isRun ? 'run' : 'turn'], origin, {
        conversationId,
        turnId,
        runId: isRun ? turnId : undefined,
        agentVersion,
        code: errorCode ?? undefined,
      }),
      ...notices,
    ];
  }
}
