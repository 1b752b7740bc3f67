import { Injectable } from '@nestjs/common';
import {
  type HostCall,
  HostCode,
  type Json,
  scopeOf,
  Settings,
  TimeoutError,
  withCause,
} from '../../platform/index.js';
import type { HandlerContext } from '../definition/tool.decorators.js';
import { Displays } from '../display/displays.service.js';
import type { Via } from '../files/file-source.js';
import { ImageMarks, ResultImages } from '../files/result-images.service.js';
import { staleError } from '../previews/preview.js';
import { serializeResult } from '../results/handler-outcome.js';
import { ToolImage } from '../results/tool-image.js';
import { arrivalOf } from '../results/value-shapes.js';
import type { Step } from './call-site.js';
import { causeOf } from './call-views.js';
import { succeeded, type ToolOutcome } from './tool-outcome.js';

export type Work<T> = (signal: AbortSignal) => T | Promise<T>;

export type Extras = Partial<HandlerContext> & { signal: AbortSignal; tx?: unknown };

/** The steps of one transaction, and which of them is being worked on. */
export class Progress {
  readonly first: Step;
  current: Step;
  /** Names the host's method that runs, for the report of its error. */
  source: string;
  onMove?: () => void;

  constructor(readonly steps: readonly Step[]) {
    const [first] = steps;
    if (first === undefined) throw new TypeError('A plan needs a step.');
    this.first = this.current = first;
    this.source = sourceOf(first);
  }

  moveTo(step: Step, source = sourceOf(step)): void {
    this.current = step;
    this.source = source;
    this.onMove?.();
  }
}

/** Calls the host's code for a tool: in its actor's scope, with its cause, and for a bounded time. */
@Injectable()
export class Handlers {
  constructor(
    private readonly hostCode: HostCode,
    private readonly images: ResultImages,
    private readonly displays: Displays,
    private readonly settings: Settings,
  ) {}

  call<T>(step: Step, work: Work<T>, more?: Partial<HostCall>): Promise<T> {
    return this.hostCode.call({ ...this.hostCall(step), ...more }, (signal) =>
      withCause(causeOf(step.call), () => work(signal)),
    );
  }

  /**
   * One call for all the steps, because the host's scope has to lie around their transaction. The
   * time limit starts anew with each step.
   */
  async callSteps<T>(progress: Progress, work: Work<T>): Promise<T> {
    const { toolTimeoutMs } = this.settings.limits;
    const overrun = new AbortController();
    const timer = setTimeout(
      () => overrun.abort(new TimeoutError(`No answer in ${toolTimeoutMs} ms.`)),
      toolTimeoutMs,
    );
    progress.onMove = () => timer.refresh();
    const { scope } = this.hostCall(progress.first);
    const hostCall = {
      scope,
      get source(): string {
        return progress.source;
      },
      timeoutMs: LONGEST_TIMER_MS,
      signal: overrun.signal,
    };
    try {
      return await this.hostCode.call(hostCall, work);
    } catch (error) {
      if (overrun.signal.aborted) this.hostCode.report(error, hostCall);
      throw error;
    } finally {
      progress.onMove = undefined;
      clearTimeout(timer);
    }
  }

  /** For a step's share of `callSteps`. In a thread, a later step may use someone else's rights than the first. */
  inStep<T>({ first }: Progress, step: Step, work: () => Promise<T>): Promise<T> {
    const { actor } = step.admitted.setting;
    const caused = (): Promise<T> => withCause(causeOf(step.call), work);
    return actor.id === first.admitted.setting.actor.id
      ? caused()
      : this.hostCode.inScope(scopeOf(actor), caused);
  }

  /** Runs the tool's handler, or its undo. `via` is the transaction that `extras.tx` is lent from. */
  async handle(step: Step, extras: Extras, via?: Via): Promise<ToolOutcome> {
    const { tool, undoes, setting } = step.admitted;
    const files = setting.files.within(via);
    // An Observable does its work only now, so what it fails with is the handler's fault.
    const result = await arrivalOf(await start(step, { ...extras, files }), extras.signal);
    const output = undoes ? undefined : tool.output;
    const isJson = tool.givesJson && !undoes && !(result instanceof ToolImage);
    if (isJson && output === undefined)
      return this.displays.addTo(succeeded(result), step.call, () => result as Json);
    try {
      const options = (await tool.serializerOptions?.()) ?? {};
      const waitMs = this.settings.limits.toolTimeoutMs / 4;
      const marks = new ImageMarks();
      const { whole, json } = await serializeResult(result, output, options, {
        waitMs,
        markOf: marks.markOf,
      });
      const outcome = await this.images.outcomeOf(json, marks, step.call, files);
      return await this.displays.addTo(outcome, step.call, () => marks.removedFrom(whole));
    } catch (error) {
      if (tool.effect === 'read-only') throw error;
      // The change has been made. Calling that a failure would invite a repeat.
      this.hostCode.report(error, this.hostCall(step));
      return succeeded(null);
    }
  }

  private hostCall(step: Step): HostCall {
    const timeoutMs = this.settings.limits.toolTimeoutMs;
    return { source: sourceOf(step), scope: scopeOf(step.admitted.setting.actor), timeoutMs };
  }
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

function sourceOf({ admitted: { tool, undoes } }: Step): string {
  return (undoes && tool.undo?.where) ?? tool.where;
}

function start({ call, admitted }: Step, extras: Extras): unknown {
  const { tool, input, setting, request, undoes } = admitted;
  const context = { ...setting, idempotencyKey: call.id, isRehearsal: false, ...extras };
  if (undoes === undefined) return tool.handle(input, context, call, request);
  if (tool.undo === undefined) throw staleError();
  const { result, preview } = undoes;
  const done = {
    result: JSON.parse(result ?? 'null') as unknown,
    changes: preview && (preview.effect?.changes ?? preview.changes),
  };
  return tool.undo.call(input, done, context, request);
}
