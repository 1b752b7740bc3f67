import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { AgentsRepository } from '../agents/agents.repository.js';
import { Agents } from '../agents/agents.service.js';
import { InstructionComposer } from '../agents/instructions/instruction-composer.service.js';
import { PreferencesRepository } from '../agents/preferences/preferences.repository.js';
import { Audit, originOf } from '../audit/audit.service.js';
import type { ConversationEntity } from '../conversations/conversation.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import type { MessageContent } from '../conversations/message.entity.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import { type Caller, tenantKey } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { Settings } from '../core/options/settings.service.js';
import { Database } from '../core/storage/database.service.js';
import { sql } from '../core/storage/sql.js';
import { abbreviate, isBlank, isLongerThan, toSingleLine } from '../core/text.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { ActiveTurns } from '../turns/active-turns.service.js';
import { applicationBlocks } from '../turns/prompt/application-messages.js';
import { replay, SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import { readScreen } from '../turns/prompt/screen.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { TurnEngine } from '../turns/turn-engine.service.js';
import { Turn, type TurnDriver } from '../turns/turn.js';
import { TurnsRepository } from '../turns/turns.repository.js';
import { ChatAnnouncer } from './chat-announcer.service.js';
import { found } from './chats.service.js';
import { toPlainMessage } from './conversation-view.js';

const TITLE_CHARS = 60;

/** A round is lost only to someone else's progress, and the next usually finds the refusal. */
const MAX_ROUNDS = 25;

export type TurnListener = Pick<TurnDriver, 'emit' | 'signal'>;

export interface NewMessage {
  text: string;
  clientMessageId: string;
  clientContext?: unknown;
}

/** Starts a turn for a person's message: one read to judge it, and one guarded write to accept it. */
@Injectable()
export class ChatMessages {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly preferences: PreferencesRepository,
    private readonly agents: Agents,
    private readonly agentRows: AgentsRepository,
    private readonly active: ActiveTurns,
    private readonly announcer: ChatAnnouncer,
    private readonly composer: InstructionComposer,
    private readonly engine: TurnEngine,
    private readonly closer: TurnCloser,
    private readonly audit: Audit,
    private readonly settings: Settings,
  ) {}

  /** Resolves once the message is stored and its turn runs. A refusal comes before any event. */
  async send(
    caller: Caller,
    chatId: string,
    message: NewMessage,
    listener: TurnListener,
  ): Promise<void> {
    this.expectSendable(message.text);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      if (await this.tryToStart(caller, chatId, message, listener)) return;
    }
    throw new AssistantError('assistant-conversation-busy');
  }

  expectSendable(text: string): void {
    this.active.expectOpenForWork();
    const { maxMessageChars } = this.settings.limits;
    if (isBlank(text)) throw new AssistantError('assistant-message-invalid');
    if (isLongerThan(text, maxMessageChars)) {
      const message = `The message has more than ${maxMessageChars} characters.`;
      throw new AssistantError('assistant-message-too-long', { message });
    }
  }

  private async tryToStart(
    caller: Caller,
    chatId: string,
    message: NewMessage,
    listener: TurnListener,
  ): Promise<boolean> {
    const { actor, locale } = caller;
    const { maxHistoryMessages, maxConcurrentTurnsPerActor } = this.settings.limits;
    const window = this.messages.window(chatId, maxHistoryMessages - 1);
    const state = await this.database.read({
      chat: this.conversations.readOwned(chatId, actor),
      isSent: this.messages.readIsSent(chatId, message.clientMessageId),
      open: this.turns.readOpen(chatId),
      running: this.turns.readRunningCount(actor),
      preferences: this.preferences.read(actor),
      history: window.history,
      calls: this.calls.readForHistory(window.turnIds, SUMMARY_ARGUMENT_CHARS),
    });
    const chat = found(state.chat);
    const agent = await this.agents.require(actor, chat.agentId);
    this.agents.expectWorking(agent);
    if (state.isSent) throw new AssistantError('assistant-message-duplicate');
    if (state.open) {
      if (!state.open.isOverdue) throw new AssistantError('assistant-conversation-busy');
      await this.closer.closeOverdue(state.open);
      return false;
    }
    if (state.running >= maxConcurrentTurnsPerActor) {
      if (await this.closer.closeOverdueOf(actor)) return false;
      throw new AssistantError('assistant-too-many-turns');
    }

    const turn = newTurn(chat, message, {
      ...listener,
      caller,
      agent,
      instructions: this.composer.compose(agent, state.preferences, locale),
      history: [...replay(state.history, state.calls), { role: 'user', text: message.text }],
      blocks: applicationBlocks(state.history),
    });
    const isAccepted = await this.accept(chat, message, turn);
    // The guard may have met a kill switch that this node has not heard of.
    if (isAccepted) this.engine.start(turn);
    else await this.agents.refresh();
    return isAccepted;
  }

  private async accept(
    chat: ConversationEntity,
    { text, clientMessageId }: NewMessage,
    { identity, driver }: Turn,
  ): Promise<boolean> {
    const { id: turnId, conversationId, agentId, agentVersion } = identity;
    const asked = {
      id: identity.userMessageId,
      conversationId,
      turnId,
      sequence: chat.lastSequence + 1,
      role: 'user',
      authorKind: 'person',
      authorActorId: identity.actorId,
      clientMessageId,
    } as const;
    const content: MessageContent = { version: 1, parts: [{ type: 'text', text }] };
    const lastSequence = asked.sequence + 1;
    const answer = {
      id: identity.assistantMessageId,
      conversationId,
      turnId,
      sequence: lastSequence,
      role: 'assistant',
    } as const;
    const details = {
      conversationId,
      turnId,
      agentVersion,
      instructions: driver.instructions.record,
    };
    const mayBegin = sql`${this.agentRows.isWorking(agentId)} AND ${this.conversations.isUnchanged(chat)}`;

    const accepted = await this.database.commit<{ committedAt: Date }>(
      this.turns.begin(identity, mayBegin),
      [
        this.conversations.advance(identity, {
          lastSequence,
          agentVersion,
          title: abbreviate(toSingleLine(text), TITLE_CHARS),
        }),
        this.messages.insert(asked, content),
        this.messages.insert(answer, { version: 1, parts: [] }),
        this.audit.event('TurnStarted', originOf(driver.caller, agentId), details),
      ],
    );
    if (accepted === undefined) return false;
    this.announcer.messageAdded(
      chat,
      toPlainMessage({ ...asked, content, createdAt: accepted.committedAt }),
    );
    return true;
  }
}

function newTurn(chat: ConversationEntity, message: NewMessage, driver: TurnDriver): Turn {
  const { actor, channel, locale } = driver.caller;
  const identity = {
    id: randomUUID(),
    conversationId: chat.id,
    userMessageId: randomUUID(),
    assistantMessageId: randomUUID(),
    tenantId: tenantKey(actor),
    actorId: actor.id,
    agentId: driver.agent.id,
    agentVersion: driver.agent.version,
    channel,
    fence: 1,
  };
  return new Turn(identity, driver, {
    checkpoint: {
      version: 1,
      locale,
      screen: readScreen(message.clientContext),
      entries: [],
      refusals: {},
    },
    parts: [],
    totals: { inputTokens: 0, outputTokens: 0, toolCalls: 0, cost: 0 },
    hasOutsideText: chat.hasOutsideText,
  });
}
