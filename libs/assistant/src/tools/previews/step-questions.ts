import type { OpenTransaction } from '../../platform/index.js';
import type { Change } from '../../wire.js';
import type { Step } from '../calls/call-site.js';
import type { Handlers, Progress } from '../calls/handlers.service.js';
import { askForChanges, stateOf } from './declared-changes.js';
import { isRehearsed } from './rehearsal/rehearsals.service.js';
import { areUnchanged, cellsIn } from './rehearsal/row-binding.js';
import { TableReader } from './rehearsal/table-reader.js';

export function canBeUndone({ admitted: { tool, undoes } }: Step): boolean {
  return tool.undo !== undefined && undoes === undefined;
}

/**
 * Asks the `@Previews` methods of some steps, at the same points in a preview as in the real run.
 *
 * A preview cannot get past a step that is not rehearsed. So all the methods are asked just before
 * the first such step, where the preview and the real run still see the same data.
 */
export class StepQuestions {
  readonly reader?: TableReader;
  private early?: Map<Step, Change[]>;
  private readonly states = new Map<Step, string>();
  /** A rehearsed step has run since the early answers. */
  private hasAdvanced = false;

  constructor(
    private readonly handlers: Handlers,
    readonly progress: Progress,
    readonly open: OpenTransaction | undefined,
    readonly signal: AbortSignal,
  ) {
    this.reader = open && new TableReader(open);
  }

  /** For an undo, before any step: whether a value is no longer what the original left. */
  async hasMovedOn({ lock }: { lock: boolean }): Promise<boolean> {
    const undoing = this.progress.steps.filter(({ admitted }) => admitted.undoes);
    const leftBy = ({ admitted }: Step): unknown => admitted.undoes?.preview?.effect?.left;
    const cells = undoing.flatMap((step) => cellsIn(leftBy(step)));
    if (this.reader && !(await areUnchanged(this.reader, cells, lock))) return true;
    for (const step of undoing.filter(({ admitted }) => admitted.tool.previewer)) {
      const [state, left] = [await this.stateBefore(step), leftBy(step)];
      if (Array.isArray(left) && !left.includes(state)) return true;
    }
    return false;
  }

  /** What the step's method said before any step had run. `hasMovedOn` asks it first. */
  async stateBefore(step: Step): Promise<string> {
    const state = this.states.get(step) ?? (await this.state(step));
    this.states.set(step, state);
    return state;
  }

  state(step: Step): Promise<string> {
    return stateOf(this.askSafely(step));
  }

  /** To be called before each step, in order. */
  async reach(step: Step, isWanted: (step: Step) => boolean = () => true): Promise<void> {
    if (isRehearsed(step)) this.hasAdvanced = this.early !== undefined;
    if (isRehearsed(step) || this.early) return;
    this.early = new Map();
    const { steps } = this.progress;
    let mayBeTooEarly = false;
    for (const later of steps.slice(steps.indexOf(step))) {
      const { tool, undoes } = later.admitted;
      mayBeTooEarly ||= isRehearsed(later);
      if (tool.previewer === undefined || undoes || !isWanted(later)) continue;
      // It may be about something that a rehearsed step in between has yet to create.
      const answer = await (mayBeTooEarly
        ? this.askSafely(later).catch(() => undefined)
        : this.ask(later));
      if (answer) this.early.set(later, answer);
    }
    this.progress.moveTo(step);
  }

  /** The answer that the approval is bound to. */
  async boundChangesOf(step: Step): Promise<Change[]> {
    return this.early?.get(step) ?? this.ask(step);
  }

  /** `shown` is on top of all the rehearsed steps so far. */
  async changesOf(step: Step): Promise<{ bound: Change[]; shown: Change[] }> {
    const bound = await this.boundChangesOf(step);
    return {
      bound,
      shown: this.hasAdvanced && this.early?.has(step) ? await this.ask(step) : bound,
    };
  }

  ask(step: Step, locale?: string): Promise<Change[]> {
    const { progress, open, signal } = this;
    progress.moveTo(step, step.admitted.tool.previewer?.where);
    return this.handlers.inStep(progress, step, () =>
      open
        ? open.lend((tx) => askForChanges(step, { signal, locale, tx }, open))
        : askForChanges(step, { signal, locale }),
    );
  }

  /** Leaves the transaction usable if one of the method's statements fails. */
  async askSafely(step: Step): Promise<Change[]> {
    await this.open?.query('SAVEPOINT nest_assistant_preview');
    try {
      return await this.ask(step);
    } catch (error) {
      await this.open?.query('ROLLBACK TO SAVEPOINT nest_assistant_preview');
      throw error;
    } finally {
      await this.open?.query('RELEASE SAVEPOINT nest_assistant_preview');
    }
  }
}
