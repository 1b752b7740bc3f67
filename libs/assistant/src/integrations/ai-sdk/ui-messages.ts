// Stored messages as the AI SDK's `UIMessage`s. The history and the stream are both made from these.
import { actionNameOf, askTool } from '../../tools/index.js';
import type {
  ActionRequest,
  Approval,
  ApprovalStatus,
  FilePart,
  Message,
  Part,
  QuestionPart,
  SourcePart,
  ToolCallPart,
} from '../../wire.js';
import { boundIdOf } from '../front-ends/replies.js';
import { argumentsOf, jsonOrText } from '../front-ends/shown.js';

type ToolState =
  | { state: 'input-available' | 'approval-requested' | 'output-denied' }
  | { state: 'output-available'; output: unknown; preliminary?: true }
  | { state: 'output-error'; errorText: string };

export type UiToolPart = ToolState & {
  type: `tool-${string}`;
  toolCallId: string;
  title?: string;
  input: unknown;
  /** False while the client is to answer. Early releases of `ai` 6 send no decision otherwise. */
  providerExecuted: boolean;
  approval?: { id: string; approved?: boolean };
};

export type UiPart =
  | { type: 'step-start' }
  | { type: 'text'; text: string; state: 'done' }
  | { type: 'file'; url: string; mediaType: string; filename: string }
  | { type: 'source-url'; sourceId: string; title: string; url: string }
  | { type: 'source-document'; sourceId: string; title: string; mediaType: string }
  | { type: 'data-approval'; id: string; data: Approval }
  | UiToolPart;

export interface UiMessage {
  id: string;
  role: 'user' | 'assistant';
  metadata: object;
  parts: UiPart[];
}

/** An answer as far as it has come. */
export interface Answer extends Pick<Message, 'parts' | 'status'> {
  /** The answers that this one has replaced, of which the changes are left. */
  kept: Message[];
  /** The page action that is with the client. */
  action?: ActionRequest;
}

const STEP_START = { type: 'step-start' } as const;
const NOT_DONE = 'This was not carried out.';
const NOT_KNOWN = 'It is not known whether this was carried out.';
const WITH_OTHERS: ToolState = {
  state: 'output-available',
  output: { status: 'awaiting-approval' },
  preliminary: true,
};

export function isToolPart(part: UiPart): part is UiToolPart {
  return 'toolCallId' in part;
}

export function toUserParts(parts: Part[], linkTo: (file: FilePart) => string): UiPart[] {
  return parts.flatMap((part): UiPart[] => {
    if (part.type === 'file')
      return [{ type: 'file', url: linkTo(part), mediaType: part.mediaType, filename: part.name }];
    return part.type === 'text' && part.text ? [{ ...part, state: 'done' }] : [];
  });
}

/** A client has dropped the answer that it asks again for, so the changes of that one open the new one. */
export function toAnswerParts({ kept, ...answer }: Answer): UiPart[] {
  const shown: UiPart[] = [STEP_START];
  for (const each of [...kept, answer]) addParts(shown, each);
  return shown;
}

function addParts(shown: UiPart[], answer: Omit<Answer, 'kept'>): void {
  const approvals = answer.parts.filter((part) => part.type === 'approval');
  const isOver = !(answer.status === 'running' || answer.status?.startsWith('waiting'));
  /** A plan comes after its last call. */
  const planAfter = (id: string): Approval | undefined =>
    approvals.findLast(({ steps }) => steps?.some((step) => step.invocationId === id));

  for (const part of answer.parts) {
    if (part.type === 'text') addText(shown, part.text);
    else if (part.type === 'source') shown.push(sourceOf(part));
    else if (part.type === 'question') shown.push(...questionOf(part, isOver));
    else if (part.type === 'tool-call') {
      const id = part.invocationId;
      const plan = planAfter(id);
      const own = approvals.findLast((each) => !each.steps && each.invocationId === id);
      if (answer.action?.invocationId === id && part.status === 'running')
        shown.push(openActionOf(part, answer.action));
      else
        shown.push(
          ...callOf(part, own, { isOver, isDeferred: (own ?? plan)?.mode === 'deferred' }),
        );
      if (plan?.steps?.at(-1)?.invocationId === id) shown.push(...planOf(plan));
    }
  }
}

/** A source does not end the text that cites it, or a paragraph would be cut in two. */
function addText(shown: UiPart[], text: string): void {
  const last = shown.findLast(({ type }) => !type.startsWith('source-'));
  if (last?.type === 'text') last.text += text;
  else if (text) shown.push({ type: 'text', text, state: 'done' });
}

function sourceOf({ number, title, link }: SourcePart): UiPart {
  const sourceId = String(number);
  return link === null
    ? { type: 'source-document', sourceId, title, mediaType: 'text/plain' }
    : { type: 'source-url', sourceId, title, url: link };
}

