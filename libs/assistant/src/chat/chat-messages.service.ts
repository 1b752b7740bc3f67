import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/index.js';
import {
  ConversationAccess,
  expectWithinLimit,
  rewound,
  type StoredPart,
  WITH_FILES,
} from '../conversations/index.js';
import {
  ActiveTurns,
  readScreen,
  StartTurn,
  type Turn,
  TurnCloser,
  TurnEngine,
  type TurnListener,
} from '../engine/index.js';
import { MessageFiles } from '../files/index.js';
import { textParts } from '../models/index.js';
import {
  type Actor,
  AssistantError,
  type Caller,
  isBlank,
  LOST_RACE,
  type LostRace,
  retryOnLostRace,
  Settings,
} from '../platform/index.js';
import { entryBy, Threads, withFiles } from '../runs/index.js';
import { readPage } from '../tools/index.js';
import type { Receipt } from '../wire.js';
import { PersonTurns } from './person-turns.service.js';
import { Replacements, type Replacing } from './replacing/replacements.service.js';
import { ReplaceMessages } from './store/replace-messages.transition.js';
import { type TurnInputs, TurnInputsRepository } from './store/turn-inputs.repository.js';

/** Retry when another request changed the conversation between our read and our write. */
const MAX_ATTEMPTS = 25;

/**
 * A retry that does not name its answer waits this long, so that a second one, from a double click, finds
 * the same answer. After a fast model it would otherwise find the new one, and replace that too.
 */
const DOUBLE_CLICK_MS = 250;

/** What a message or a retry says about where it comes from. */
interface Sending {
  clientContext?: unknown;
  page?: unknown;
}

export interface Retry extends Sending {
  expectedMessageId?: string | null;
}

/** As a route, a channel or AG-UI hands it in. */
export interface NewMessage extends Sending {
  text: string;
  fileIds?: string[] | null;
  clientMessageId: string;
  replacesMessageId?: string | null;
}

/** A request whose conversation has been read, and whose sender may write there. */
interface Admitted extends TurnInputs {
  caller: Caller;
  agent: Agent;
  nextRun: object | undefined;
  runningTurns: number;
}

/** Starts a turn for a person's message, edit or retry. A message takes one read to check it, and one transition to store it. */
@Injectable()
export class ChatMessages {
  constructor(
    private readonly inputs: TurnInputsRepository,
    private readonly access: ConversationAccess,
    private readonly files: MessageFiles,
    private readonly personTurns: PersonTurns,
    private readonly replacements: Replacements,
    private readonly replaceMessages: ReplaceMessages,
    private readonly startTurn: StartTurn,
    private readonly engine: TurnEngine,
    private readonly threads: Threads,
    private readonly active: ActiveTurns,
    private readonly closer: TurnCloser,
    private readonly settings: Settings,
  ) {}

  /**
   * Resolves once the message is stored and its turn runs, or with a receipt if it waits in a busy
   * thread. A refusal comes before any event.
   */
  async send(
    caller: Caller,
    conversationId: string,
    message: NewMessage,
    listener: TurnListener,
  ): Promise<Receipt | undefined> {
    this.expectSendable(message);
    return untilWon(() => this.tryToSend(caller, conversationId, message, listener));
  }

  /** Answers the last message again. It resolves and refuses as `send` does. */
  async retry(
    caller: Caller,
    conversationId: string,
    request: Retry,
    listener: TurnListener,
  ): Promise<void> {
    this.active.expectOpenForWork();
    let answerId = request.expectedMessageId ?? undefined;
    if (answerId === undefined) {
      [answerId] = (await this.replacements.forRetry(caller.actor, conversationId)).messageIds;
      await sleep(DOUBLE_CLICK_MS);
    }
    const retry = { ...request, answerId };
    await untilWon(() => this.tryToRetry(caller, conversationId, retry, listener));
  }

  /** For a protocol whose clients know a message only by the id that they gave it. */
  async findSent(
    actor: Actor,
    conversationId: string,
    clientMessageId: string,
  ): Promise<{ id: string; isReplaced: boolean } | undefined> {
    await this.access.require(actor, conversationId, 'reader');
    const sent = await this.inputs.findSent(conversationId, clientMessageId);
    return sent && { id: sent.id, isReplaced: sent.replacedAt !== null };
  }

  expectSendable({ text, fileIds }: NewMessage): void {
    this.active.expectOpenForWork();
    if (isBlank(text) && !fileIds?.length) throw new AssistantError('assistant-message-invalid');
    expectWithinLimit(text, this.settings.limits);
  }

