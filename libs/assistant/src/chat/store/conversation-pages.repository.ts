import { Injectable } from '@nestjs/common';
import { ProposalsRepository, type StoredProposal } from '../../approvals/index.js';
import {
  ConversationsRepository,
  type MessageEntity,
  MessagesRepository,
  type MessageWindow,
  type QuestionEntity,
  QuestionsRepository,
} from '../../conversations/index.js';
import { TurnsRepository, type TurnState } from '../../engine/index.js';
import { type OwnRating, readOwnRatings } from '../../feedback/index.js';
import { type Actor, Database } from '../../platform/index.js';
import { type ShownCall, ToolCallsRepository } from '../../tools/index.js';
import type { PageQuery } from '../../wire.js';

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
 * Reads what people see of conversations. Each answer is one statement, so its parts agree. It has no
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

  list(actor: Actor, search: string, page: Required<PageQuery>) {
    const { ids, ...listing } = this.conversations.listOwned(actor, search, page);
    return this.database.read({ ...listing, open: this.turns.readOpenStates(ids) });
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
}
