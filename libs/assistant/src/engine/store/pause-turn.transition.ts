import { Injectable } from '@nestjs/common';
import { type Draft, isAwaitedByPerson, ProposalLedger } from '../../approvals/index.js';
import {
  ConversationsRepository,
  MessagesRepository,
  type NewQuestion,
  QuestionsRepository,
  type StoredPart,
} from '../../conversations/index.js';
import { Audit, originOf } from '../../governance/index.js';
import {
  ALWAYS,
  type Condition,
  Database,
  expression,
  type Expression,
  fromGuard,
  fromNow,
  type Guard,
  guardOf,
  LOST_RACE,
  type LostRace,
  query,
  Settings,
  type Write,
} from '../../platform/index.js';
import {
  EndCall,
  type ToolCall,
  ToolCallsRepository,
  type ToolOutcome,
} from '../../tools/index.js';
import type { Pause } from '../journal.js';
import { PAGE_WAIT_MS } from '../page-actions.js';
import type { Turn } from '../turn.js';
import { keepSituation } from './situations.repository.js';
import { type AwaitedAction, type Checkpoint, TURNS } from './tables.js';
import { contextOf, mayGoOn, stillOwned } from './turns.repository.js';

export interface Stored {
  outcome: 'stored';
  expiresAt: Date;
}

/** What makes a call that a consulted agent proposed a part of the turn that asked. */
interface Adoption extends Pick<Checkpoint, 'consultation'> {
  /** The consultation's own call, which ends as `answered`. */
  asked: ToolCall;
  answered: ToolOutcome;
  /** The proposed call's place in the answer. */
  part: StoredPart;
}

interface PauseTerms extends Pick<Checkpoint, 'consultation' | 'action' | 'callsMade'> {
  mayPause?: Condition;
  /** Of what it waits for, if that has an expiry of its own. The turn then gets no deadline. */
  lifetimeMs?: number;
  /** How long the turn waits otherwise. */
  waitMs?: number;
}

const EXPIRY = fromGuard<Date>('expiresAt');

/** In whole milliseconds, so that it is the same after a round trip through a `Date`. */
export function expiryIn(lifetimeMs: number): Expression<Date> {
  return expression`date_trunc('milliseconds', ${fromNow(lifetimeMs)})`;
}

/**
 * Stores a proposal, a question or a page's action, together with all that its turn needs to go on. The race is lost
 * if the turn was cancelled or closed, or the same proposal is already open.
 */
@Injectable()
export class PauseTurn {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly questions: QuestionsRepository,
    private readonly proposals: ProposalLedger,
    private readonly calls: ToolCallsRepository,
    private readonly endCall: EndCall,
    private readonly audit: Audit,
    private readonly settings: Settings,
  ) {}

  async forApproval(
    turn: Turn,
    lastEvent: number,
    draft: Draft,
    adopted?: Adoption,
  ): Promise<Stored | LostRace> {
    if (turn.stoppedAs) return LOST_RACE;
    const { proposal, call } = draft;
    const guard = this.pausing(turn, 'waiting-for-approval', lastEvent, {
      consultation: adopted?.consultation,
      // An adopted call is not yet the turn's own, so the turn's fence does not cover it.
      mayPause: adopted && this.calls.isStillHeld(call),
      lifetimeMs: isAwaitedByPerson(proposal) ? undefined : proposal.policy.lifetimeMs,
    });
    const adoption = adopted && [
      ...this.endCall.endWaiting(adopted.asked, adopted.answered),
      this.messages.setParts(turn.identity.assistantMessageId, [...turn.parts, adopted.part]),
    ];
    return this.commit(guard, [
      ...(adoption ?? []),
      ...this.proposals.open(draft, EXPIRY),
      ...keepSituation(turn),
      this.conversations.touch(turn.identity, 'waiting-for-approval'),
    ]);
  }

  async forAnswer(
    turn: Turn,
    lastEvent: number,
    question: NewQuestion,
    notices: Write[],
  ): Promise<Stored | LostRace> {
    if (turn.stoppedAs) return LOST_RACE;
    const { id: turnId, conversationId, agentId } = turn.identity;
    const details = { conversationId, turnId, questionId: question.id };
    return this.commit(this.pausing(turn, 'waiting-for-answer', lastEvent), [
      this.questions.insert(question, EXPIRY),
      this.audit.event('QuestionAsked', originOf(turn.driver.caller, agentId), details),
      ...notices,
      this.conversations.touch(turn.identity, 'waiting-for-answer'),
    ]);
  }

  /** A page answers by itself, so the turn keeps its count of calls. It could otherwise go on for ever. */
  async forPage(turn: Turn, lastEvent: number, action: AwaitedAction): Promise<Stored | LostRace> {
    if (turn.stoppedAs) return LOST_RACE;
    const terms = { action, callsMade: turn.callsMade, waitMs: PAGE_WAIT_MS };
    return this.commit(this.pausing(turn, 'waiting-for-page', lastEvent, terms), [
      this.conversations.touch(turn.identity, 'waiting-for-page'),
    ]);
  }

  /** For a proposal that the turn does not wait for. */
  defer(turn: Turn, draft: Draft): Promise<Stored | LostRace> {
    const expiresAt = expiryIn(draft.proposal.policy.lifetimeMs);
    return this.commit(
      guardOf(query`SELECT ${expiresAt} AS expires_at WHERE ${mayGoOn(turn.identity)}`),
      [...this.proposals.open(draft, EXPIRY), ...keepSituation(turn)],
    );
  }

  private pausing(
    turn: Turn,
    status: Pause,
    lastEvent: number,
    { consultation, action, callsMade, mayPause = ALWAYS, lifetimeMs, waitMs }: PauseTerms = {},
  ): Guard<{ expiresAt: Date }> {
    // `callsMade` is left out unless given, since a person's decision gives the turn a new allowance of calls.
    const checkpoint = { ...turn.checkpoint, consultation, action, callsMade, lastEvent };
    const expiresAt = expiryIn(lifetimeMs ?? waitMs ?? this.settings.limits.approvalLifetimeMs);
    const deadlineAt = lifetimeMs === undefined ? expiresAt : null;
    return TURNS.where({ isCancelRequested: false }, stillOwned(turn.identity), mayPause)
      .update({
        ...turn.totals,
        status,
        checkpoint,
        context: contextOf(turn),
        slot: null,
        deadlineAt,
        leaseExpiresAt: null,
      })
      .asGuard([], { expiresAt });
  }

  private async commit(
    guard: Guard<{ expiresAt: Date }>,
    writes: Write[],
  ): Promise<Stored | LostRace> {
    const row = await this.database.commit(guard, writes);
    return row ? { outcome: 'stored', expiresAt: row.expiresAt } : LOST_RACE;
  }
}
