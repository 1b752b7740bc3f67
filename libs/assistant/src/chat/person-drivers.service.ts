import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { InstructionComposer } from '../agents/instructions/instruction-composer.service.js';
import type { VersionedPreferences } from '../agents/preferences/preferences.repository.js';
import { type ConversationEntity, subjectOf } from '../conversations/conversation.entity.js';
import type { HistoryMessage } from '../conversations/messages.repository.js';
import type { Actor, Caller } from '../core/actor.js';
import { Budgets } from '../ledgers/budgets.repository.js';

import type { PastCall } from '../tools/calls/tool-calls.repository.js';
import { Briefings } from '../turns/briefings.service.js';
import { replay } from '../turns/prompt/history.js';
import type { TurnDriver, TurnListener } from '../turns/turn.js';

export interface PersonTurn {
  conversation: ConversationEntity;
  agent: Agent;
  /** Whose turn it is. */
  caller: Caller;
  /** In a thread: someone else resumes it, and the caller's rights could not be established. */
  hasNoRights?: boolean;
  preferences: VersionedPreferences;
  /** Without the answer that the turn writes. */
  history: readonly HistoryMessage[];
  calls: readonly PastCall[];
}

/** Drives a person's turn, in a chat or in a thread. */
@Injectable()
export class PersonDrivers {
  constructor(
    private readonly composer: InstructionComposer,
    private readonly briefings: Briefings,
    private readonly budgets: Budgets,
  ) {}

  of(turn: PersonTurn, listener: TurnListener): TurnDriver {
    const { conversation, agent, caller, history } = turn;
    const { actor } = caller;
    const isThread = conversation.kind === 'thread';
    const facts = {
      subject: subjectOf(conversation),
      runId: null,
      initiatorIds: [actor.id],
      isUnattended: false,
    };
    const initiatorOn = async (): Promise<Actor | undefined> =>
      turn.hasNoRights ? undefined : actor;
    return {
      caller,
      agent,
      instructions: this.composer.compose(
        agent,
        turn.preferences,
        caller.locale,
        conversation.kind,
      ),
      history: replay(history, turn.calls, isThread),
      thread: isThread ? facts : null,
      payer: this.budgets.payerFor(actor),
      brief: () =>
        isThread
          ? this.briefings.forThread(agent, conversation, { facts, depth: 0, initiatorOn }, history)
          : this.briefings.forChat(agent, actor, history),
      emit: listener.emit,
      signal: listener.signal,
    };
  }
}
