import { AssistantError, isOutage, logFailure } from '../../../platform/index.js';
import type { ConversationEvent, TurnEvent } from '../../../wire.js';

const QUIET_MS = 2000;

/** `snapshot` is a `turn.snapshot` with everything up to the event numbered `sequence`. */
export interface Position {
  sequence: number;
  snapshot: TurnEvent;
}

export interface TurnSource {
  /** `undefined` when the turn's node does not answer. */
  locate(): Promise<Position | undefined>;
  /** The snapshot of what the database has. */
  stored(): Promise<TurnEvent>;
  /** The events that close the stream, if the database says that the turn no longer runs. */
  ending(): Promise<TurnEvent[] | undefined>;
}

/**
 * Passes a turn's events on from a snapshot, each once and in order. After a lost one it sends a
 * new snapshot, and when the turn falls silent it asks the database whether it has ended.
 */
export class JoinedTurn {
  private waiting: ConversationEvent[] = [];
  /** The number of the last event passed on. Absent before the first snapshot. */
  private sequence?: number;
  private quiet?: NodeJS.Timeout;
  private isChecking = false;
  private isOver = false;

  constructor(
    private readonly source: TurnSource,
    private readonly emit: (event: TurnEvent) => void,
    private readonly onOver: () => void,
  ) {}

  /** Events may come before the snapshot does, and wait for it. */
  receive(event: ConversationEvent): void {
    this.waiting.push(event);
    this.passOn();
  }

  continueFrom({ sequence, snapshot }: Position): void {
    if (this.isOver || sequence < (this.sequence ?? 0)) return;
    this.sequence = sequence;
    this.quiet ??= setInterval(() => void this.check(), QUIET_MS);
    this.send(snapshot);
    this.passOn();
  }

  fail(error: unknown): void {
    const refusal =
      error instanceof AssistantError ? error : new AssistantError('assistant-internal-error');
    this.send({ type: 'error', data: refusal.toBody() });
  }

  leave(): void {
    if (this.isOver) return;
    this.isOver = true;
    clearInterval(this.quiet);
    this.onOver();
  }

  private passOn(): void {
    if (this.sequence === undefined) return;
    for (const event of this.waiting.splice(0)) {
      // An end that was recorded for a dead node has no number, and is found in the database.
      if (event.sequence === 0 || event.sequence > this.sequence + 1) this.waiting.push(event);
      else if (event.sequence > this.sequence) {
        this.sequence = event.sequence;
        this.send({ type: event.type, data: event.data } as TurnEvent);
      }
    }
  }

  private async check(): Promise<void> {
    if (this.isChecking) return;
    this.isChecking = true;
    try {
      const ending = await this.source.ending();
      for (const event of ending ?? []) this.send(event);
      if (this.isOver || this.waiting.length === 0) return;
      const position = await this.source.locate();
      if (position) this.continueFrom(position);
    } catch (error) {
      if (isOutage(error)) return;
      if (!(error instanceof AssistantError)) logFailure('Following a turn', error);
      this.fail(error);
    } finally {
      this.isChecking = false;
    }
  }

  private send(event: TurnEvent): void {
    if (this.isOver) return;
    this.quiet?.refresh();
    this.emit(event);
    if (event.type === 'turn.completed' || event.type === 'error') this.leave();
  }
}
