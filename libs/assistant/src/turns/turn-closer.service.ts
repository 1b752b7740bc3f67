import { Injectable } from '@nestjs/common';
import { ProposalsRepository } from '../approvals/proposals.repository.js';
import { Proposals } from '../approvals/proposals.service.js';
import { type Origin, originOf, systemOrigin } from '../audit/audit.service.js';
import type { Actor, Caller } from '../core/actor.js';
import { Maintenance } from '../core/queue/maintenance.service.js';
import { Database } from '../core/storage/database.service.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { ActiveTurns } from './active-turns.service.js';
import { TurnRecorder } from './turn-recorder.service.js';
import type { TurnEnd } from './turn.entity.js';
import { CANCELLED, failed } from './turn.js';
import { type OpenTurn, TurnsRepository } from './turns.repository.js';

const BATCH_SIZE = 100;

/** Lets an owner that is alive record its own time-out, with the text so far. */
const OWNER_GRACE_MS = 1000;

/** Each round means that the turn paused or resumed in between, which takes a person. */
const MAX_CANCEL_ROUNDS = 5;

const EXPIRED: TurnEnd = { status: 'cancelled', errorCode: 'assistant-approval-expired' };

/** Ends turns from the outside: on request, or because their deadline has passed. */
@Injectable()
export class TurnCloser {
  constructor(
    private readonly database: Database,
    private readonly turns: TurnsRepository,
    private readonly recorder: TurnRecorder,
    private readonly active: ActiveTurns,
    private readonly proposals: Proposals,
    private readonly proposalRows: ProposalsRepository,
    private readonly calls: ToolCallsRepository,
    maintenance: Maintenance,
  ) {
    maintenance.register('Closing overdue turns', () => this.closeAllOverdue());
  }

  async cancel(caller: Caller, conversationId: string): Promise<void> {
    for (let round = 0; round < MAX_CANCEL_ROUNDS; round++) {
      const { turn } = await this.database.read({ turn: this.turns.readOpen(conversationId) });
      if (turn === undefined || (await this.tryToCancel(caller, turn))) return;
    }
  }

  /** False if the turn has moved on since it was read. */
  async closeOverdue(turn: OpenTurn): Promise<boolean> {
    const origin = systemOrigin(turn.tenantId, turn.agentId);
    if (turn.status !== 'running') return this.closeWaiting(turn, 'expired', origin);
    const end = turn.isCancelRequested ? CANCELLED : failed('assistant-turn-timeout');
    const writes = this.recorder.endWrites(turn, end, origin);
    return (await this.database.commit(this.turns.endOverdue(turn, end), writes)) !== undefined;
  }

  /** Frees the slots that dead processes hold. True if there were any. */
  async closeOverdueOf(actor: Actor): Promise<boolean> {
    const overdue = await this.turns.findOverdueOf(actor);
    for (const turn of overdue) await this.closeOverdue(turn);
    return overdue.length > 0;
  }

  private async tryToCancel(caller: Caller, turn: OpenTurn): Promise<boolean> {
    if (turn.isOverdue) return this.closeOverdue(turn);
    if (turn.status !== 'running')
      return this.closeWaiting(turn, 'withdrawn', originOf(caller, turn.agentId));
    if (!(await this.turns.requestCancel(turn))) return false;
    this.active.cancel(turn.id);
    return true;
  }

  private async closeWaiting(
    turn: OpenTurn,
    status: 'expired' | 'withdrawn',
    origin: Origin,
  ): Promise<boolean> {
    const awaited = this.proposalRows.awaitedIn(turn.conversationId);
    const { proposal, call } = await this.database.read({
      proposal: awaited.proposal,
      call: this.calls.read(awaited.invocationId),
    });
    if (proposal === undefined || call?.turnId !== turn.id) return false;
    const end = status === 'expired' ? EXPIRED : CANCELLED;
    const { guard, writes } = this.proposals.close(proposal, call, status, origin);
    writes.push(this.turns.endWaiting(turn, end), ...this.recorder.endWrites(turn, end, origin));
    return (await this.database.commit(guard, writes)) !== undefined;
  }

  private async closeAllOverdue(): Promise<void> {
    for (let closed = BATCH_SIZE; closed === BATCH_SIZE;) {
      const overdue = await this.turns.findOverdue(OWNER_GRACE_MS, BATCH_SIZE);
      closed = 0;
      for (const turn of overdue) if (await this.closeOverdue(turn)) closed += 1;
    }
  }
}
