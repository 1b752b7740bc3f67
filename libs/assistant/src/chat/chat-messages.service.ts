import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { InstructionComposer } from '../agents/instructions/instruction-composer.service.js';
import { PreferencesRepository } from '../agents/preferences/preferences.repository.js';
import { Audit, originOf } from '../audit/audit.service.js';
import type { ConversationEntity } from '../conversations/conversation.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import { type Caller, tenantKey } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { Settings } from '../core/options/settings.service.js';
import { Database } from '../core/storage/database.service.js';
import { abbreviate, isBlank, isLongerThan, toSingleLine } from '../core/text.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { replay, SUMMARY_ARGUMENT_CHARS } from '../turns/prompt/history.js';
import { readScreen } from '../turns/prompt/screen.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { TurnEngine } from '../turns/turn-engine.service.js';
import { Turn, type TurnDriver } from '../turns/turn.js';
import { TurnsRepository } from '../turns/turns.repository.js';
import { found } from './chats.service.js';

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
    const { maxMessageChars } = this.settings.limits;
    if (isBlank(message.text)) throw new AssistantError('assistant-message-invalid');
    if (isLongerThan(message.text, maxMessageChars)) {
      const sentence = `The message has more than ${maxMessageChars} characters.`;
      throw new AssistantError('assistant-message-too-long', { message: sentence });
    }
    for (let round = 0; round < MAX_ROUNDS; round++) {
      if (await this.tryToStart(caller, chatId, message, listener)) return;
    }
    throw new AssistantError('assistant-conversation-busy');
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
    });
    if (!(await this.accept(chat, message, turn))) return false;
    this.engine.start(turn);
    return true;
  }

  private async accept(
    chat: ConversationEntity,
    { text, clientMessageId }: NewMessage,
    turn: Turn,
  ): Promise<boolean> {
    const { identity, driver } = turn;
    const { id: turnId, conversationId, agentVersion } = identity;
    const author = {
      authorKind: 'person',
      authorActorId: identity.actorId,
      clientMessageId,
    } as const;
    const [asked, answered] = [chat.lastSequence + 1, chat.lastSequence + 2];
    const title = abbreviate(toSingleLine(text), TITLE_CHARS);
    const accepted = await this.database.commit(
      this.turns.begin(identity, this.conversations.isUnchanged(chat)),
      [
        this.conversations.advance(conversationId, { lastSequence: answered, agentVersion, title }),
        this.messages.insert(
          {
            id: identity.userMessageId,
            conversationId,
            turnId,
            sequence: asked,
            role: 'user',
            ...author,
          },
          [{ type: 'text', text }],
        ),
        this.messages.insert(
          {
            id: identity.assistantMessageId,
            conversationId,
            turnId,
            sequence: answered,
            role: 'assistant',
          },
          [],
        ),
        this.audit.event('TurnStarted', originOf(driver.caller, identity.agentId), {
          conversationId,
          turnId,
          agentVersion,
          instructions: driver.instructions.record,
        }),
      ],
    );
    return accepted !== undefined;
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
