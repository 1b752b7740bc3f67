import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { toApproval } from '../approvals/approval-view.js';
import { ProposalsRepository } from '../approvals/proposals.repository.js';
import type { ConversationEntity } from '../conversations/conversation.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import type { StoredPart } from '../conversations/message.entity.js';
import { MessagesRepository, type MessageWindow } from '../conversations/messages.repository.js';
import type { Actor, Caller } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { asId } from '../core/ids.js';
import { Database } from '../core/storage/database.service.js';
import { type Read, sql } from '../core/storage/sql.js';
import { toSingleLine } from '../core/text.js';
import type {
  Conversation,
  ConversationSummary,
  CreateConversationRequest,
  Message,
  Page,
  PageQuery,
} from '../core/wire.js';
import { QuestionsRepository } from '../questions/questions.repository.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { type OpenTurn, TurnsRepository } from '../turns/turns.repository.js';
import { ChatAnnouncer } from './chat-announcer.service.js';
import { type MessageRecords, toMessages, toSummary } from './conversation-view.js';

const MESSAGES_PER_PAGE = 100;

/** A person's chats, apart from the turns in them. */
@Injectable()
export class Chats {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly questions: QuestionsRepository,
    private readonly announcer: ChatAnnouncer,
    private readonly agents: Agents,
    private readonly closer: TurnCloser,
  ) {}

  async list(
    actor: Actor,
    query: Required<PageQuery> & { search: string },
  ): Promise<Page<ConversationSummary>> {
    const { ids, ...listing } = this.conversations.listOwned(
      actor,
      toSingleLine(query.search),
      query,
    );
    const { page, total, open } = await this.database.read({
      ...listing,
      open: this.turns.readOpenStates(ids),
    });
    const items = page.map((chat) =>
      toSummary(
        chat,
        open.find(({ conversationId }) => conversationId === chat.id),
      ),
    );
    return { items, total };
  }

  /** With the `id` of a chat that the caller already has, it gives that one. */
  async create(
    caller: Caller,
    { agentId, title = '' }: CreateConversationRequest,
    id: string = randomUUID(),
  ): Promise<Conversation> {
    const agent = await this.agents.require(caller.actor, agentId);
    this.agents.expectWorking(agent);
    const chat = await this.conversations.createChat(
      caller,
      id,
      agent,
      toSingleLine(title) || null,
    );
    if (chat === undefined) return this.get(caller.actor, id);
    this.announcer.changed(chat, 'idle');
    return { ...toSummary(chat), messages: [], hasOlderMessages: false, pendingApproval: null };
  }

  async get(actor: Actor, id: string, before?: number): Promise<Conversation> {
    const { chat, open, awaited, ...records } = await this.database.read({
      chat: this.conversations.readOwned(id, actor),
      open: this.turns.readOpen(id),
      awaited: this.proposals.awaitedIn(id).proposal,
      ...this.recordsIn(this.messages.window(id, MESSAGES_PER_PAGE, before)),
    });
    const summary = toSummary(found(chat), open);
    // No one should be asked for something that only maintenance has yet to close.
    const hasWaitedTooLong = open?.isOverdue && open.status !== 'running';
    if (hasWaitedTooLong && (await this.closer.closeOverdue(open)))
      return this.get(actor, id, before);
    return {
      ...summary,
      messages: toMessages(records),
      hasOlderMessages: (records.messages[0]?.sequence ?? 1) > 1,
      pendingApproval: awaited ? toApproval(awaited) : null,
    };
  }

  /** With `parts`, which a running turn has sooner than the database, those are shown instead. */
  async messageOf(
    actor: Actor,
    id: string,
    messageId: string,
    parts?: readonly StoredPart[],
  ): Promise<Message> {
    const shownParts = parts && structuredClone([...parts]);
    const { chat, ...records } = await this.database.read({
      chat: this.conversations.readOwned(id, actor),
      ...this.recordsIn(this.messages.windowUpTo(id, 1, sql`${asId(messageId)}`)),
    });
    found(chat);
    for (const { content } of records.messages) content.parts = shownParts ?? content.parts;
    const [message] = toMessages(records);
    if (message === undefined) throw new AssistantError('assistant-conversation-not-found');
    return message;
  }

  async openTurnOf(actor: Actor, id: string): Promise<OpenTurn | undefined> {
    const { chat, open } = await this.database.read({
      chat: this.conversations.readOwned(id, actor),
      open: this.turns.readOpen(id),
    });
    found(chat);
    return open;
  }

  async rename(caller: Caller, id: string, title: string): Promise<Conversation> {
    const chat = await this.require(caller.actor, id);
    await this.conversations.rename(caller, chat, toSingleLine(title));
    const renamed = await this.get(caller.actor, id);
    this.announcer.changed(chat, renamed.status, new Date(renamed.updatedAt));
    return renamed;
  }

  /** Archived first, so that no new turn can slip in behind the cancel. */
  async delete(caller: Caller, id: string): Promise<void> {
    const chat = await this.require(caller.actor, id);
    await this.conversations.archive(caller, chat);
    await this.closer.cancel(caller, id).finally(() => this.announcer.removed(chat));
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    await this.require(caller.actor, id);
    await this.closer.cancel(caller, id);
  }

  private recordsIn({ messages, turnIds }: MessageWindow): {
    [Key in keyof MessageRecords]: Read<MessageRecords[Key]>;
  } {
    const callIds = this.calls.idsOfTurns(turnIds);
    return {
      messages,
      turns: this.turns.readStates(turnIds),
      calls: this.calls.readShown(turnIds),
      proposals: this.proposals.readOfCalls(callIds),
      questions: this.questions.readOfCalls(callIds),
    };
  }

  private async require(actor: Actor, id: string): Promise<ConversationEntity> {
    return found(
      (await this.database.read({ chat: this.conversations.readOwned(id, actor) })).chat,
    );
  }
}

export function found(chat: ConversationEntity | undefined): ConversationEntity {
  if (chat === undefined) throw new AssistantError('assistant-conversation-not-found');
  return chat;
}
