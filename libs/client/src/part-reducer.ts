import type { Approval, Part, QuestionPart, ToolCallPart, TurnEvent } from './wire/index.js';

type CallChange = Partial<ToolCallPart> & { invocationId: string };

/** The parts of the turn's message after `event`: the same array when it does not touch them. */
export function applyToParts(parts: Part[], event: TurnEvent): Part[] {
  switch (event.type) {
    case 'message.delta':
      return appendText(parts, event.data.text);
    case 'tool.started': {
      const call: ToolCallPart = {
        type: 'tool-call',
        ...event.data,
        status: 'running',
        resultPreview: null,
        resultCode: null,
      };
      const isKnown = parts.some((part) => isCall(part, call.invocationId));
      return isKnown ? updateOpenCall(parts, call) : [...parts, call];
    }
    case 'tool.completed':
      return updateCall(parts, event.data);
    case 'approval.required':
    case 'approval.updated':
      return followApproval(putApproval(parts, event.data), event.data);
    case 'question.asked':
      return parts.some((part) => isQuestion(part, event.data.questionId))
        ? parts
        : [...parts, { type: 'question', ...event.data, choice: null }];
    case 'question.answered': {
      const { questionId, choice } = event.data;
      return parts.map((part) => (isQuestion(part, questionId) ? { ...part, choice } : part));
    }
    case 'source.cited':
      return parts.some((part) => part.type === 'source' && part.number === event.data.number)
        ? parts
        : [...parts, { type: 'source', ...event.data }];
    default:
      return parts;
  }
}

function appendText(parts: Part[], text: string): Part[] {
  if (text === '') return parts;
  const last = parts.at(-1);
  return last?.type === 'text'
    ? parts.with(-1, { type: 'text', text: last.text + text })
    : [...parts, { type: 'text', text }];
}

function putApproval(parts: Part[], approval: Approval): Part[] {
  const added: Part = { type: 'approval', ...approval };
  const index = parts.findIndex(
    (part) => part.type === 'approval' && part.approvalId === approval.approvalId,
  );
  if (index >= 0) return parts.with(index, added);
  const lastOfCall = parts.findLastIndex(
    (part) => 'invocationId' in part && part.invocationId === approval.invocationId,
  );
  return parts.toSpliced(lastOfCall >= 0 ? lastOfCall + 1 : parts.length, 0, added);
}

function followApproval(parts: Part[], approval: Approval): Part[] {
  const { invocationId, argumentsPreview, status, steps } = approval;
  if (status !== 'pending' && status !== 'approved') return parts;
  const callStatus = status === 'pending' ? 'awaiting-approval' : 'running';
  if (!steps) return updateOpenCall(parts, { invocationId, argumentsPreview, status: callStatus });
  return steps.reduce(
    (updated, step) =>
      updateOpenCall(updated, { invocationId: step.invocationId, status: callStatus }),
    parts,
  );
}

/** A snapshot may be ahead of the events that follow it, which must not reopen a finished call. */
function updateOpenCall(parts: Part[], change: CallChange): Part[] {
  const status = parts.find((part) => isCall(part, change.invocationId))?.status;
  return status === 'running' || status === 'awaiting-approval' ? updateCall(parts, change) : parts;
}

function updateCall(parts: Part[], change: CallChange): Part[] {
  return parts.map((part) => (isCall(part, change.invocationId) ? { ...part, ...change } : part));
}

function isQuestion(part: Part, questionId: string): part is QuestionPart {
  return part.type === 'question' && part.questionId === questionId;
}

function isCall(part: Part, invocationId: string): part is ToolCallPart {
  return part.type === 'tool-call' && part.invocationId === invocationId;
}
