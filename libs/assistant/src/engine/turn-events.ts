import { toApproval } from '../approvals/index.js';
import type { StoredPart } from '../conversations/index.js';
import type { DomainEvents } from '../platform/index.js';
import {
  askTool,
  type CatalogTool,
  type EndedCall,
  fingerprintOf,
  NOT_REPEATED,
  TIMED_OUT,
  type ToolCall,
  toToolCallPart,
} from '../tools/index.js';
import type { ApprovalConsultation, TurnEvent } from '../wire.js';
import type { TurnOutcome } from './journal.js';
import type { TurnIdentity, TurnTotals } from './store/tables.js';
import type { Turn } from './turn.js';

/** Tells a turn's event to everyone who follows its conversation. */
export function publishEvent(
  events: DomainEvents,
  { id, conversationId }: TurnIdentity,
  sequence: number,
  event: TurnEvent,
  toolId?: string,
): void {
  events.publish('conversationEvent', {
    event: { conversationId, sequence, ...event },
    turnId: id,
    toolId,
  });
}

export function completion(
  turnId: string,
  { inputTokens, outputTokens, toolCalls }: TurnTotals,
  { status, errorCode }: TurnOutcome,
): TurnEvent {
  return {
    type: 'turn.completed',
    data: { turnId, status, usage: { inputTokens, outputTokens, toolCalls }, errorCode },
  };
}

export function approvalEvent(
  type: 'approval.required' | 'approval.updated',
  proposal: Parameters<typeof toApproval>[0],
  consultation?: ApprovalConsultation,
): TurnEvent {
  const data = toApproval(proposal);
  return { type, data: consultation ? { ...data, consultation } : data };
}

export function partFor(call: ToolCall, admitted?: CatalogTool): StoredPart {
  return { type: admitted?.id === askTool.id ? 'question' : 'tool-call', invocationId: call.id };
}

export function callStart(call: ToolCall): TurnEvent {
  const { invocationId, toolId, toolVersion, displayName, argumentsPreview, grantSource } =
    toToolCallPart(call);
  return {
    type: 'tool.started',
    data: { invocationId, toolId, toolVersion, displayName, argumentsPreview, grantSource },
  };
}

export function callCompletion(call: EndedCall): TurnEvent {
  const { invocationId, status, resultCode, resultPreview, display } = toToolCallPart(call);
  const data = { invocationId, status, resultCode, resultPreview };
  return { type: 'tool.completed', data: display === undefined ? data : { ...data, display } };
}

export function noteEnd(turn: Turn, call: EndedCall): void {
  turn.emit(callCompletion(call), call.toolId);
  forbidRepeat(turn, call);
}

/** A call that was rejected, or may have taken effect, is refused if the model makes it again. */
export function forbidRepeat({ checkpoint }: Turn, call: EndedCall): void {
  const { status, resultCode } = call;
  const mayHaveRun =
    status === 'unknown' ||
    (call.execution === 'idempotent' && resultCode === TIMED_OUT.resultCode);
  if (mayHaveRun && call.attempts > 0) checkpoint.refusals[fingerprintOf(call)] = NOT_REPEATED;
  if (status === 'rejected')
    checkpoint.refusals[fingerprintOf(call)] = { status, resultCode, result: call.result };
}
