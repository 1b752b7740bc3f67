import { isDeepStrictEqual } from 'node:util';
import { LEFT } from '../../consultations/index.js';
import { asId } from '../../platform/index.js';
import type {
  ActionResultRequest,
  Approval,
  ApprovalStatus,
  Conversation,
  DecisionRequest,
  QuestionPart,
} from '../../wire.js';

export type ActionResult = { kind: 'result'; invocationId: string } & ActionResultRequest;

/** What a front end sends to a turn that waits. */
export type Resolution =
  | ({ kind: 'decision'; approvalId: string } & DecisionRequest)
  | { kind: 'answer'; questionId: string; choice: string }
  | ActionResult;

const NOT_APPROVED: ApprovalStatus[] = ['pending', 'rejected', 'expired', 'withdrawn'];

/** The id by which a front end knows an approval. It holds the hash, so a reply applies only to what was shown. */
export function boundIdOf({ approvalId, proposalHash }: Approval): string {
  return `approval:${approvalId}:${proposalHash}`;
}

export function readBoundId(
  boundId: string,
): { approvalId: string; expectedProposalHash: string } | undefined {
  const [kind, id, expectedProposalHash] = boundId.split(':', 3);
  if (kind !== 'approval' || !id || !expectedProposalHash) return undefined;
  return { approvalId: asId(id), expectedProposalHash };
}

/** The calls that wait for the decision. */
export function callIdsOf({ steps, invocationId }: Approval): string[] {
  return steps?.map((step) => step.invocationId) ?? [invocationId];
}

export function openQuestionOf({ messages }: Conversation): QuestionPart | undefined {
  const waiting = messages.findLast(({ status }) => status === 'waiting-for-answer');
  return waiting?.parts.findLast((part) => part.type === 'question');
}

/** Whether the chat shows this very decision or answer, so that it is a retry and no conflict. */
export function hasTakenEffect(reply: Resolution, { messages }: Conversation): boolean {
  // An action has one result, and whatever comes after that is passed over.
  if (reply.kind === 'result') return true;
  const parts = messages.flatMap((message) => message.parts);
  if (reply.kind === 'answer') {
    const questions = parts.filter((part) => part.type === 'question');
    return questions.some(
      ({ questionId, choice }) => questionId === reply.questionId && choice === reply.choice.trim(),
    );
  }
  const approvals = parts.filter((part) => part.type === 'approval');
  const approval = approvals.find(({ approvalId }) => approvalId === reply.approvalId);
  if (approval?.proposalHash !== reply.expectedProposalHash) return false;
  if (reply.decision === 'reject') return approval.status === 'rejected';
  if (reply.decision === 'leave') {
    // An edit supersedes a proposal too, so only its call tells that it was left.
    const calls = parts.filter((part) => part.type === 'tool-call');
    const call = calls.find(({ invocationId }) => invocationId === approval.invocationId);
    return approval.status === 'superseded' && call?.resultCode === LEFT.resultCode;
  }
  const keptIds = callIdsOf(approval).filter((id) => !reply.skip?.includes(id));
  const latest = approvals.findLast((each) => callIdsOf(each).some((id) => keptIds.includes(id)));
  if (latest === undefined || NOT_APPROVED.includes(latest.status)) return false;
  if (reply.skip?.length) return isDeepStrictEqual(callIdsOf(latest), keptIds);
  return reply.arguments
    ? isDeepStrictEqual(reply.arguments, latest.arguments)
    : latest === approval;
}