/**
 * The SDK's helpers send a message back by themselves when its last step has an output of the
 * client's, and do not while that step has a call without a final one. So such a call ends its step.
 */
function endingStep(...parts: UiPart[]): UiPart[] {
  return [...parts, STEP_START];
}

function lacksOutput(state: ToolState): boolean {
  return state === WITH_OTHERS || state.state === 'output-denied';
}

function questionOf(asked: QuestionPart, isOver: boolean): UiPart[] {
  const { questionId: toolCallId, question, choices, choice } = asked;
  const call = { type: `tool-${askTool.id}`, toolCallId, input: { question, choices } } as const;
  if (choice === null && !isOver)
    return [{ ...call, providerExecuted: false, state: 'input-available' }];
  const end: ToolState =
    choice === null
      ? { state: 'output-error', errorText: 'The question was not answered.' }
      : { state: 'output-available', output: { choice } };
  return endingStep({ ...call, providerExecuted: true, ...end });
}

function openActionOf(call: ToolCallPart, action: ActionRequest): UiToolPart {
  return {
    type: `tool-${action.name}`,
    toolCallId: call.invocationId,
    title: call.displayName,
    input: action.arguments,
    providerExecuted: false,
    state: 'input-available',
  };
}

function callOf(
  call: ToolCallPart,
  approval: Approval | undefined,
  circumstances: { isOver: boolean; isDeferred: boolean },
): UiPart[] {
  const actionName = actionNameOf(call.toolId);
  const state = stateOf(call, approval, circumstances);
  // A client would run it on sight, and it has not been handed over.
  if (actionName !== undefined && state.state === 'input-available') return [];
  const part: UiToolPart = {
    type: `tool-${actionName ?? call.toolId}`,
    toolCallId: call.invocationId,
    title: call.displayName,
    input: approval?.arguments ?? argumentsOf(call),
    providerExecuted: true,
    ...state,
  };
  const parts = approval ? withApproval(part, approval) : [part];
  return actionName !== undefined || lacksOutput(state) ? endingStep(...parts) : parts;
}

function stateOf(
  { status, resultPreview, display }: ToolCallPart,
  approval: Approval | undefined,
  { isOver, isDeferred }: { isOver: boolean; isDeferred: boolean },
): ToolState {
  if (status === 'succeeded') {
    const output = display === undefined ? jsonOrText(resultPreview ?? 'null') : display;
    return { state: 'output-available', output };
  }
  if (status === 'rejected' && approval) return { state: 'output-denied' };
  if (status !== 'running' && status !== 'awaiting-approval') {
    const usual = status === 'unknown' ? NOT_KNOWN : NOT_DONE;
    return { state: 'output-error', errorText: resultPreview ?? usual };
  }
  if (isDeferred) return WITH_OTHERS;
  if (isOver)
    return { state: 'output-error', errorText: status === 'running' ? NOT_KNOWN : NOT_DONE };
  return { state: approval?.status === 'pending' ? 'approval-requested' : 'input-available' };
}

/** The SDK approves one call at a time, so a plan is a call of its own, in a step without its open calls. */
function planOf(plan: Approval): UiPart[] {
  const { approvalId, toolId, steps = [], presentation } = plan;
  const state = planStateOf(plan);
  const part: UiToolPart = {
    type: `tool-${toolId}`,
    toolCallId: `plan:${approvalId}`,
    title: presentation?.toolDisplayName,
    input: { steps: steps.map((step) => ({ toolId: step.toolId, arguments: step.arguments })) },
    providerExecuted: true,
    ...state,
  };
  const parts = [STEP_START, ...withApproval(part, plan)];
  return lacksOutput(state) ? endingStep(...parts) : parts;
}

const UNDER_WAY: ApprovalStatus[] = ['pending', 'approved', 'executing', 'awaiting-application'];

function planStateOf({ status, mode }: Approval): ToolState {
  if (status === 'executed') return { state: 'output-available', output: { status } };
  if (status === 'rejected') return { state: 'output-denied' };
  if (!UNDER_WAY.includes(status)) {
    const isKnown = status !== 'execution-unknown' && status !== 'resolved';
    return { state: 'output-error', errorText: isKnown ? NOT_DONE : NOT_KNOWN };
  }
  if (mode === 'deferred') return WITH_OTHERS;
  return { state: status === 'pending' ? 'approval-requested' : 'input-available' };
}

/** The card is a part of its own, since early releases of the SDK refuse a field that they do not know. */
function withApproval(part: UiToolPart, approval: Approval): UiPart[] {
  const id = boundIdOf(approval);
  if (part.state === 'approval-requested') {
    part.approval = { id };
    part.providerExecuted = false;
  }
  if (part.state === 'output-denied') part.approval = { id, approved: false };
  return [part, { type: 'data-approval', id: part.toolCallId, data: approval }];
}
