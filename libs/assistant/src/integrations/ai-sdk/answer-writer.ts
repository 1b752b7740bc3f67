import { applyToParts } from '../../../../client/src/part-reducer.js';
import { isRecord } from '../../platform/index.js';
import type { Message, TurnEvent } from '../../wire.js';
import { failureText } from '../front-ends/shown.js';
import { type Answer, isToolPart, toAnswerParts, type UiToolPart } from './ui-messages.js';

/** One event of the UI message stream. It has only fields that the first release of `ai` 6 knows, which refuses others. */
export interface Chunk {
  type: string;
  [field: string]: unknown;
}

/** What the stream goes on from. */
export interface Start {
  answer?: Partial<Answer>;
  /** The parts that the client has of this message. They decide only what it is not sent again. */
  shown?: readonly unknown[];
}

export type Ending = Pick<Message, 'status'> & { errorCode?: string | null };

/**
 * Follows an answer, and gives the chunks that bring a client's copy of it up to date. So a live
 * turn, one that is joined and one that is read from the store all end as the history shows them.
 */
export class AnswerWriter {
  private answer: Answer = { parts: [], status: 'running', kept: [] };
  /** How each call, source and card stands with the client. */
  private readonly shown = new Map<string, string>();
  private shownChars = 0;
  private shownSteps = 0;
  /** The SDK takes new input only for a call in its last step. Absent until this stream starts a step. */
  private callsInStep?: Set<string>;
  private textId?: string;
  private reasoningId?: string;
  private lastId = 0;
  private isStarted = false;
  private chunks: Chunk[] = [];

  constructor(private readonly metadata: object) {}

  startFrom({ answer, shown = [] }: Start): void {
    this.answer = { ...this.answer, ...answer };
    for (const part of shown.filter(isRecord)) {
      if (part.type === 'step-start') this.shownSteps += 1;
      else if (part.type === 'text' && typeof part.text === 'string')
        this.shownChars += part.text.length;
      else this.note(part);
    }
  }

  write({ type, data }: TurnEvent): Chunk[] {
    if (type !== 'message.thinking') this.endReasoning();
    this.answer.parts = applyToParts(this.answer.parts, { type, data } as TurnEvent);
    if (type === 'message.delta') this.addText(data.text);
    else if (type === 'message.thinking') this.startReasoning();
    else if (type === 'turn.snapshot') this.show(data.message);
    else if (type === 'turn.completed') this.finish(data);
    else if (type === 'error') this.fail(data.code, data.message);
    else {
      if (type === 'turn.started') this.begin(data.assistantMessageId, data.replaced?.kept);
      if (type === 'action.requested') this.answer.action = data;
      this.catchUp();
    }
    return this.chunks.splice(0);
  }

  /** For an answer whose turn does not run. */
  writeStored(message: Message): Chunk[] {
    this.answer.status = message.status;
    this.show(message);
    // A client that is sent nothing new would send the same request again, without end.
    if (this.chunks.length === 1) this.startStep();
    this.finish(message);
    return this.chunks.splice(0);
  }

  private begin(messageId: string, newlyKept: Message[] = []): void {
    if (this.isStarted) return;
    this.isStarted = true;
    const kept = new Map([...this.answer.kept, ...newlyKept].map((each) => [each.id, each]));
    this.answer.kept = [...kept.values()].sort((a, b) => a.sequence - b.sequence);
    const messageMetadata = { ...this.metadata, status: 'running' };
    this.chunks.push({ type: 'start', messageId, messageMetadata });
  }

  private show({ id, parts, isThinking }: Message): void {
    this.begin(id);
    this.answer.parts = parts;
    this.catchUp();
    if (isThinking) this.startReasoning();
  }

  private catchUp(): void {
    let [chars, steps] = [0, 0];
    for (const part of toAnswerParts(this.answer)) {
      if (part.type === 'step-start') {
        if (++steps > this.shownSteps) this.startStep();
      } else if (part.type === 'text') {
        chars += part.text.length;
        if (chars > this.shownChars) this.addText(part.text.slice(this.shownChars - chars));
      } else if (isToolPart(part)) this.updateCall(part);
      else if (this.note(part) !== 'same') this.chunks.push(part);
    }
  }

