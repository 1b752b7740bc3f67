import type {
  AGUIEvent,
  AssistantMessage,
  ContentPart,
  Interrupt,
  Message as AgUiMessage,
  ToolCall,
  ToolMessage,
} from '@ag-ui/core';
import { actionNameOf, askTool } from '../../tools/index.js';
import type {
  ActionRequest,
  FilePart,
  Message,
  Question,
  QuestionPart,
  ToolCallPart,
  TurnEventData,
} from '../../wire.js';
import { argumentsOf, failureText } from '../front-ends/shown.js';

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
  /** The call of a front-end tool, which the client is to carry out. */
  actionId?: string;
}

/** A chat as a client should have it, and how its last turn ended. */
export interface Snapshot extends Ending {
  messages: AgUiMessage[];
}

type Call = Pick<ToolCallPart, 'invocationId' | 'toolId' | 'argumentsPreview'>;
type CallEnd = Pick<ToolCallPart, 'invocationId' | 'status'> &
  Partial<Pick<ToolCallPart, 'resultCode' | 'resultPreview' | 'display'>>;

/**
 * An AG-UI message cannot have text after a call, so an answer is split after each. The stream and
 * a snapshot give the pieces the same ids, by which a client matches them.
 */
export function messageIdAfter(invocationId: string): string {
  return `${invocationId}:next`;
}

export function toToolCall(call: Call): ToolCall {
  const name = actionNameOf(call.toolId) ?? call.toolId;
  return functionCall(call.invocationId, name, argumentsOf(call));
}

/** With all its arguments, and not their preview. */
export function actionCall(action: ActionRequest): ToolCall {
  return functionCall(action.invocationId, action.name, action.arguments);
}

function functionCall(id: string, name: string, given: object): ToolCall {
  return { id, type: 'function', function: { name, arguments: JSON.stringify(given) } };
}

export function toToolMessage(call: CallEnd): ToolMessage {
  const { invocationId, status, resultCode, resultPreview, display } = call;
  const shown = display === undefined ? resultPreview : JSON.stringify(display);
  return {
    id: `${invocationId}:result`,
    role: 'tool',
    toolCallId: invocationId,
    content: shown ?? JSON.stringify({ status }),
    metadata: { status, resultCode: resultCode ?? undefined },
  };
}

/** As a call, a question and its answer stay in the client's transcript. */
export function questionCall({ questionId, question, choices }: Question): ToolCall {
  return functionCall(questionId, askTool.id, { question, choices });
}

export function questionResult(invocationId: string, choice: string | null): ToolMessage {
  if (choice === null) return toToolMessage({ invocationId, status: 'not-executed' });
  const resultPreview = JSON.stringify({ choice });
  return toToolMessage({ invocationId, status: 'succeeded', resultPreview });
}

export function resultEvent({ id, toolCallId, content, metadata }: ToolMessage): AgUiEvent {
  return { type: 'TOOL_CALL_RESULT', messageId: id, toolCallId, content, role: 'tool', metadata };
}

export function endEvent(ids: RunIds, ending: Ending): AgUiEvent {
  const { status, errorCode, interrupt, actionId } = ending;
  if (status === 'failed') {
    const code = errorCode ?? 'assistant-internal-error';
    return { type: 'RUN_ERROR', code, message: failureText(code) };
  }
  return {
    type: 'RUN_FINISHED',
    ...ids,
    outcome: interrupt
      ? { type: 'interrupt', interrupts: [interrupt] }
      : status === 'cancelled'
        ? { type: 'cancelled' }
        : { type: 'success', pendingToolCallIds: actionId ? [actionId] : undefined },
    metadata: errorCode ? { errorCode } : undefined,
  };
}

/** A stored message as the stream would have left it in a client. `awaitedCallIds` have no result yet. */
export function toAgUiMessages(
  { id, role, parts, sender }: Message,
  linkTo: (file: FilePart) => string,
  awaitedCallIds: string[] = [],
): AgUiMessage[] {
  if (role === 'user') {
    const text = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
    const files = parts.flatMap((part) =>
      part.type === 'file' ? attachmentOf(part, linkTo(part)) : [],
    );
    const words: ContentPart[] = text ? [{ type: 'text', text }] : [];
    return [{ id, role, content: files.length > 0 ? [...words, ...files] : text }];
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

function attachmentOf({ name, mediaType }: FilePart, link: string): ContentPart {
  return {
    type: mediaType.startsWith('image/') ? 'image' : 'document',
    source: { type: 'url', value: link, mimeType: mediaType },
    metadata: { filename: name },
  };
}

function exchangeOf(part: ToolCallPart | QuestionPart): [ToolCall, ToolMessage] {
  return part.type === 'question'
    ? [questionCall(part), questionResult(part.questionId, part.choice)]
    : [toToolCall(part), toToolMessage(part)];
}
