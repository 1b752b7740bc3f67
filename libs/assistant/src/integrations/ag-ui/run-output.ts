import { randomUUID } from 'node:crypto';
import type { Interrupt, ToolCall, ToolMessage } from '@ag-ui/core';
import { STREAM_HEADERS } from '../../chat/index.js';
import type { HttpResponse } from '../../http/index.js';
import { actionNameOf } from '../../tools/index.js';
import type { Approval, ToolCallStatus, TurnEvent, TurnEventData } from '../../wire.js';
import { type Listener, streamTo } from '../front-ends/listener.js';
import { callIdsOf } from '../front-ends/replies.js';
import { approvalInterrupt, callIdsAwaiting, questionInterrupt } from './interrupts.js';
import {
  actionCall,
  type AgUiEvent,
  endEvent,
  messageIdAfter,
  questionCall,
  questionResult,
  resultEvent,
  type RunIds,
  type Snapshot,
  toToolCall,
  toToolMessage,
} from './protocol.js';
import type { AgUiRunInput } from './run-input.js';

/** The response to one run. Nothing is written before its first event, so a refusal keeps its status. */
export class RunOutput {
  readonly listener: Listener;
  private readonly ids: RunIds;
  private readonly opening: AgUiEvent[];
  private readonly results: AgUiRunInput['results'];

  constructor(
    private readonly response: HttpResponse,
    { threadId, runId, onDisconnect, results, isContextCut }: AgUiRunInput,
  ) {
    this.ids = { threadId, runId };
    this.opening = [{ type: 'RUN_STARTED', ...this.ids, protocolVersion: '1.0' }];
    if (isContextCut) this.opening.push({ type: 'CUSTOM', name: 'context.cut', value: {} });
    this.results = results;
    const translator = new TurnTranslator(this.ids);
    this.listener = streamTo(response, onDisconnect, (event) =>
      this.encode(translator.translate(event)),
    );
  }

  /** Starts the response with the stored messages, for a client that lacks those which a turn goes on from. */
  openWithMessages({ messages }: Snapshot): void {
    this.opening.push({ type: 'MESSAGES_SNAPSHOT', messages });
  }

  /** Starts the response with the result of a call that an earlier run left open. */
  openWith(result: ToolMessage): void {
    this.opening.push(resultEvent(result));
  }

  /** Answers with the stored messages, when there is no turn to stream. */
  sendSnapshot({ messages, ...ending }: Snapshot): void {
    const text = this.encode([{ type: 'MESSAGES_SNAPSHOT', messages }, endEvent(this.ids, ending)]);
    this.response.writeHead(200, STREAM_HEADERS).end(text);
  }

  private encode(events: AgUiEvent[]): string {
    return [...this.opening.splice(0), ...events]
      .map((event) => `data: ${JSON.stringify(this.inPlace(event))}\n\n`)
      .join('');
  }

  /** A client writes its own reply to a call down as the result. Under that id, the true result replaces it. */
  private inPlace(event: AgUiEvent): AgUiEvent {
    if (event.type !== 'TOOL_CALL_RESULT') return event;
    return { ...event, messageId: this.results.get(event.toolCallId)?.id ?? event.messageId };
  }
}

/** Translates a turn's events, up to its next pause or its end, into AG-UI's. They are redacted already. */
class TurnTranslator {
  private answerId = '';
  private messageId = '';
  private isInText = false;
  private reasoningId?: string;
  private isEdited = false;
  private lastAwaitedId?: string;
  private interrupt?: Interrupt;
  private actionId?: string;
  /** The call of a front-end tool, until it is handed over or refused. A client would run it on sight. */
  private heldCall?: ToolCall;
  /** With the status that each is left in if no result comes. */
  private readonly openCalls = new Map<string, ToolCallStatus>();

  constructor(private readonly ids: RunIds) {}

  translate(event: TurnEvent): AgUiEvent[] {
    if (event.type === 'message.thinking') return this.startReasoning();
    return event.type === 'message.delta'
      ? [...this.endReasoning(), ...this.addText(event.data.text)]
      : [...this.endReasoning(), ...this.endText(), ...this.eventsFor(event)];
  }

