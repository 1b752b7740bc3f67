import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { toApproval } from '../approvals/approval-view.js';
import { ProposalsRepository } from '../approvals/proposals.repository.js';
import type { ConversationEntity } from '../conversations/conversation.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { MessagesRepository } from '../conversations/messages.repository.js';
import type { Actor, Caller } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { Database } from '../core/storage/database.service.js';
import { toSingleLine } from '../core/text.js';
import type {
  Conversation,
  ConversationSummary,
  CreateConversationRequest,
  Page,
  PageQuery,
} from '../core/wire.js';
import { ToolCallsRepository } from '../tools/calls/tool-calls.repository.js';
import { TurnCloser } from '../turns/turn-closer.service.js';
import { TurnsRepository } from '../turns/turns.repository.js';
import { toMessages, toSummary } from './conversation-view.js';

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

  async create(
    caller: Caller,
    { agentId, title = '' }: CreateConversationRequest,
  ): Promise<Conversation> {
    const agent = await this.agents.require(caller.actor, agentId);
    const chat = await this.conversations.createChat(caller, agent, toSingleLine(title) || null);
    return { ...toSummary(chat), messages: [], hasOlderMessages: false, pendingApproval: null };
  }

  async get(actor: Actor, id: string, before?: number): Promise<Conversation> {
    const { messages, turnIds } = this.messages.window(id, MESSAGES_PER_PAGE, before);
    const { chat, open, awaited, ...records } = await this.database.read({
      chat: this.conversations.readOwned(id, actor),
      open: this.turns.readOpen(id),
      awaited: this.proposals.awaitedIn(id).proposal,
      messages,
      turns: this.turns.readStates(turnIds),
      calls: this.calls.readShown(turnIds),
      proposals: this.proposals.readOfCalls(this.calls.idsOfTurns(turnIds)),
    });
    const summary = toSummary(found(chat), open);
    // No one should be shown a proposal to decide that only maintenance has yet to close.
    if (awaited?.hasExpired && open && (await this.closer.closeOverdue(open)))
      return this.get(actor, id, before);
    return {
      ...summary,
      messages: toMessages(records),
      hasOlderMessages: (records.messages[0]?.sequence ?? 1) > 1,
      pendingApproval: awaited ? toApproval(awaited) : null,
    };
  }

  async rename(caller: Caller, id: string, title: string): Promise<Conversation> {
    await this.conversations.rename(
      caller,
      await this.require(caller.actor, id),
      toSingleLine(title),
    );
    return this.get(caller.actor, id);
  }

  /** Archived first, so that no new turn can slip in behind the cancel. */
  async delete(caller: Caller, id: string): Promise<void> {
    await this.conversations.archive(caller, await this.require(caller.actor, id));
    await this.closer.cancel(caller, id);
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    await this.require(caller.actor, id);
    await this.closer.cancel(caller, id);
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
