import type { Agent } from '../agents/agent.js';
import type { Instructions } from '../agents/instructions/instruction-composer.service.js';
import type { StoredPart } from '../conversations/message.entity.js';
import type { Caller } from '../core/actor.js';
import type { TurnErrorCode, TurnEvent } from '../core/wire.js';
import type { RequestedCall, TranscriptEntry } from '../models/model-call.js';
import type { Checkpoint, TurnEnd, TurnIdentity, TurnTotals } from './turn.entity.js';

/** What the engine is given by whoever wants a turn. */
export interface TurnDriver {
  caller: Caller;
  agent: Agent;
  instructions: Instructions;
  /** Up to and including the message that began the turn. */
  history: readonly TranscriptEntry[];
  /** Marked data for the system prompt, after the situation and the screen. */
  blocks: readonly string[];
  /** Must not throw or block. */
  emit(event: TurnEvent): void;
  /** Cancels the turn. */
  signal?: AbortSignal;
}

export const CANCELLED: TurnEnd = { status: 'cancelled', errorCode: null };

export const AGENT_STOPPED: TurnEnd = { status: 'cancelled', errorCode: 'assistant-agent-stopped' };

export type Pause = 'waiting-for-approval' | 'waiting-for-answer';

export function failed(errorCode: TurnErrorCode): TurnEnd {
  return { status: 'failed', errorCode };
}

export interface TurnProgress {
  checkpoint: Checkpoint;
  parts: StoredPart[];
  totals: TurnTotals;
  hasOutsideText: boolean;
}

/** One stretch of a turn in this process: from its start or a decision, to its end or a pause. */
export class Turn {
  readonly checkpoint: Checkpoint;
  readonly parts: StoredPart[];
  readonly totals: TurnTotals;
  hasOutsideText: boolean;
  /** Of the last event, counted across pauses. */
  sequence: number;
  /** Its final event has been sent. */
  hasEnded = false;
  /** Hears each event after the driver. */
  onEvent?: (event: TurnEvent) => void;
  /** Since the start or the last decision. */
  callsMade = 0;
  /** Set once a call was refused for want of allowance or budget. The model then has to answer. */
  outOfCalls: TurnErrorCode | null = null;
  /** The first reason that the turn was given to stop. */
  stoppedAs?: TurnEnd;
  /** Taken before the database sets its deadline, so that the owner's timer fires first. */
  readonly startedAt = performance.now();
  private readonly stopping = new AbortController();

  constructor(
    readonly identity: TurnIdentity,
    readonly driver: TurnDriver,
    progress: TurnProgress,
  ) {
    this.checkpoint = progress.checkpoint;
    this.sequence = progress.checkpoint.lastEvent ?? 0;
    this.parts = progress.parts;
    this.totals = progress.totals;
    this.hasOutsideText = progress.hasOutsideText;
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  get answerChars(): number {
    return this.parts.reduce((sum, part) => sum + (part.type === 'text' ? part.text.length : 0), 0);
  }

  /** The calls of the model's last step that have no result yet. Results are added in order. */
  get openCalls(): RequestedCall[] {
    const { entries } = this.checkpoint;
    const stepAt = entries.findLastIndex(({ role }) => role === 'step');
    const step = entries[stepAt];
    return step?.role === 'step' ? step.calls.slice(entries.length - 1 - stepAt) : [];
  }

  stop(end: TurnEnd): void {
    this.stoppedAs ??= end;
    this.stopping.abort();
  }

  emit(event: TurnEvent): void {
    this.sequence += 1;
    this.hasEnded = event.type === 'turn.completed' || event.type === 'error';
    this.driver.emit(event);
    this.onEvent?.(event);
  }

  say(text: string): void {
    const last = this.parts.at(-1);
    if (last?.type === 'text') last.text += text;
    else this.parts.push({ type: 'text', text });
    this.emit({
      type: 'message.delta',
      data: { messageId: this.identity.assistantMessageId, text },
    });
  }
}
