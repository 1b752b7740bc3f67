import { toApproval } from '../approvals/approval-view.js';
import type { Proposal } from '../approvals/proposal.entity.js';
import type { ConversationEntity } from '../conversations/conversation.entity.js';
import type { MessageEntity, StoredPart } from '../conversations/message.entity.js';
import type { ConversationStatus, ConversationSummary, Message, Part } from '../core/wire.js';
import { type QuestionEntity, toQuestion } from '../questions/question.entity.js';
import { type ShownCall, toToolCallPart } from '../tools/calls/tool-call-view.js';
import type { TurnState } from '../turns/turns.repository.js';

export interface MessageRecords {
  messages: MessageEntity[];
  turns: TurnState[];
  calls: ShownCall[];
  proposals: Proposal[];
  questions: QuestionEntity[];
}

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
    status: (openTurn?.status ?? 'idle') as ConversationStatus,
  };
}

type Shown = Pick<MessageEntity, 'id' | 'sequence' | 'role' | 'createdAt' | 'content'> &
  Partial<Pick<MessageEntity, 'authorKind' | 'authorActorId'>>;

/** With its text alone, which is all that a person's or the application's message has. */
export function toPlainMessage({
  id,
  sequence,
  role,
  createdAt,
  content,
  authorKind,
  authorActorId,
}: Shown): Message {
  const { title, sender, link } = content;
  return {
    id,
    sequence,
    role,
    createdAt: createdAt.toISOString(),
    parts: content.parts.filter((part) => part.type === 'text'),
    authorKind: authorKind ?? undefined,
    authorActorId: authorActorId ?? undefined,
    title,
    sender,
    link,
  };
}

export function toMessages({
  messages,
  turns,
  calls,
  proposals,
  questions,
}: MessageRecords): Message[] {
  const turnsById = new Map(turns.map((turn) => [turn.id, turn]));
  const callParts = new Map(
    calls.map((call): [string, Part[]] => [call.id, [toToolCallPart(call)]]),
  );
  for (const proposal of proposals) {
    callParts.get(proposal.invocationId)?.push({ type: 'approval', ...toApproval(proposal) });
  }
  const expand = (part: StoredPart): Part[] => {
    if (part.type === 'text') return [part];
    if (part.type === 'tool-call') return callParts.get(part.invocationId) ?? [];
    const asked = questions.find(({ id }) => id === part.invocationId);
    return asked
      ? [{ type: 'question', ...toQuestion(asked, asked.expiresAt), choice: asked.choice }]
      : [];
  };

  return messages.map((message) => {
    const turn = message.role === 'assistant' ? turnsById.get(message.turnId ?? '') : undefined;
    const parts = message.content.parts.flatMap(expand);
    return {
      ...toPlainMessage(message),
      parts,
      status: turn?.status,
      errorCode: turn?.errorCode ?? undefined,
    };
  });
}
