import type {
  AGUIEvent,
  AssistantMessage,
  Interrupt,
  Message as AgUiMessage,
  ToolCall,
  ToolMessage,
} from '@ag-ui/core';
import { isRecord } from '../../platform/index.js';
import { askTool } from '../../tools/index.js';
import type {
  Message,
  Question,
  QuestionPart,
  ToolCallPart,
  TurnErrorCode,
  TurnEventData,
} from '../../wire.js';

type WithPlainType<Event> = Event extends { type: infer Type extends string }
  ? Omit<Event, 'type'> & { type: `${Type}` }
  : never;

/** With strings for the package's enum, so that a host need not install the package. */
export type AgUiEvent = WithPlainType<AGUIEvent>;

export interface RunIds {
  threadId: string;
  runId: string;
}

export interface Ending {
  status: TurnEventData['turn.completed']['status'];
  errorCode?: string | null;
  interrupt?: Interrupt;
}

/** A chat as a client should have it, and how its last turn ended. */
export interface Snapshot extends Ending {
  messages: AgUiMessage[];
}

type Call = Pick<ToolCallPart, 'invocationId' | 'toolId' | 'argumentsPreview'>;
type CallEnd = Pick<ToolCallPart, 'invocationId' | 'status'> &
  Partial<Pick<ToolCallPart, 'resultCode' | 'resultPreview'>>;

const FAILURES: Partial<Record<string, string>> = {
  'assistant-server-lost': 'The server stopped in the middle of the answer.',
  'assistant-page-unanswered': 'The page did not answer in time.',
  'assistant-turn-timeout': 'The answer took too long.',
  'assistant-model-unavailable': 'The model cannot be reached at the moment.',
  'assistant-model-refused': 'The model refused the request.',
  'assistant-model-quota': "The model's credit or quota is used up. Tell an administrator.",
  'assistant-model-misconfigured': 'The model is not set up correctly. Tell an administrator.',
  'assistant-images-not-supported': "The agent's model takes no images.",
  'assistant-model-refused-image': 'The model refused an image. It may be too large or unreadable.',
  'assistant-context-too-long':
    'This is too much for the model to read at once. Send less text, or ask for less data.',
  'assistant-budget-exhausted': "Today's budget is used up.",
  'assistant-answer-too-long': 'The answer grew too long.',
} satisfies Partial<Record<TurnErrorCode, string>>;

/**
 * An AG-UI message cannot have text after a call, so an answer is split after each. The stream and
 * a snapshot give the pieces the same ids, by which a client matches them.
 */
export function messageIdAfter(invocationId: string): string {
  return `${invocationId}:next`;
}

export function toToolCall({ invocationId, toolId, argumentsPreview }: Call): ToolCall {
  // Clients parse the arguments, and a preview that is redacted or cut short is not JSON.
  const text = isJsonObject(argumentsPreview)
    ? argumentsPreview
    : JSON.stringify({ preview: argumentsPreview });
  return { id: invocationId, type: 'function', function: { name: toolId, arguments: text } };
}

export function toToolMessage(call: CallEnd): ToolMessage {
  const { invocationId, status, resultCode, resultPreview } = call;
  return {
    id: `${invocationId}:result`,
    role: 'tool',
    toolCallId: invocationId,
    content: resultPreview ?? JSON.stringify({ status }),
    metadata: { status, resultCode: resultCode ?? undefined },
  };
}

/** As a call, a question and its answer stay in the client's transcript. */
export function questionCall({ questionId, question, choices }: Question): ToolCall {
  const argumentsPreview = JSON.stringify({ question, choices });
  return toToolCall({ invocationId: questionId, toolId: askTool.id, argumentsPreview });
}

export function questionResult(invocationId: string, choice: string | null): ToolMessage {
  if (choice === null) return toToolMessage({ invocationId, status: 'not-executed' });
  const resultPreview = JSON.stringify({ choice });
  return toToolMessage({ invocationId, status: 'succeeded', resultPreview });
}

export function resultEvent({ id, toolCallId, content, metadata }: ToolMessage): AgUiEvent {
  return { type: 'TOOL_CALL_RESULT', messageId: id, toolCallId, content, role: 'tool', metadata };
}

export function endEvent(ids: RunIds, { status, errorCode, interrupt }: Ending): AgUiEvent {
  if (status === 'failed') {
    const code = errorCode ?? 'assistant-internal-error';
    return { type: 'RUN_ERROR', code, message: FAILURES[code] ?? 'The answer was not completed.' };
  }
  return {
    type: 'RUN_FINISHED',
    ...ids,
    outcome: interrupt
      ? { type: 'interrupt', interrupts: [interrupt] }
      : { type: status === 'cancelled' ? 'cancelled' : 'success' },
    metadata: errorCode ? { errorCode } : undefined,
  };
}

function isJsonObject(text: string): boolean {
  try {
    return isRecord(JSON.parse(text));
  } catch {
    return false;
  }
}

/** A stored message as the stream would have left it in a client. `awaitedCallIds` have no result yet. */
export function toAgUiMessages(
  { id, role, parts, sender }: Message,
  awaitedCallIds: string[] = [],
): AgUiMessage[] {
  if (role === 'user') {
    const content = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
    return [{ id, role, content }];
  }
  const messages: AgUiMessage[] = [];
  let piece: AssistantMessage = { id, role: 'assistant', name: sender };
  for (const part of parts) {
    if (part.type === 'text') piece.content = (piece.content ?? '') + part.text;
    else if (part.type === 'tool-call' || part.type === 'question') {
      const [call, result] = exchangeOf(part);
      messages.push({ ...piece, toolCalls: [call] });
      if (!awaitedCallIds.includes(call.id)) messages.push(result);
      piece = { id: messageIdAfter(call.id), role: 'assistant' };
    }
  }
  return piece.content ? [...messages, piece] : messages;
}

function exchangeOf(part: ToolCallPart | QuestionPart): [ToolCall, ToolMessage] {
  return part.type === 'question'
    ? [questionCall(part), questionResult(part.questionId, part.choice)]
    : [toToolCall(part), toToolMessage(part)];
}
