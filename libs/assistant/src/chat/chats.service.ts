import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/index.js';
import { DecisionRights, toApproval } from '../approvals/index.js';
import {
  ConversationAccess,
  type ConversationEntity,
  ConversationsRepository,
  found,
  type StoredPart,
} from '../conversations/index.js';
import { type OpenTurn, pendingActionOf, TurnCloser } from '../engine/index.js';
import { originOf, People } from '../governance/index.js';
import { type Actor, asId, AssistantError, type Caller, toSingleLine } from '../platform/index.js';
import { personBehind, Threads } from '../runs/index.js';
import { displayNameOf, ToolCatalog } from '../tools/index.js';
import type {
  Conversation,
  ConversationSummary,
  CreateConversationRequest,
  Message,
  Page,
  Part,
} from '../wire.js';
import { ListConversationsDto } from './chat.dto.js';
import { toMessages, toSummaries, toSummary, toThreadDetails } from './conversation-view.js';
import { matchesByChat } from './search/search-match.js';
import { patternsOf } from './search/word-patterns.js';
import {
  ConversationPagesRepository,
  type MessageRecords,
} from './store/conversation-pages.repository.js';

/** A person's chats and the threads that they read, apart from the turns in them. */
@Injectable()
export class Chats {
  constructor(
    private readonly pages: ConversationPagesRepository,
    private readonly conversations: ConversationsRepository,
    private readonly agents: Agents,
    private readonly closer: TurnCloser,
    private readonly access: ConversationAccess,
    private readonly rights: DecisionRights,
    private readonly threads: Threads,
    private readonly catalog: ToolCatalog,
    private readonly people: People,
  ) {}

  async list(actor: Actor, query: ListConversationsDto): Promise<Page<ConversationSummary>> {
    const search = toSingleLine(query.search);
    const patterns = search === '' ? [] : patternsOf(search);
    const listing =
      search === ''
        ? { ...(await this.pages.list(actor, query)), found: [] }
        : await this.pages.search(actor, patterns, query);
    if (await this.closer.closeOver(listing.open)) return this.list(actor, query);
    const matches = matchesByChat(listing.found, patterns);
    const items = toSummaries(listing).map((chat) => ({ ...chat, match: matches.get(chat.id) }));
    return { items, total: listing.total };
  }

  /** With the `id` of a chat that the caller already has, it gives that one. */
  async create(
    caller: Caller,
    { agentId, title = '' }: CreateConversationRequest,
    id: string = randomUUID(),
  ): Promise<Conversation> {
    const agent = await this.agents.require(caller.actor, agentId);
    this.agents.expectWorking(agent);
    const givenTitle = toSingleLine(title) || null;
    const chat = await this.conversations.createChat(caller, id, agent, givenTitle);
    if (chat === undefined) return this.get(caller, id);
    this.conversations.announceChange(chat, 'idle', chat.updatedAt);
    return { ...toSummary(chat), messages: [], hasOlderMessages: false, pendingApproval: null };
  }

  async get(caller: Caller, id: string, before?: number): Promise<Conversation> {
    const { actor, locale } = caller;
    const page = await this.pages.page(actor, id, before);
    const { open, awaited, pending } = page;
    const conversation = found(page.conversation);
    const membership = await this.access.requireMembership(actor, conversation, 'reader');
    // Close an expired wait or a lost node's turn first, so that no one is shown what cannot go on.
    if (open?.isOver && (await this.closer.closeOverdue(open))) return this.get(caller, id, before);
    const viewer = await this.access.viewerAt(actor, membership);
    const consultation = open?.checkpoint?.consultation?.shown;
    const messages = toMessages(page, locale)
      .map((message) => viewer.message(message))
      .map((message) => ({
        ...message,
        parts: message.parts.map((part) => this.named(part, locale)),
      }));
    return {
      ...toSummary(conversation, open),
      messages: membership ? await this.inThread(conversation, messages, page) : messages,
      hasOlderMessages: page.hasOlderMessages,
      pendingApproval: awaited
        ? viewer.approval({ ...toApproval(awaited, locale), consultation })
        : null,
      pendingAction: pendingActionOf(open, actor),
      thread: membership && toThreadDetails(membership, await this.rights.judgeAll(actor, pending)),
    };
  }

  /** `parts` replace the stored ones: a running turn has its answer before the database does. */
  async messageOf(
    actor: Actor,
    id: string,
    messageId: string,
    parts?: readonly StoredPart[],
  ): Promise<Message> {
    const shownParts = parts && structuredClone([...parts]);
    const { conversation, ...records } = await this.pages.message(actor, id, asId(messageId));
    const membership = await this.access.requireMembership(actor, found(conversation), 'reader');
    for (const { content } of records.messages) content.parts = shownParts ?? content.parts;
    const [message] = toMessages(records);
    if (message === undefined) throw new AssistantError('assistant-conversation-not-found');
    return (await this.access.viewerAt(actor, membership)).message(message);
  }

  async openTurnOf(actor: Actor, id: string): Promise<OpenTurn | undefined> {
    const { conversation, open } = await this.pages.openTurn(actor, id);
    await this.access.requireMembership(actor, found(conversation), 'reader');
    return open;
  }

  async rename(caller: Caller, id: string, title: string): Promise<Conversation> {
    const chat = await this.requireChat(caller.actor, id);
    await this.conversations.rename(caller, chat, toSingleLine(title));
    const renamed = await this.get(caller, id);
    this.conversations.announceChange(chat, renamed.status, new Date(renamed.updatedAt));
    return renamed;
  }

  /** Archived first, so that no new turn can slip in behind the cancel. */
  async delete(caller: Caller, id: string): Promise<void> {
    const chat = await this.requireChat(caller.actor, id);
    await this.conversations.archive(caller, chat);
    await this.closer
      .cancel(originOf(caller, chat.agentId), id)
      .finally(() => this.conversations.announceRemoval(chat));
  }

  async cancel(caller: Caller, id: string): Promise<void> {
    const { conversation } = await this.access.require(caller.actor, id, 'participant');
    await this.closer.cancel(originOf(caller, conversation.agentId), id);
  }

  /** A call is stored with its tool's name in the language of its turn, which may not be the reader's. */
  private named(part: Part, locale: string): Part {
    if (part.type !== 'tool-call') return part;
    const tool = this.catalog.get(part.toolId);
    return tool ? { ...part, displayName: displayNameOf(tool, locale) } : part;
  }

  /** Adds what matters where several people write: who wrote a message, and that it got no answer. */
  private async inThread(
    { tenantId }: ConversationEntity,
    messages: Message[],
    records: MessageRecords,
  ): Promise<Message[]> {
    const unanswered = await this.threads.findUnanswered(records.messages, records.turns);
    const authorIds = new Map(records.messages.map((each) => [each.id, personBehind(each)]));
    const nameOf = await this.people.namesOf(tenantId, authorIds.values());
    return messages.map((message) => {
      const authorId = authorIds.get(message.id);
      return {
        ...message,
        authorName: authorId && nameOf(authorId),
        isUnanswered: unanswered.has(message.id) || undefined,
      };
    });
  }

  private async requireChat(actor: Actor, id: string): Promise<ConversationEntity> {
    const { conversation, membership } = await this.access.require(actor, id, 'reader');
    if (membership === undefined) return conversation;
    throw new AssistantError('assistant-subject-access-denied', {
      message: 'No one can rename or delete a thread.',
    });
  }
}