  private async tryToSend(
    caller: Caller,
    conversationId: string,
    message: NewMessage,
    listener: TurnListener,
  ): Promise<Receipt | undefined | LostRace> {
    const { actor } = caller;
    const { text, fileIds, clientMessageId, replacesMessageId, clientContext } = message;
    const edit =
      typeof replacesMessageId === 'string'
        ? await this.replacements.forEdit(actor, conversationId, replacesMessageId, clientMessageId)
        : undefined;
    const inputs = await this.inputs.forMessage(actor, conversationId, clientMessageId, edit);
    const { conversation, open } = inputs;
    const { agent, membership } = await this.access.requireWriter(actor, conversation);

    if (inputs.isDuplicate) throw new AssistantError('assistant-message-duplicate');
    if (open?.isOverdue) {
      await this.closer.closeOverdue(open);
      return LOST_RACE;
    }
    const files = await this.files.toSend(actor, conversationId, fileIds ?? [], agent.chatProfile);
    // The words always come first, where statements that show or erase them look.
    const words = textParts(isBlank(text) ? '' : text);
    const parts = [...words, ...(files?.parts ?? [])];
    // In a busy thread the message waits in line. A paused agent's runs are held, so they do not count.
    if (membership && !edit && (open || (inputs.nextRun && agent.state === 'active'))) {
      const author = { authorKind: 'person', authorActorId: actor.id } as const;
      const timeZone = readScreen(clientContext)?.timeZone;
      const input = { ...author, parts, clientMessageId, timeZone };
      const entry = entryBy(caller, agent, membership, input);
      if (files === undefined) return this.threads.enqueue(entry);
      const receipt = await this.threads.enqueue(withFiles(entry, files));
      // A file was removed meanwhile, which the next attempt will say.
      return receipt.reasonCode === 'assistant-request-refused' ? LOST_RACE : receipt;
    }

    // The turn goes by what the conversation will be once the message is stored.
    if (files) Object.assign(conversation, WITH_FILES);
    if (edit) inputs.stored.summary = rewound(inputs.stored.summary, edit.message.sequence);
    const admitted = { ...inputs, caller, agent };
    const turn = await this.prepare(
      admitted,
      { clientContext, page: message.page, parts },
      listener,
      edit,
    );
    if (turn === undefined) return LOST_RACE;
    const replacement = edit && this.replaceMessages.forEdit(turn, edit, files);
    return this.start(conversation, { parts, clientMessageId, files }, turn, replacement);
  }

  private async tryToRetry(
    caller: Caller,
    conversationId: string,
    request: Sending & { answerId: string | undefined },
    listener: TurnListener,
  ): Promise<undefined | LostRace> {
    const { actor } = caller;
    const retry = await this.replacements.forRetry(actor, conversationId, request.answerId);
    const inputs = await this.inputs.forMessage(actor, conversationId, undefined, retry);
    const { conversation, open } = inputs;
    const { agent } = await this.access.requireWriter(actor, conversation);
    if (open?.isOverdue) {
      await this.closer.closeOverdue(open);
      return LOST_RACE;
    }
    const { id, content } = retry.message;
    const asked = { ...request, id, parts: content.parts };
    const turn = await this.prepare({ ...inputs, caller, agent }, asked, listener, retry);
    if (turn === undefined) return LOST_RACE;
    return this.start(conversation, undefined, turn, this.replaceMessages.forRetry(turn, retry));
  }

  /** Gives no turn if the conversation has to be read again. Nothing is withdrawn before all that can refuse. */
  private async prepare(
    admitted: Admitted,
    asked: Sending & { id?: string; parts: StoredPart[] },
    listener: TurnListener,
    replacing: Replacing | undefined,
  ): Promise<Turn | undefined> {
    const { caller, agent, conversation, open, nextRun } = admitted;
    const { actor, locale } = caller;
    if (replacing && !isAsRead(replacing, admitted)) return undefined;
    const isGivenUp = replacing !== undefined && open?.status.startsWith('waiting-') === true;
    if ((open && !isGivenUp) || (nextRun && agent.state === 'active'))
      throw new AssistantError('assistant-conversation-busy');
    if (admitted.runningTurns >= this.settings.limits.maxConcurrentTurnsPerActor) {
      if (await this.closer.closeOverdueOf(actor)) return undefined;
      throw new AssistantError('assistant-too-many-turns');
    }
    const page = await readPage(asked.page, agent);
    if (replacing && (await this.replacements.withdrawPending(caller, replacing))) return undefined;

    const told = replacing && (await this.replacements.whatToTell(replacing, locale));
    const emit = this.access.relayTo(actor, conversation, listener.emit);
    const person = { ...admitted, ...told, listener: { ...listener, emit } };
    const turn = this.personTurns.forMessage(person, asked, asked.clientContext);
    Object.assign(turn.checkpoint, { page }, replacing && { refusals: replacing.refusals });
    return turn;
  }

  private async start(...start: Parameters<StartTurn['commit']>): Promise<undefined | LostRace> {
    const started = await this.startTurn.commit(...start);
    if (started.outcome === 'lost-race') return started;
    const [, , turn] = start;
    void this.engine.start(turn);
    return undefined;
  }
}

/** What is replaced was read a moment before the rest, so the statement's guard alone would not cover it. */
function isAsRead({ ending }: Replacing, { conversation, open }: TurnInputs): boolean {
  return (
    ending.conversation.lastSequence === conversation.lastSequence &&
    ending.conversation.erasures === conversation.erasures &&
    ending.open?.status === open?.status
  );
}

function untilWon<Outcome>(attempt: () => Promise<Outcome | LostRace>): Promise<Outcome> {
  return retryOnLostRace(MAX_ATTEMPTS, attempt, () => {
    throw new AssistantError('assistant-conversation-busy');
  });
}
