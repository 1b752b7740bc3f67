import { Injectable } from '@nestjs/common';
import { Agents, PreferencesRepository, type VersionedPreferences } from '../../agents/index.js';
import {
  type ConversationEntity,
  ConversationsRepository,
  found,
  MESSAGES_VIEW,
  type HistoryMessage,
  MessagesRepository,
  type MessageWindow,
  type Replaced,
} from '../../conversations/index.js';
import {
  HistoriesRepository,
  type OpenTurn,
  type Past,
  TurnsRepository,
} from '../../engine/index.js';
import { MemoriesRepository } from '../../memories/index.js';
import {
  type Actor,
  Database,
  noneOf,
  otherThan,
  type Read,
  type Results,
} from '../../platform/index.js';
import { RunsRepository } from '../../runs/index.js';

/** What it takes to start or to resume a person's turn. */
export interface TurnInputs extends Past {
  conversation: ConversationEntity;
  open: OpenTurn | undefined;
  /** Of whoever makes the request. */
  preferences: VersionedPreferences;
  /** Theirs, with the agent of the chat. Absent if they have turned that off, or no agent has a memory. */
  memories?: string[];
  /** Of a paused turn: the message that it answers. After a retry, others may stand between that and its answer. */
  asked?: HistoryMessage;
}

type HistoryWindow = Omit<MessageWindow, 'messages'>;

export type Reads = Record<string, Read<unknown>>;

/** Reads all that a request needs in one statement. It refuses a conversation that is out of the actor's reach. */
@Injectable()
export class TurnInputsRepository {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly runs: RunsRepository,
    private readonly histories: HistoriesRepository,
    private readonly preferences: PreferencesRepository,
    private readonly memories: MemoriesRepository,
    private readonly agents: Agents,
  ) {}

  /** The messages are those that stay after `replaced`, without the one that it answers again. */
  forMessage(
    actor: Actor,
    conversationId: string,
    clientMessageId: string | undefined,
    replaced?: Replaced & { message: { id: string } },
  ) {
    const isHistory = this.runs.isHistoryFor(actor.id);
    const window = (size: number): HistoryWindow => {
      if (!replaced) return this.messages.windowWhere(conversationId, size, isHistory);
      const isOther = MESSAGES_VIEW.matches({ id: otherThan(replaced.message.id) }, isHistory);
      return this.messages.windowWithout(conversationId, size, replaced, isOther);
    };
    return this.read(actor, conversationId, window, {
      isDuplicate: this.messages.readIsSent(conversationId, clientMessageId),
      nextRun: this.runs.readNext(conversationId),
      runningTurns: this.turns.readRunningCount(actor),
    });
  }

  /** The messages end with the paused turn's answer, and `asked` is not among them. `awaited` reads its proposal or question. */
  forResume<Awaited extends Reads>(
    actor: Actor,
    conversationId: string,
    awaited: Awaited,
  ): Promise<TurnInputs & Results<Awaited>> {
    const askedId = this.turns.ofOpenTurn(conversationId, 'userMessageId');
    const window = (size: number): MessageWindow =>
      this.messages.windowUpTo(
        conversationId,
        size + 1,
        this.turns.ofOpenTurn(conversationId, 'assistantMessageId'),
        MESSAGES_VIEW.matches(
          { id: noneOf(askedId) },
          this.runs.isHistoryFor(this.turns.ofOpenTurn(conversationId, 'actorId')),
        ),
      );
    const asked = this.messages.readOne(askedId);
    return this.read(actor, conversationId, window, { ...awaited, asked });
  }

  async findSent(conversationId: string, clientMessageId: string) {
    const sent = this.messages.readSent(conversationId, clientMessageId);
    return (await this.database.read({ sent })).sent;
  }

  async preferencesOf(actor: Actor): Promise<VersionedPreferences> {
    return (await this.database.read({ preferences: this.preferences.read(actor) })).preferences;
  }

  private async read<More extends Reads>(
    actor: Actor,
    conversationId: string,
    window: (size: number) => HistoryWindow,
    more: More,
  ): Promise<TurnInputs & Results<More>> {
    const own = {
      conversation: this.conversations.readReachable(conversationId, actor),
      open: this.turns.readOpen(conversationId),
      preferences: this.preferences.read(actor),
      ...this.histories.read(conversationId, window),
    };
    const remembered: Reads = this.agents.someRemember
      ? { memories: this.memories.readFor(actor, conversationId) }
      : {};
    const results = (await this.database.read({ ...more, ...own, ...remembered })) as Results<
      typeof own
    > &
      Results<More>;
    return { ...results, conversation: found(results.conversation) };
  }
}
