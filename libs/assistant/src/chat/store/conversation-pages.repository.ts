import { Injectable } from '@nestjs/common';
import { ProposalsRepository, type StoredProposal } from '../../approvals/index.js';
import {
  type ConversationEntity,
  CONVERSATIONS_VIEW,
  ConversationsRepository,
  type MessageEntity,
  MESSAGES_VIEW,
  MessagesRepository,
  type MessageWindow,
  type QuestionEntity,
  QuestionsRepository,
} from '../../conversations/index.js';
import { TurnsRepository, type TurnState } from '../../engine/index.js';
import { type OwnRating, readOwnRatings } from '../../feedback/index.js';
import { type Actor, allRows, Database, oneOf, type Selection } from '../../platform/index.js';
import { type ShownCall, ToolCallsRepository } from '../../tools/index.js';
import type { PageQuery } from '../../wire.js';
import { hitsAmong } from './search-queries.js';

const MESSAGES_PER_PAGE = 100;

/** Some messages, and all that their parts refer to. */
export interface MessageRecords {
  messages: MessageEntity[];
  turns: TurnState[];
  calls: ShownCall[];
  proposals: StoredProposal[];
  questions: QuestionEntity[];
  /** The reader's own. */
  ratings?: OwnRating[];
}

/**
 * Reads what people see of conversations. Each answer but a search is one statement, so its parts agree. It has no
 * `conversation` if that is out of the actor's reach. Their role on a thread has yet to be checked.
 */
@Injectable()
export class ConversationPagesRepository {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly calls: ToolCallsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly questions: QuestionsRepository,
  ) {}

  list(actor: Actor, page: Required<PageQuery>) {
    const all = this.conversations.owned(actor);
    const paged = all.orderBy('-updatedAt', 'id').page(page);
    return this.database.read({ ...this.rowsOf(paged), total: all.count() });
  }

  /** `found` has the message that was found in each chat. Only the hits on the page are read whole. */
  async search(actor: Actor, patterns: string[], { page, itemsPerPage }: Required<PageQuery>) {
    const hits = await this.database.rows(hitsAmong(this.conversations.owned(actor), patterns));
    const shown = hits.slice((page - 1) * itemsPerPage, page * itemsPerPage);
    const isShown = CONVERSATIONS_VIEW.matches({ id: oneOf(shown.map(({ id }) => id)) });
    const messageIds = shown.flatMap(({ messageId }) => messageId ?? []);
    const listing = await this.database.read({
      ...this.rowsOf(this.conversations.owned(actor, isShown).orderBy('-updatedAt', 'id')),
      found: allRows(MESSAGES_VIEW.where({ id: oneOf(messageIds) }).select()),
    });
    return { ...listing, total: hits.length };
  }

  /** `awaited` is the proposal that the open turn waits for. */
  page(actor: Actor, id: string, before?: number) {
    return this.database.read({
      conversation: this.conversations.readReachable(id, actor),
      open: this.turns.readOpen(id),
      awaited: this.proposals.awaitedBy(this.calls.idsOfTurns(this.turns.openIdIn(id))).proposal,
      pending: this.proposals.readPendingIn(id),
      hasOlderMessages: this.messages.readHasOlder(id, MESSAGES_PER_PAGE, before),
      ratings: readOwnRatings(actor, id),
      ...this.recordsIn(this.messages.window(id, MESSAGES_PER_PAGE, before)),
    });
  }

  message(actor: Actor, id: string, messageId: string) {
    return this.database.read({
      conversation: this.conversations.readReachable(id, actor),
      ratings: readOwnRatings(actor, id),
      ...this.recordsIn(this.messages.windowUpTo(id, 1, messageId)),
    });
  }

  openTurn(actor: Actor, id: string) {
    return this.database.read({
      conversation: this.conversations.readReachable(id, actor),
      open: this.turns.readOpen(id),
    });
  }

  recordsIn({ messages, turnIds }: MessageWindow) {
    const callIds = this.calls.idsOfTurns(turnIds);
    return {
      messages,
      turns: this.turns.readStates(turnIds),
      calls: this.calls.readShown(turnIds),
      proposals: this.proposals.readOfCalls(callIds),
      questions: this.questions.readOfCalls(callIds),
    };
  }

  private rowsOf(chats: Selection<ConversationEntity>) {
    return {
      chats: allRows(chats.select()),
      open: this.turns.readOpenStates(chats.select(['id'])),
    };
  }
}
