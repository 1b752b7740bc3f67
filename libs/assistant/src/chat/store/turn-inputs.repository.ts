import { Injectable } from '@nestjs/common';
import { Agents, PreferencesRepository, type VersionedPreferences } from '../../agents/index.js';
import {
  type ConversationEntity,
  ConversationsRepository,
  found,
  MessagesRepository,
  type MessageWindow,
} from '../../conversations/index.js';
import {
  HistoriesRepository,
  type OpenTurn,
  type Past,
  TurnsRepository,
} from '../../engine/index.js';
import { MemoriesRepository } from '../../memories/index.js';
import { type Actor, Database, type Read, type Results } from '../../platform/index.js';
import { RunsRepository } from '../../runs/index.js';

/** What it takes to start or to resume a person's turn. */
export interface TurnInputs extends Past {
  conversation: ConversationEntity;
  open: OpenTurn | undefined;
  /** Of whoever makes the request. */
  preferences: VersionedPreferences;
  /** Theirs, with the agent of the chat. Absent if they have turned that off, or no agent has a memory. */
  memories?: string[];
}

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

  forMessage(actor: Actor, conversationId: string, clientMessageId: string) {
    const window = (size: number): MessageWindow =>
      this.messages.windowWhere(conversationId, size, this.runs.isHistoryFor(actor.id));
    return this.read(actor, conversationId, window, {
      isDuplicate: this.messages.readIsSent(conversationId, clientMessageId),
      nextRun: this.runs.readNext(conversationId),
      runningTurns: this.turns.readRunningCount(actor),
    });
  }

  /** The messages end with the paused turn's own two. `awaited` reads its proposal or question. */
  forResume<Awaited extends Reads>(
    actor: Actor,
    conversationId: string,
    awaited: Awaited,
  ): Promise<TurnInputs & Results<Awaited>> {
    const window = (size: number): MessageWindow =>
      this.messages.windowUpTo(
        conversationId,
        size + 2,
        this.turns.ofOpenTurn(conversationId, 'assistantMessageId'),
        this.runs.isHistoryFor(this.turns.ofOpenTurn(conversationId, 'actorId')),
      );
    return this.read(actor, conversationId, window, awaited);
  }

  async preferencesOf(actor: Actor): Promise<VersionedPreferences> {
    return (await this.database.read({ preferences: this.preferences.read(actor) })).preferences;
  }

  private async read<More extends Reads>(
    actor: Actor,
    conversationId: string,
    window: (size: number) => MessageWindow,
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
