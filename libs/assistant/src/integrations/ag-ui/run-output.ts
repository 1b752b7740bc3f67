import { randomUUID } from 'node:crypto';
import type { Interrupt, ToolCall, ToolMessage } from '@ag-ui/core';
import { EventStream, STREAM_HEADERS } from '../../chat/index.js';
import type { TurnListener } from '../../engine/index.js';
import type { HttpResponse } from '../../http/index.js';
import type { Approval, ToolCallStatus, TurnEvent, TurnEventData } from '../../wire.js';
import { approvalInterrupt, callIdsAwaiting, callIdsOf, questionInterrupt } from './interrupts.js';
import {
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
  readonly listener: TurnListener;
  private readonly ids: RunIds;
  private readonly opening: AgUiEvent[];

  constructor(
    private readonly response: HttpResponse,
    { threadId, runId, onDisconnect }: AgUiRunInput,
  ) {
    this.ids = { threadId, runId };
    this.opening = [{ type: 'RUN_STARTED', ...this.ids, protocolVersion: '1.0' }];
    const translator = new TurnTranslator(this.ids);
    const stream = new EventStream(response, (event) => this.encode(translator.translate(event)));
    this.listener = {
      emit: (event) => stream.send(event),
      signal: onDisconnect === 'cancel' ? stream.disconnected : undefined,
    };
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
      .map((event) => `data: ${JSON.stringify(event)}\n\n`)
      .join('');
  }
}

/** Translates a turn's events, up to its next pause or its end, into AG-UI's. They are redacted already. */
class TurnTranslator {
  private messageId = '';
  private isInText = false;
  private reasoningId?: string;
  private isEdited = false;
  private lastAwaitedId?: string;
  private interrupt?: Interrupt;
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
        this.messageId = data.assistantMessageId;
        return [];
      case 'tool.started':
        return this.startCall(toToolCall(data));
      case 'tool.completed':
        return this.endCall(toToolMessage(data));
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
      case 'action.requested':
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
    const awaited = callIdsAwaiting(interrupt);
    const results = [...this.openCalls]
      .filter(([invocationId]) => !awaited.includes(invocationId))
      .map(([invocationId, left]) => resultEvent(toToolMessage({ invocationId, status: left })));
    return [...results, endEvent(this.ids, { status, errorCode, interrupt })];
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
