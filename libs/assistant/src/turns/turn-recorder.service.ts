import { Injectable } from '@nestjs/common';
import type { DraftProposal, Proposal } from '../approvals/proposal.entity.js';
import { Proposals } from '../approvals/proposals.service.js';
import { Audit, type Origin, originOf } from '../audit/audit.service.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import { Database } from '../core/storage/database.service.js';
import { sql, type Write } from '../core/storage/sql.js';
import { type CallJournal, CallLedger } from '../tools/calls/call-ledger.service.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import type { TurnEnd, TurnIdentity } from './turn.entity.js';
import type { Turn } from './turn.js';
import { TurnsRepository } from './turns.repository.js';

const END_EVENTS = {
  completed: 'TurnCompleted',
  cancelled: 'TurnCancelled',
  failed: 'TurnFailed',
} as const;

/**
 * What the owner of a turn writes, always under its fence. Text is written with each tool call and
 * at the end, never delta by delta.
 */
@Injectable()
export class TurnRecorder {
  constructor(
    private readonly database: Database,
    private readonly turns: TurnsRepository,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly ledger: CallLedger,
    private readonly proposals: Proposals,
    private readonly audit: Audit,
  ) {}

  journalFor(
    { identity, parts, totals }: Turn,
    call: ToolCall,
    bringsOutsideText: boolean,
  ): CallJournal {
    const writes = [
      this.messages.setParts(identity.assistantMessageId, [
        ...parts,
        { type: 'tool-call', invocationId: call.id },
      ]),
      this.turns.saveTotals(identity, totals),
    ];
    if (bringsOutsideText) writes.push(this.conversations.markOutsideText(identity.conversationId));
    return { stillOwns: this.turns.stillOwns(identity), writes };
  }

  /** Stores the turn's state and its proposal together. `undefined` if it was cancelled or closed. */
  async pause(turn: Turn, draft: DraftProposal, call: ToolCall): Promise<Proposal | undefined> {
    const { identity, totals, checkpoint } = turn;
    const paused = await this.database.commit<{ deadlineAt: Date }>(
      this.turns.pause(identity, totals, checkpoint),
      [
        ...this.proposals.open(draft, call, sql`(SELECT deadline_at FROM guard)`),
        this.conversations.touch(identity.conversationId),
      ],
    );
    return paused && { ...draft, expiresAt: paused.deadlineAt };
  }

  /** False if someone else has closed the turn. */
  async end({ identity, totals, parts, driver }: Turn, end: TurnEnd): Promise<boolean> {
    const ended = await this.database.commitPatiently(this.turns.end(identity, totals, end), [
      this.messages.setParts(identity.assistantMessageId, parts),
      ...this.endWrites(identity, end, originOf(driver.caller, identity.agentId)),
    ]);
    return ended !== undefined;
  }

  /** What goes with the end of a turn, whoever ends it. */
  endWrites(turn: TurnIdentity, { status, errorCode }: TurnEnd, origin: Origin): Write[] {
    const { id: turnId, conversationId, agentVersion } = turn;
    const writes = [
      this.conversations.touch(conversationId),
      this.audit.event(END_EVENTS[status], origin, {
        conversationId,
        turnId,
        agentVersion,
        code: errorCode ?? undefined,
      }),
    ];
    return status === 'completed'
      ? writes
      : [...this.ledger.interruptAll(turnId, origin), ...writes];
  }
}
