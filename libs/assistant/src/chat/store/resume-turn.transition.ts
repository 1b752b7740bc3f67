import { Injectable } from '@nestjs/common';
import { Agents, AgentsRepository } from '../../agents/index.js';
import {
  ConversationsRepository,
  type QuestionEntity,
  QuestionsRepository,
} from '../../conversations/index.js';
import {
  answeringAction,
  claimingAction,
  LeaseRun,
  type OpenTurn,
  type TurnIdentity,
  TurnsRepository,
} from '../../engine/index.js';
import { Audit, originOf } from '../../governance/index.js';
import {
  type Caller,
  Database,
  type Guard,
  LOST_RACE,
  type LostRace,
  type Write,
} from '../../platform/index.js';
import { EndCall, succeeded, type ToolCall, type ToolOutcome } from '../../tools/index.js';

/** A decision or an answer, ready to be stored. Its guard holds while the proposal or question is pending. */
export interface Settlement {
  guard: Guard;
  writes: readonly Write[];
}

export type Settled = { outcome: 'settled' } | LostRace;

/** Stores a decision or an answer together with what it does to the paused turn, all or nothing. */
@Injectable()
export class ResumeTurn {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly questions: QuestionsRepository,
    private readonly turns: TurnsRepository,
    private readonly leases: LeaseRun,
    private readonly endCall: EndCall,
    private readonly agents: Agents,
    private readonly agentRows: AgentsRepository,
    private readonly audit: Audit,
  ) {}

  /** The settlement for an answer. That for a decision comes from the approvals area. */
  answering(
    caller: Caller,
    { id: questionId, conversationId }: QuestionEntity,
    call: ToolCall,
    choice: string,
  ): Settlement {
    const origin = originOf(caller, call.agentId);
    return {
      guard: this.questions.answer(questionId, choice, this.agentRows.isWorking(call.agentId)),
      writes: [
        this.audit.event('QuestionAnswered', origin, { conversationId, questionId }),
        ...this.endCall.endWaiting(call, succeeded({ choice })),
      ],
    };
  }

  /** The settlement for a page's answer. */
  acting(turn: OpenTurn, call: ToolCall, outcome: ToolOutcome): Settlement {
    return {
      guard: answeringAction(turn, this.agentRows.isWorking(turn.agentId)),
      writes: this.endCall.endWaiting(call, outcome),
    };
  }

  /** The turn stays paused while its page runs the action. */
  claimAction(turn: OpenTurn): Promise<Settled> {
    const guard = claimingAction(turn, this.agentRows.isWorking(turn.agentId));
    return this.commit({ guard, writes: [] }, []);
  }

  /** A person's turn goes on in this process, under the new fence that `turn` has. */
  here(settlement: Settlement, turn: TurnIdentity): Promise<Settled> {
    return this.commit(settlement, [
      this.turns.resume(turn),
      this.conversations.touch(turn, 'running'),
    ]);
  }

  /** A run goes back to the queue, for any worker to take. */
  inQueue(settlement: Settlement, run: TurnIdentity): Promise<Settled> {
    return this.commit(settlement, [
      this.leases.requeue(run.id),
      this.conversations.touch(run, 'running'),
    ]);
  }

  /** The turn stays paused, because an edit has made a proposal that someone has yet to approve. */
  notYet(settlement: Settlement): Promise<Settled> {
    return this.commit(settlement, []);
  }

  private async commit({ guard, writes }: Settlement, ofTurn: Write[]): Promise<Settled> {
    if (await this.database.commit(guard, [...writes, ...ofTurn])) return { outcome: 'settled' };
    // Another node may have turned the agent off. The next attempt then refuses for that reason.
    await this.agents.refresh();
    return LOST_RACE;
  }
}
