import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { toApproval } from '../approvals/approval-view.js';
import { DecisionRights } from '../approvals/decision-rights.service.js';
import { ProposalLists } from '../approvals/proposal-lists.repository.js';
import { ProposalsRepository } from '../approvals/proposals.repository.js';
import { originOf } from '../audit/audit.service.js';
import { type ConversationEntity, found } from '../conversations/conversation.entity.js';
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
import { ConversationAccess } from '../threads/conversation-access.service.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { type OpenTurn, TurnsRepository } from '../turns/turns.repository.js';
import { ChatAnnouncer } from './chat-announcer.service.js';
import {
  type MessageRecords,
  toMessages,
  toSummary,
  toThreadDetails,
} from './conversation-view.js';

const MESSAGES_PER_PAGE = 100;

/** A person's chats and the threads that they read, apart from the turns in them. */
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
    private readonly access: ConversationAccess,
    private readonly lists: ProposalLists,
    private readonly rights: DecisionRights,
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
    if (chat === undefined) return this.get(caller, id);
    this.announcer.changed(chat, 'idle');
    return { ...toSummary(chat), messages: [], hasOlderMessages: false, pendingApproval: null };
  }

  async get(caller: Caller, id: string, before?: number): Promise<Conversation> {
    const { actor, locale } = caller;
    const { conversation, open, awaited, pending, ...records } = await this.database.read({
      conversation: this.conversations.readReachable(id, actor),
      open: this.turns.readOpen(id),
      awaited: this.proposals.awaitedBy(this.calls.idsOfTurns(this.turns.openIdIn(id))).proposal,
      pending: this.lists.readPendingIn(id),
      ...this.recordsIn(this.messages.window(id, MESSAGES_PER_PAGE, before)),
    });
    const seat = await this.access.requireSeat(actor, found(conversation), 'reader');
    // No one should be asked for something that only maintenance has yet to close.
    const hasWaitedTooLong = open?.isOverdue && open.status !== 'running';
    if (hasWaitedTooLong && (await this.closer.closeOverdue(open)))
      return this.get(caller, id, before);
    const viewer = await this.access.viewerAt(actor, seat);
    return {
      ...toSummary(found(conversation), open),
      messages: toMessages(records, locale).map((message) => viewer.message(message)),
      hasOlderMessages: (records.messages[0]?.sequence ?? 1) > 1,
      pendingApproval: awaited
        ? viewer.approval({
            ...toApproval(awaited, locale),
            consultation: open?.checkpoint?.consultation?.shown,
          })
        : null,
      thread: seat && toThreadDetails(seat, await this.rights.judgeAll(actor, pending)),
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
      chat: this.conversations.readReachable(id, actor),
      ...this.recordsIn(this.messages.windowUpTo(id, 1, sql`${asId(messageId)}`)),
    });
    const seat = await this.access.requireSeat(actor, found(chat), 'reader');
    for (const { content } of records.messages) content.parts = shownParts ?? content.parts;
    const [message] = toMessages(records);
    if (message === undefined) throw new AssistantError('assistant-conversation-not-found');
    return (await this.access.viewerAt(actor, seat)).message(message);
  }

  async openTurnOf(actor: Actor, id: string): Promise<OpenTurn | undefined> {
    const { chat, open } = await this.database.read({
      chat: this.conversations.readReachable(id, actor),
      open: this.turns.readOpen(id),
    });
    await this.access.requireSeat(actor, found(chat), 'reader');
    return open;
  }

  async rename(caller: Caller, id: string, title: string): Promise<Conversation> {
    const chat = await this.requireChat(caller.actor, id);
    await this.conversations.rename(caller, chat, toSingleLine(title));
    const renamed = await this.get(caller, id);
    this.announcer.changed(chat, renamed.status, new Date(renamed.updatedAt));
    return renamed;
  }

  /** Archived first, so that no new turn can slip in behind the cancel. */
  async delete(caller: Caller, id: string): Promise<void> {
    const chat = await this.requireChat(caller.actor, id);
    await this.conversations.archive(caller, chat);
    await this.closer
      .cancel(originOf(caller, chat.agentId), id)
      .finally(() => this.announcer.removed(chat));
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    const { conversation } = await this.access.require(caller.actor, id, 'participant');
    await this.closer.cancel(originOf(caller, conversation.agentId), id);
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

  private async requireChat(actor: Actor, id: string): Promise<ConversationEntity> {
    const { conversation, seat } = await this.access.require(actor, id, 'reader');
    if (seat === undefined) return conversation;
    throw new AssistantError('assistant-subject-access-denied', {
      message: 'No one can rename or delete a thread.',
    });
  }
}
