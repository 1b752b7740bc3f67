import { toApproval } from '../approvals/approval-view.js';
import type { Proposal } from '../approvals/proposal.entity.js';
import type { ConversationEntity } from '../conversations/conversation.entity.js';
import type { MessageEntity, StoredPart } from '../conversations/message.entity.js';
import type { ConversationStatus, ConversationSummary, Message, Part } from '../core/wire.js';
import { type ShownCall, toToolCallPart } from '../tools/calls/tool-call-view.js';
import type { TurnState } from '../turns/turns.repository.js';

export interface MessageRecords {
  messages: MessageEntity[];
  turns: TurnState[];
  calls: ShownCall[];
  proposals: Proposal[];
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

export function toMessages({ messages, turns, calls, proposals }: MessageRecords): Message[] {
  const turnsById = new Map(turns.map((turn) => [turn.id, turn]));
  const callParts = new Map(
    calls.map((call): [string, Part[]] => [call.id, [toToolCallPart(call)]]),
  );
  for (const proposal of proposals) {
    callParts.get(proposal.invocationId)?.push({ type: 'approval', ...toApproval(proposal) });
  }
  const expand = (part: StoredPart): Part[] =>
    part.type === 'text' ? [part] : (callParts.get(part.invocationId) ?? []);

  return messages.map(
    ({ id, sequence, role, createdAt, content, turnId, authorKind, authorActorId }) => {
      const turn = role === 'assistant' ? turnsById.get(turnId ?? '') : undefined;
      return {
        id,
        sequence,
        role,
        createdAt: createdAt.toISOString(),
        parts: content.parts.flatMap(expand),
        authorKind: authorKind ?? undefined,
        authorActorId: authorActorId ?? undefined,
        status: turn?.status,
        errorCode: turn?.errorCode ?? undefined,
      };
    },
  );
}
