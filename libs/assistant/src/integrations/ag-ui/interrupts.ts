import type { Interrupt } from '@ag-ui/core';
import { Allow, IsArray, IsBoolean, IsIn, IsObject, IsOptional, IsString } from 'class-validator';
import { ReasonDto } from '../../approvals/index.js';
import { AnswerDto } from '../../chat/index.js';
import { MAX_BODY_BYTES, MaxItems, requireWithin, validated } from '../../http/index.js';
import { asId, invalidField, isRecord } from '../../platform/index.js';
import { MAX_PLAN_STEPS } from '../../tools/index.js';
import type { Approval, Conversation, DecisionRequest, Question } from '../../wire.js';
import {
  boundIdOf,
  callIdsOf,
  openQuestionOf,
  readBoundId,
  type Resolution,
} from '../front-ends/replies.js';

/** A resume entry, in the chat's terms. */
export type Reply = Resolution | { kind: 'cancel'; interruptId: string };

class ResumeEntryDto {
  @IsString() interruptId!: string;
  @IsIn(['resolved', 'cancelled']) status!: 'resolved' | 'cancelled';
  @Allow() payload: unknown;
}

class ApprovalPayloadDto extends ReasonDto {
  @IsBoolean() approved!: boolean;
  @IsOptional() @IsObject() editedArgs?: Record<string, unknown>;
  @IsOptional() @IsArray() @MaxItems(MAX_PLAN_STEPS) @IsString({ each: true }) skip?: string[];
  @IsBoolean() leave = false;
}

const APPROVAL_FIELDS = ['approved', 'editedArgs', 'skip', 'reason', 'leave'];

export function approvalInterrupt(approval: Approval): Interrupt {
  const { invocationId, expiresAt, presentation, toolId, steps } = approval;
  const properties = {
    approved: { type: 'boolean' },
    editedArgs: steps
      ? undefined
      : { type: 'object', description: 'All the arguments to run instead.' },
    skip: steps && {
      type: 'array',
      items: { type: 'string', enum: steps.map((step) => step.invocationId) },
      description: 'The ids of the calls to leave out of the plan.',
    },
    reason: { type: 'string', maxLength: 1000, description: 'Why it is rejected.' },
    leave: approval.consultation?.leaveRoute
      ? { type: 'boolean', description: "Leaves it to the subject's approvers." }
      : undefined,
  };
  return {
    id: boundIdOf(approval),
    reason: 'tool_call',
    message: presentation?.summary ?? `Approve ${toolId}?`,
    toolCallId: invocationId,
    responseSchema: objectSchema(properties, 'approved'),
    expiresAt,
    metadata: { approval },
  };
}

/** The calls that have no result while the interrupt is open. */
export function callIdsAwaiting(interrupt: Interrupt | undefined): string[] {
  const approval = interrupt?.metadata?.approval as Approval | undefined;
  if (approval) return callIdsOf(approval);
  return interrupt?.toolCallId === undefined ? [] : [interrupt.toolCallId];
}

export function questionInterrupt(asked: Question): Interrupt {
  const { questionId, question, choices, expiresAt } = asked;
  return {
    id: `question:${questionId}`,
    reason: 'input_required',
    message: question,
    toolCallId: questionId,
    responseSchema: objectSchema({ choice: { type: 'string', enum: choices } }, 'choice'),
    expiresAt,
  };
}

export function openInterruptOf(chat: Conversation): Interrupt | undefined {
  if (chat.pendingApproval) return approvalInterrupt(chat.pendingApproval);
  const question = openQuestionOf(chat);
  return question && questionInterrupt(question);
}

function objectSchema(properties: object, required: string): Interrupt['responseSchema'] {
  return { type: 'object', properties, required: [required], additionalProperties: false };
}

export function readReply(entry: object): Reply {
  const { interruptId, status, payload } = validated(ResumeEntryDto, entry);
  const approval = readBoundId(interruptId);
  const [, questionId = ''] = /^question:([^:]+)/.exec(interruptId) ?? [];
  if (!approval && !questionId)
    throw invalidField('interruptId', 'invalid', 'The interruptId is not that of an interrupt.');
  if (status === 'cancelled') return { kind: 'cancel', interruptId };
  if (!isRecord(payload))
    throw invalidField('payload', 'invalid', 'The payload must fit the responseSchema.');
  // The route's higher limit is for history that is thrown away, not for what is stored.
  requireWithin(payload, MAX_BODY_BYTES);
  return approval
    ? { kind: 'decision', ...approval, ...readDecision(payload, approval.expectedProposalHash) }
    : {
        kind: 'answer',
        questionId: asId(questionId),
        choice: validated(AnswerDto, payload).choice,
      };
}

function readDecision(payload: object, expectedProposalHash: string): DecisionRequest {
  // An edit under a misspelt name would otherwise approve the original.
  if (Object.keys(payload).some((field) => !APPROVAL_FIELDS.includes(field))) {
    const message = `The payload can have only ${APPROVAL_FIELDS.join(', ')}.`;
    throw invalidField('payload', 'not-allowed', message);
  }
  const { approved, editedArgs, skip, reason, leave } = validated(ApprovalPayloadDto, payload);
  if (approved && leave)
    throw invalidField('leave', 'not-allowed', 'A proposal is approved or left, not both.');
  const refusal = leave ? 'leave' : 'reject';
  return {
    decision: approved ? 'approve' : refusal,
    expectedProposalHash,
    reason,
    arguments: editedArgs,
    skip,
  };
}
