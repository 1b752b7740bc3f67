import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Agent, InstructionComposer, type Instructions } from '../agents/index.js';
import { type StoredPart, subjectOf } from '../conversations/index.js';
import {
  Briefings,
  type History,
  historyOf,
  newTurn,
  type OpenTurn,
  readScreen,
  Summaries,
  totalsOf,
  Turn,
  type TurnDriver,
  type TurnListener,
  TurnRecorder,
} from '../engine/index.js';
import { Budgets } from '../governance/index.js';
import type { Actor, Caller } from '../platform/index.js';
import { RunsRepository } from '../runs/index.js';
import type { TurnInputs } from './store/turn-inputs.repository.js';

export interface PersonTurn extends TurnInputs {
  agent: Agent;
  /** Whose turn it is. */
  caller: Caller;
  /** In a thread: someone else resumes it, and the caller's rights could not be established. */
  hasNoRights?: boolean;
  listener: TurnListener;
  replaced?: TurnDriver['replaced'];
  keptChanges?: TurnDriver['keptChanges'];
}

/** Puts a person's turn together for the engine, in a chat or in a thread. It stores nothing. */
@Injectable()
export class PersonTurns {
  constructor(
    private readonly composer: InstructionComposer,
    private readonly briefings: Briefings,
    private readonly budgets: Budgets,
    private readonly recorder: TurnRecorder,
    private readonly summaries: Summaries,
    private readonly runs: RunsRepository,
  ) {}

  /** The message is not in `person.messages`. It has an id only if it is answered again. */
  forMessage(
    person: PersonTurn,
    { id: userMessageId = randomUUID(), parts }: { id?: string; parts: StoredPart[] },
    clientContext: unknown,
  ): Turn {
    const { id: conversationId, kind, hasOutsideText } = person.conversation;
    const authorActorId = person.caller.actor.id;
    const message = {
      authorKind: 'person',
      authorActorId,
      content: { version: 1, parts },
    } as const;
    const ids = { id: randomUUID(), userMessageId, assistantMessageId: randomUUID() };
    return newTurn(
      { ...ids, kind, conversationId, fence: 1 },
      this.driverOf(person, historyOf(person, [message], kind === 'thread')),
      hasOutsideText,
      readScreen(clientContext),
    );
  }

  /** The paused turn under its next fence. `person.messages` end with its answer so far. */
  resumed(person: PersonTurn, open: OpenTurn): Turn {
    const { checkpoint, context } = open;
    const { messages, conversation, asked: message } = person;
    const answer = messages.at(-1);
    if (!checkpoint || !message || !answer)
      throw new Error('Something is pending that no turn waits for.');
    const past = { ...person, messages: messages.slice(0, -1) };
    const history = historyOf(past, [message], conversation.kind === 'thread', context?.unsettled);
    const caller = { ...person.caller, locale: checkpoint.locale };
    return new Turn(
      { ...open, fence: open.fence + 1 },
      this.driverOf({ ...person, caller }, history, context?.instructions),
      {
        checkpoint,
        context,
        parts: answer.content.parts,
        totals: totalsOf(open),
        hasOutsideText: conversation.hasOutsideText,
      },
    );
  }

  private driverOf(person: PersonTurn, history: History, frozen?: Instructions): TurnDriver {
    const { conversation, agent, caller, preferences, listener } = person;
    const { actor, locale } = caller;
    const isThread = conversation.kind === 'thread';
    const facts = {
      subject: subjectOf(conversation),
      runId: null,
      initiatorIds: [actor.id],
      isUnattended: false,
    };
    const memories = agent.memory && !isThread ? person.memories : undefined;
    const initiatorOn = async (): Promise<Actor | undefined> =>
      person.hasNoRights ? undefined : actor;
    return {
      caller,
      agent,
      instructions: frozen ?? this.composer.compose(agent, preferences, locale, conversation.kind),
      history,
      foundToolIds: conversation.foundToolIds,
      thread: isThread ? facts : null,
      payer: this.budgets.payerFor(actor),
      brief: () =>
        isThread
          ? this.briefings.forThread(agent, conversation, { facts, depth: 0, initiatorOn })
          : this.briefings.forChat(agent, actor, { hasFiles: conversation.hasFiles, memories }),
      openJournal: (turn) => this.recorder.journalOf(turn),
      replaced: person.replaced,
      keptChanges: person.keptChanges,
      emit: listener.emit,
      onCompleted: (turn) =>
        this.summaries.keepUp(turn, this.runs.isHistoryFor(isThread ? null : actor.id)),
      signal: listener.signal,
    };
  }
}
