import { Injectable } from '@nestjs/common';
import { CloseProposal, PROPOSALS_VIEW, ProposalsRepository } from '../../approvals/index.js';
import {
  type ConversationEntity,
  ConversationsRepository,
  found,
  handOffToolId,
  IS_CURRENT,
  IS_IN_TRANSCRIPT,
  memoryTool,
  type MessageEntity,
  MESSAGES_VIEW as MESSAGES,
  MessagesRepository,
} from '../../conversations/index.js';
import {
  HistoriesRepository,
  type OpenTurn,
  TURNS_VIEW,
  TurnsRepository,
} from '../../engine/index.js';
import type { Origin } from '../../governance/index.js';
import {
  above,
  type Actor,
  allRows,
  anyOf,
  below,
  condition,
  type Condition,
  Database,
  expression,
  firstRow,
  oneOf,
  otherThan,
  query,
  type Query,
} from '../../platform/index.js';
import { TOOL_CALLS_VIEW as CALLS, type ToolCall } from '../../tools/index.js';
import {
  ConversationPagesRepository,
  type MessageRecords,
} from './conversation-pages.repository.js';

const MESSAGE = ['id', 'sequence', 'role', 'turnId', 'keptCallIds'] as const;
const CALL = [
  'id',
  'turnId',
  'planId',
  'toolId',
  'arguments',
  'execution',
  'status',
  'resultCode',
  'attempts',
] as const;

export type EndingMessage = Pick<MessageEntity, (typeof MESSAGE)[number]> & {
  /** Whose turn it belongs to. `null` for a run's, and for the application's. */
  speakerId: string | null;
};

export type EndingCall = Pick<ToolCall, (typeof CALL)[number]> & {
  isUndone: boolean;
  /** A person may have edited what the model proposed. */
  proposedArguments: string[];
  /** Of a proposal that still waits for a decision. */
  pendingId: string | null;
  /** Of a call that a consulted agent proposed. */
  consultationId: string | null;
};

/** A person's message, and the transcript from the answer before it on. */
export interface Ending {
  conversation: ConversationEntity;
  open: OpenTurn | undefined;
  /** The edit has been sent before. */
  isDuplicate: boolean;
  message: MessageEntity | undefined;
  /** Oldest first. */
  messages: EndingMessage[];
  /** The calls of those messages that can change something, or wait for approval. */
  calls: EndingCall[];
  /** The consultations that those messages asked for, with the ids that their results name. */
  consultations: { id: string; turnId: string | null; namedIds: string[] }[];
}

const { c } = CALLS;
const OF_CALL = PROPOSALS_VIEW.matches({ invocationId: c.id });
const CALL_FACTS = {
  proposedArguments: expression<
    string[]
  >`ARRAY(${PROPOSALS_VIEW.where({}, OF_CALL).select(['arguments'])})`,
  pendingId: PROPOSALS_VIEW.where({ status: 'pending' }, OF_CALL).value('id'),
  consultationId: expression<string | null>`${c.thread} -> 'consultation' ->> 'id'`,
};

/** The call can change something, or waits for approval. Besides mutations, a thread's notes count, and the calls that start a run. */
const MATTERS = anyOf(
  CALLS.matches({ execution: otherThan(null) }),
  CALLS.matches({ status: 'awaiting-approval' }),
  CALLS.matches({ toolId: memoryTool.id }),
  condition`starts_with(${c.toolId}, ${handOffToolId('')})`,
  condition`starts_with(${c.toolId}, 'assistant.request.')`,
);

