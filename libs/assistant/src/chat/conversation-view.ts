import { type Judgement, type ProposalOutline, toApproval } from '../approvals/index.js';
import {
  type ConversationEntity,
  type Membership,
  type StoredPart,
  toPlainMessage,
  toPlainParts,
  toQuestion,
} from '../conversations/index.js';
import type { TurnState } from '../engine/index.js';
import { isPlan, toToolCallPart } from '../tools/index.js';
import type {
  ConversationStatus,
  ConversationSummary,
  Message,
  Part,
  ThreadDetails,
} from '../wire.js';
import type { MessageRecords } from './store/conversation-pages.repository.js';

export function toSummary(
  conversation: ConversationEntity,
  openTurn?: TurnState,
): ConversationSummary {
  const { id, kind, agentId, agentVersion, title } = conversation;
  return {
    id,
    kind,
    agentId,
    agentVersion,
    title,
    createdAt: conversation.createdAt.toISOString(),
    updatedAt: conversation.updatedAt.toISOString(),
    status: openTurn ? statusOf(openTurn) : 'idle',
  };
}

export function toSummaries({
  chats,
  open,
}: {
  chats: ConversationEntity[];
  open: TurnState[];
}): ConversationSummary[] {
  const openTurns = new Map(open.map((turn) => [turn.conversationId, turn]));
  return chats.map((chat) => toSummary(chat, openTurns.get(chat.id)));
}

function statusOf({ status }: TurnState): ConversationStatus {
  const isWaiting =
    status === 'waiting-for-approval' ||
    status === 'waiting-for-answer' ||
    status === 'waiting-for-page';
  return isWaiting ? status : 'running';
}

export function toMessages(
  { messages, turns, calls, proposals, questions, ratings = [] }: MessageRecords,
  locale?: string,
): Message[] {
  const turnsById = new Map(turns.map((turn) => [turn.id, turn]));
  const ratingsById = new Map(ratings.map(({ messageId, ...rating }) => [messageId, rating]));
  const callParts = new Map<string, Part[]>(
    calls.map((call) => [call.id, isPlan(call) ? [] : [toToolCallPart(call)]]),
  );
  for (const proposal of proposals) {
    const approval = toApproval(proposal, locale);
    callParts.get(proposal.invocationId)?.push({ type: 'approval', ...approval });
  }
  const expand = (part: StoredPart): Part[] => {
    if (part.type === 'text' || part.type === 'file') return toPlainParts(part);
    if (part.type === 'source') return [part];
    if (part.type === 'tool-call') {
      const { consultation } = part;
      const parts = callParts.get(part.invocationId) ?? [];
      return parts.map((each) => (each.type === 'approval' ? { ...each, consultation } : each));
    }
    const asked = questions.find(({ id }) => id === part.invocationId);
    return asked
      ? [{ type: 'question', ...toQuestion(asked, asked.expiresAt), choice: asked.choice }]
      : [];
  };

  return messages.map((message) => {
    const turn = message.role === 'assistant' ? turnsById.get(message.turnId ?? '') : undefined;
    const parts = message.content.parts.flatMap(expand);
    const plain = toPlainMessage(message);
    return {
      ...plain,
      parts,
      status: turn?.status,
      errorCode: turn?.errorCode ?? undefined,
      rating: plain.isReplaced ? undefined : ratingsById.get(message.id),
    };
  });
}

export function toThreadDetails(
  { type, subject, role }: Membership,
  pending: Judgement<ProposalOutline>[],
): ThreadDetails {
  return {
    subjectType: type,
    subjectId: subject.id,
    subjectDisplayName: subject.displayName,
    role,
    decisions: pending.map(({ proposal, obstacle }) => ({
      approvalId: proposal.id,
      runId: proposal.runId,
      canDecide: obstacle === null,
      reasonCode: obstacle,
    })),
  };
}