  private eventsFor({
    type,
    data,
  }: Exclude<TurnEvent, { type: `message.${string}` }>): AgUiEvent[] {
    switch (type) {
      case 'turn.started':
        this.messageId = this.answerId = data.assistantMessageId;
        return [];
      case 'tool.started':
        if (actionNameOf(data.toolId) === undefined) return this.startCall(toToolCall(data));
        this.heldCall = toToolCall(data);
        return [];
      case 'action.requested':
        this.actionId = data.invocationId;
        return this.startCall(actionCall(data));
      case 'tool.completed': {
        const held = this.heldCall?.id === data.invocationId ? this.startCall(this.heldCall) : [];
        // After a pause for the page, the answer goes on behind that call.
        if (this.messageId === this.answerId) this.messageId = messageIdAfter(data.invocationId);
        return [...held, ...this.endCall(toToolMessage(data))];
      }
      case 'approval.required':
        if (data.mode === 'inline') this.interrupt = approvalInterrupt(data);
        return this.followApproval(data);
      case 'approval.updated':
        this.messageId = messageIdAfter(this.lastCallOf(data));
        return this.followApproval(data);
      case 'question.asked':
        this.interrupt = questionInterrupt(data);
        return this.startCall(questionCall(data));
      case 'question.answered':
        this.messageId = messageIdAfter(data.questionId);
        return this.endCall(questionResult(data.questionId, data.choice));
      case 'turn.completed':
        return this.finish(data);
      case 'error':
        return [{ type: 'RUN_ERROR', code: data.code, message: data.message }];
      case 'source.cited':
        return [{ type: 'CUSTOM', name: type, value: data }];
      case 'turn.snapshot':
        return [];
    }
  }

  /** A span without messages, since the reasoning is never shown. Text that has begun stays open. */
  private startReasoning(): AgUiEvent[] {
    if (this.reasoningId) return [];
    this.reasoningId = randomUUID();
    return [{ type: 'REASONING_START', messageId: this.reasoningId }];
  }

  private endReasoning(): AgUiEvent[] {
    const messageId = this.reasoningId;
    this.reasoningId = undefined;
    return messageId ? [{ type: 'REASONING_END', messageId }] : [];
  }

  private addText(delta: string): AgUiEvent[] {
    const { messageId, isInText } = this;
    const content: AgUiEvent = { type: 'TEXT_MESSAGE_CONTENT', messageId, delta };
    this.isInText = true;
    return isInText
      ? [content]
      : [{ type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' }, content];
  }

  private endText(): AgUiEvent[] {
    if (!this.isInText) return [];
    this.isInText = false;
    return [{ type: 'TEXT_MESSAGE_END', messageId: this.messageId }];
  }

  /** What follows a plan comes after its last call, also if that was left out. */
  private lastCallOf(approval: Approval): string {
    return (this.lastAwaitedId ??= callIdsOf(approval).at(-1) ?? approval.invocationId);
  }

  private startCall(call: ToolCall): AgUiEvent[] {
    const events = callEvents(call, this.messageId);
    this.lastAwaitedId = undefined;
    this.messageId = messageIdAfter(call.id);
    this.openCalls.set(call.id, 'unknown');
    return events;
  }

  private endCall(result: ToolMessage): AgUiEvent[] {
    this.openCalls.delete(result.toolCallId);
    return [resultEvent(result)];
  }

  /** After an edit the call is sent again, which replaces the arguments that the client shows. */
  private followApproval(approval: Approval): AgUiEvent[] {
    if (approval.status === 'pending')
      for (const id of callIdsOf(approval)) this.openCalls.set(id, 'awaiting-approval');
    const events = this.isEdited && !approval.steps ? callEvents(toToolCall(approval)) : [];
    this.isEdited = approval.status === 'superseded';
    return events;
  }

  /** To AG-UI, a call that is left without a result is one for the front end to carry out. */
  private finish({ status, errorCode }: TurnEventData['turn.completed']): AgUiEvent[] {
    const isWaiting = status === 'waiting-for-approval' || status === 'waiting-for-answer';
    const interrupt = isWaiting ? this.interrupt : undefined;
    const actionId = status === 'waiting-for-page' ? this.actionId : undefined;
    const awaited = actionId ? [actionId] : callIdsAwaiting(interrupt);
    const results = [...this.openCalls]
      .filter(([invocationId]) => !awaited.includes(invocationId))
      .map(([invocationId, left]) => resultEvent(toToolMessage({ invocationId, status: left })));
    return [...results, endEvent(this.ids, { status, errorCode, interrupt, actionId })];
  }
}

function callEvents(call: ToolCall, parentMessageId?: string): AgUiEvent[] {
  const { id: toolCallId, function: called } = call;
  return [
    { type: 'TOOL_CALL_START', toolCallId, toolCallName: called.name, parentMessageId },
    { type: 'TOOL_CALL_ARGS', toolCallId, delta: called.arguments },
    { type: 'TOOL_CALL_END', toolCallId },
  ];
}
