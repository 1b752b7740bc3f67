import { Injectable } from '@nestjs/common';
import { ConversationAccess, expectWithinLimit, WITH_FILES } from '../conversations/index.js';
import {
  ActiveTurns,
  readScreen,
  StartTurn,
  TurnCloser,
  TurnEngine,
  type TurnListener,
} from '../engine/index.js';
import { MessageFiles } from '../files/index.js';
import { textParts } from '../models/index.js';
import {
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
import { TurnInputsRepository } from './store/turn-inputs.repository.js';

/** Retry when another request changed the conversation between our read and our write. */
const MAX_ATTEMPTS = 25;

/** As a route, a channel or AG-UI hands it in. */
export interface NewMessage {
  text: string;
  fileIds?: string[] | null;
  clientMessageId: string;
  replacesMessageId?: string | null;
  clientContext?: unknown;
  page?: unknown;
}

/** Starts a turn for a person's message: one read to check it, and one transition to store it. */
@Injectable()
export class ChatMessages {
  constructor(
    private readonly inputs: TurnInputsRepository,
    private readonly access: ConversationAccess,
    private readonly files: MessageFiles,
    private readonly personTurns: PersonTurns,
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
    return retryOnLostRace(
      MAX_ATTEMPTS,
      () => this.tryToStart(caller, conversationId, message, listener),
      () => {
        throw new AssistantError('assistant-conversation-busy');
      },
    );
  }

  expectSendable({ text, fileIds }: NewMessage): void {
    this.active.expectOpenForWork();
    if (isBlank(text) && !fileIds?.length) throw new AssistantError('assistant-message-invalid');
    expectWithinLimit(text, this.settings.limits);
  }

  private async tryToStart(
    caller: Caller,
    conversationId: string,
    message: NewMessage,
    listener: TurnListener,
  ): Promise<Receipt | undefined | LostRace> {
    const { actor } = caller;
    const { text, fileIds, clientMessageId, clientContext } = message;
    const inputs = await this.inputs.forMessage(actor, conversationId, clientMessageId);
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
    if (membership && (open || (inputs.nextRun && agent.state === 'active'))) {
      const author = { authorKind: 'person', authorActorId: actor.id } as const;
      const timeZone = readScreen(clientContext)?.timeZone;
      const input = { ...author, parts, clientMessageId, timeZone };
      const entry = entryBy(caller, agent, membership, input);
      if (files === undefined) return this.threads.enqueue(entry);
      const receipt = await this.threads.enqueue(withFiles(entry, files));
      // A file was removed meanwhile, which the next attempt will say.
      return receipt.reasonCode === 'assistant-request-refused' ? LOST_RACE : receipt;
    }
    if (open) throw new AssistantError('assistant-conversation-busy');
    if (inputs.runningTurns >= this.settings.limits.maxConcurrentTurnsPerActor) {
      if (await this.closer.closeOverdueOf(actor)) return LOST_RACE;
      throw new AssistantError('assistant-too-many-turns');
    }

    const emit = this.access.relayTo(actor, conversation, listener.emit);
    const person = { ...inputs, caller, agent, listener: { ...listener, emit } };
    // The turn goes by what the conversation will be once the message is stored.
    if (files) Object.assign(conversation, WITH_FILES);
    const turn = this.personTurns.forMessage(person, parts, clientContext);
    turn.checkpoint.page = await readPage(message.page, agent);
    const stored = { parts, clientMessageId, files };
    const started = await this.startTurn.commit(conversation, stored, turn);
    if (started.outcome === 'lost-race') return started;
    void this.engine.start(turn);
    return undefined;
  }
}
