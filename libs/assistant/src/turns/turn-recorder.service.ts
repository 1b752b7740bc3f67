import { Injectable } from '@nestjs/common';
import type { DraftProposal, Proposal } from '../approvals/proposal.entity.js';
import { ProposalLedger } from '../approvals/proposal-ledger.service.js';
import { Audit, type Origin, originOf } from '../audit/audit.service.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import type { StoredPart } from '../conversations/message.entity.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import { Database } from '../core/storage/database.service.js';
import { sql, type Write } from '../core/storage/sql.js';
import type { Question } from '../core/wire.js';
import { type NewQuestion, toQuestion } from '../questions/question.entity.js';
import { QuestionsRepository } from '../questions/questions.repository.js';
import { type CallJournal, CallLedger } from '../tools/calls/call-ledger.service.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import type { CatalogTool } from '../tools/catalog/catalog-tool.js';
import { askTool } from '../tools/definition/ask-tool.js';
import type { TurnEnd, TurnIdentity } from './turn.entity.js';
import type { Pause, Turn } from './turn.js';
import { TurnsRepository } from './turns.repository.js';

/** What a turn waits for expires with the turn's own deadline. */
const EXPIRY = sql`(SELECT deadline_at FROM guard)`;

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
    private readonly proposals: ProposalLedger,
    private readonly questions: QuestionsRepository,
    private readonly audit: Audit,
  ) {}

  /** `tool` is given once the call has been admitted. */
  journalFor({ identity, parts, totals }: Turn, call: ToolCall, tool?: CatalogTool): CallJournal {
    const writes = [
      this.messages.setParts(identity.assistantMessageId, [...parts, partFor(call, tool)]),
      this.turns.saveTotals(identity, totals),
    ];
    if (tool?.untrustedOutput)
      writes.push(this.conversations.markOutsideText(identity.conversationId));
    return { stillOwns: this.turns.stillOwns(identity), writes };
  }

  /** Stores the turn's state and its proposal together. `undefined` if it was cancelled or closed. */
  async propose(turn: Turn, draft: DraftProposal, call: ToolCall): Promise<Proposal | undefined> {
    const expiresAt = await this.pause(
      turn,
      'waiting-for-approval',
      this.proposals.open(draft, call, EXPIRY),
    );
    return expiresAt && { ...draft, expiresAt };
  }

  /** The same, for a question. */
  async ask(turn: Turn, question: NewQuestion): Promise<Question | undefined> {
    const { id: turnId, conversationId, agentId } = turn.identity;
    const expiresAt = await this.pause(turn, 'waiting-for-answer', [
      this.questions.insert(question, EXPIRY),
      this.audit.event('QuestionAsked', originOf(turn.driver.caller, agentId), {
        conversationId,
        turnId,
        questionId: question.id,
      }),
    ]);
    return expiresAt && toQuestion(question, expiresAt);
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
      this.conversations.touch(turn, 'idle'),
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

  private async pause(turn: Turn, status: Pause, writes: Write[]): Promise<Date | undefined> {
    if (turn.stoppedAs) return undefined;
    const { identity, totals } = turn;
    // Two events are still to come: what the turn waits for, and `turn.completed`.
    const checkpoint = { ...turn.checkpoint, lastEvent: turn.sequence + 2 };
    const paused = await this.database.commit<{ deadlineAt: Date }>(
      this.turns.pause(identity, status, totals, checkpoint),
      [...writes, this.conversations.touch(identity, status)],
    );
    return paused?.deadlineAt;
  }
}

export function partFor(call: ToolCall, admitted?: CatalogTool): StoredPart {
  return { type: admitted?.id === askTool.id ? 'question' : 'tool-call', invocationId: call.id };
}
