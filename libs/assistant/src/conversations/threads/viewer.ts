import { setTimeout as sleep } from 'node:timers/promises';
import { REDACTED } from '../../tools/index.js';
import type {
  Approval,
  ConversationEvent,
  Message,
  Part,
  PlanStep,
  TurnEvent,
} from '../../wire.js';

const SPACING_MS = 100;

/** What one person may see of a conversation. In a thread, calls are made with others' rights too. */
export class Viewer {
  static readonly OWNER = new Viewer(false, () => true, true);

  constructor(
    readonly isThread: boolean,
    readonly maySeeTool: (toolId: string) => boolean,
    /** An approver needs the card, which is written for approvers, whatever tools they may use. */
    private readonly seesCards: boolean,
    private readonly actorId?: string,
  ) {}

  /** `toolId` is that of the call which the event is about. */
  redact(event: TurnEvent, toolId = ''): TurnEvent {
    switch (event.type) {
      case 'turn.started': {
        const { replaced } = event.data;
        if (replaced === undefined) return event;
        const kept = replaced.kept.map((message) => this.message(message));
        return { ...event, data: { ...event.data, replaced: { ...replaced, kept } } };
      }
      case 'tool.started':
        return this.maySeeTool(event.data.toolId)
          ? event
          : { ...event, data: { ...event.data, argumentsPreview: REDACTED } };
      case 'tool.completed':
        return this.maySeeTool(toolId)
          ? event
          : { ...event, data: { ...event.data, resultPreview: REDACTED, display: undefined } };
      case 'action.requested':
        return event.data.actorId === this.actorId
          ? event
          : { ...event, data: { ...event.data, pageId: '', arguments: {} } };
      case 'approval.required':
      case 'approval.updated':
        return { ...event, data: this.approval(event.data) };
      default:
        return event;
    }
  }

  message(message: Message): Message {
    return this.isThread
      ? { ...message, parts: message.parts.map((part) => this.part(part)) }
      : message;
  }

  approval<Shown extends Approval>(approval: Shown): Shown {
    const { steps } = approval;
    if ((steps ?? [approval]).every(({ toolId }) => this.maySeeTool(toolId))) return approval;
    return {
      ...this.hidden(approval),
      argumentsPreview: REDACTED,
      steps: steps?.map((step) => (this.maySeeTool(step.toolId) ? step : this.hidden(step))),
    };
  }

  private hidden<Shown extends Approval | PlanStep>(shown: Shown): Shown {
    const presentation = this.seesCards ? shown.presentation : null;
    return { ...shown, arguments: null, presentation, changes: null, omittedChanges: undefined };
  }

  private part(part: Part): Part {
    if (part.type === 'approval') return this.approval(part);
    if (part.type !== 'tool-call' || this.maySeeTool(part.toolId)) return part;
    const resultPreview = part.resultPreview === null ? null : REDACTED;
    return { ...part, argumentsPreview: REDACTED, resultPreview, display: undefined };
  }
}

/** `toolId` is that of the call which the event is about. */
interface RelayedEvent<Event> {
  event: Event;
  toolId?: string;
}

/**
 * Passes a conversation's events on as one reader may see them. In a thread each waits for a check
 * of the reader's role that began after it, so whoever loses access gets nothing that came later.
 */
export class ViewerRelay<Event extends TurnEvent | ConversationEvent = ConversationEvent> {
  private waiting: RelayedEvent<Event>[] = [];
  private isBusy = false;

  constructor(
    private readonly viewer: Pick<Viewer, 'isThread'>,
    /** Rejects unless the reader may still read. */
    private readonly checkAccess: () => Promise<Viewer>,
    private readonly send: (event: Event) => void,
    /** Nothing is sent after this. */
    private readonly onRefused: (error: unknown) => void,
  ) {}

  add(event: RelayedEvent<Event>): void {
    if (!this.viewer.isThread) {
      this.send(event.event);
      return;
    }
    this.waiting.push(event);
    if (!this.isBusy) this.passOn().catch(this.onRefused);
  }

  private async passOn(): Promise<void> {
    this.isBusy = true;
    while (this.waiting.length > 0) {
      const events = this.waiting.splice(0);
      const viewer = await this.checkAccess();
      for (const { event, toolId } of events)
        this.send(
          event.type === 'message.added' ? event : { ...event, ...viewer.redact(event, toolId) },
        );
      await sleep(SPACING_MS, undefined, { ref: false });
    }
    this.isBusy = false;
  }
}