  /** Records a part as being with the client, and says how it compares with what was. */
  private note(part: object): 'new' | 'changed' | 'same' {
    const { type, toolCallId, sourceId, id, state, data } = part as Record<string, unknown>;
    const key = [type, toolCallId ?? sourceId ?? id].filter(isText).join(' ');
    const { approvalId, status } = isRecord(data) ? data : {};
    const isPreliminary = 'preliminary' in part && part.preliminary === true;
    const stand = [state, approvalId, status, String(isPreliminary)].filter(isText).join(' ');
    const before = this.shown.get(key);
    this.shown.set(key, stand);
    if (before === undefined) return 'new';
    return before === stand ? 'same' : 'changed';
  }

  private updateCall(part: UiToolPart): void {
    const news = this.note(part);
    if (news === 'same') return;
    const { toolCallId, input, title, providerExecuted, approval } = part;
    const push = (type: string, fields?: object): void =>
      void this.chunks.push({ type, toolCallId, ...fields });
    const call = { toolName: part.type.slice('tool-'.length), title, providerExecuted };
    if (news === 'new') {
      this.endText();
      this.callsInStep?.add(toolCallId);
    }
    const isAsking = part.state === 'approval-requested';
    if (isAsking && (news === 'new' || this.callsInStep?.has(toolCallId))) {
      // All the arguments take the place of their preview. In this form they do not reach `onToolCall`.
      push('tool-input-start', call);
      push('tool-input-delta', { inputTextDelta: JSON.stringify(input) });
    } else if (news === 'new') push('tool-input-available', { ...call, input });
    if (approval && (isAsking || news === 'new'))
      push('tool-approval-request', { approvalId: approval.id });
    if (part.state === 'output-denied') push('tool-output-denied');
    if (part.state === 'output-error')
      push('tool-output-error', { errorText: part.errorText, providerExecuted });
    if (part.state === 'output-available') {
      const { output, preliminary } = part;
      push('tool-output-available', { output, preliminary, providerExecuted });
    }
  }

  private startStep(): void {
    this.endStep();
    this.shownSteps += 1;
    this.callsInStep = new Set();
    this.chunks.push({ type: 'start-step' });
  }

  private endStep(): void {
    this.endText();
    if (this.callsInStep) this.chunks.push({ type: 'finish-step' });
  }

  private addText(delta: string): void {
    if (this.textId === undefined) {
      this.textId = `text-${++this.lastId}`;
      this.chunks.push({ type: 'text-start', id: this.textId });
    }
    this.shownChars += delta.length;
    this.chunks.push({ type: 'text-delta', id: this.textId, delta });
  }

  private endText(): void {
    if (this.textId) this.chunks.push({ type: 'text-end', id: this.textId });
    this.textId = undefined;
  }

  /** A part without text, since the reasoning is never shown. Text that has begun stays open. */
  private startReasoning(): void {
    if (this.reasoningId) return;
    this.reasoningId = `reasoning-${++this.lastId}`;
    this.chunks.push({ type: 'reasoning-start', id: this.reasoningId });
  }

  private endReasoning(): void {
    if (this.reasoningId) this.chunks.push({ type: 'reasoning-end', id: this.reasoningId });
    this.reasoningId = undefined;
  }

  private finish({ status, errorCode = null }: Ending): void {
    this.answer.status = status;
    this.catchUp();
    if (status === 'failed') {
      this.fail(errorCode, failureText(errorCode));
      return;
    }
    this.endStep();
    const finishReason = reasonOf({ status, errorCode });
    this.chunks.push({ type: 'finish', finishReason, messageMetadata: { status, errorCode } });
  }

  /** The SDK reads nothing after an error, so that comes last. */
  private fail(errorCode: string | null, errorText: string): void {
    this.endStep();
    const messageMetadata = { status: 'failed', errorCode };
    this.chunks.push({ type: 'message-metadata', messageMetadata }, { type: 'error', errorText });
  }
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}

function reasonOf({ status, errorCode }: Ending): string {
  if (errorCode === 'assistant-answer-cut-off') return 'length';
  if (status === 'completed') return 'stop';
  return status?.startsWith('waiting') ? 'tool-calls' : 'other';
}