/** Reads what a retry or an edit would replace. It refuses a conversation that is out of the actor's reach. */
@Injectable()
export class ReplacementsRepository {
  private readonly callFacts: typeof CALL_FACTS & { isUndone: Condition };

  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly turns: TurnsRepository,
    private readonly pages: ConversationPagesRepository,
    private readonly proposals: ProposalsRepository,
    private readonly closeProposal: CloseProposal,
    { isUndone }: HistoriesRepository,
  ) {
    this.callFacts = { ...CALL_FACTS, isUndone };
  }

  /** Without `messageId`, for the last message that someone has sent. */
  async endingOf(
    actor: Actor,
    conversationId: string,
    { messageId, clientMessageId }: { messageId?: string; clientMessageId?: string } = {},
  ): Promise<Ending> {
    const asked =
      messageId === undefined
        ? MESSAGES.where({ conversationId, role: 'user' }, IS_CURRENT).orderBy('-sequence').limit(1)
        : MESSAGES.where({ conversationId, id: messageId });
    const answerBefore = MESSAGES.where(
      {
        conversationId,
        role: 'assistant',
        sequence: below(expression`${asked.value('sequence')}`),
      },
      IS_CURRENT,
    )
      .orderBy('-sequence')
      .limit(1);
    const start = expression<number>`coalesce(${answerBefore.value('sequence')}, 0)`;
    const ending = MESSAGES.where(
      { conversationId, sequence: above(start) },
      asked.exists(),
      IS_IN_TRANSCRIPT,
    );
    const speakerId = TURNS_VIEW.where({ id: MESSAGES.c.turnId, kind: otherThan('run') }).value(
      'actorId',
    );
    const turnIds = ending.select(['turnId']);
    const { conversation, ...read } = await this.database.read({
      conversation: this.conversations.readReachable(conversationId, actor),
      open: this.turns.readOpen(conversationId),
      isDuplicate: this.messages.readIsSent(conversationId, clientMessageId),
      message: firstRow(asked.select()),
      messages: allRows(ending.orderBy('sequence').select(MESSAGE, { speakerId })),
      calls: allRows(CALLS.where({ turnId: oneOf(turnIds) }, MATTERS).select(CALL, this.callFacts)),
      consultations: allRows(consultationsOf(turnIds)),
    });
    return { ...read, conversation: found(conversation) };
  }

  /** What consulted agents have put before a subject's approvers. Those calls belong to no turn. */
  async proposedIn(namedIds: string[]): Promise<(EndingCall & Pick<ToolCall, 'approvalId'>)[]> {
    if (namedIds.length === 0) return [];
    const { consultation, id } = PROPOSALS_VIEW.c;
    const isNamed = anyOf(
      condition`${consultation} IS NOT NULL AND ${consultation} ->> 'id' = ANY (${namedIds}::text[])`,
      condition`${id} = ANY (${namedIds}::uuid[])`,
    );
    const callIds = PROPOSALS_VIEW.where({}, isNamed).select(['invocationId']);
    const calls = CALLS.where({ id: oneOf(callIds), turnId: null }, MATTERS);
    return this.database.rows(calls.select([...CALL, 'approvalId'], this.callFacts));
  }

  recordsOf(conversationId: string, messageIds: string[]): Promise<MessageRecords> {
    const isWanted = MESSAGES.matches({ id: oneOf(messageIds) });
    const window = this.messages.windowWhere(conversationId, messageIds.length, isWanted);
    return this.database.read(this.pages.recordsIn(window));
  }

  /** It does nothing if the proposal has been decided meanwhile. */
  async withdraw(approvalId: string, origin: Origin): Promise<void> {
    const { proposal, call } = await this.proposals.requireWithCall(approvalId);
    const { guard, writes } = this.closeProposal.prepare(proposal, call, 'withdrawn', origin);
    await this.database.commit(guard, writes);
  }
}

/**
 * One that was answered names itself in its result. The result of one that failed is a sentence of the
 * library's, with the ids of what it had proposed.
 */
function consultationsOf(turnIds: Query): Query<Ending['consultations'][number]> {
  const namedIds = expression<string[]>`CASE ${c.status}
    WHEN 'succeeded' THEN array_remove(ARRAY[${c.result}::json ->> 'consultationId'], NULL)
    ELSE ARRAY(${query`SELECT (regexp_matches(${c.result}, '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}', 'g'))[1]`}) END`;
  return CALLS.where(
    { turnId: oneOf(turnIds) },
    condition`starts_with(${c.toolId}, 'assistant.consult.')`,
  ).select(['id', 'turnId'], { namedIds });
}
