import { Injectable } from '@nestjs/common';
import { isDeliberateRefusal, type OpenTransaction } from '../../platform/index.js';
import type { Change } from '../../wire.js';
import type { HandlerContext } from '../definition/tool.decorators.js';
import { bounded, roomForChanges } from '../previews/changes.js';
import { contradicts, digestOf, PendingValues, statesLeft } from '../previews/declared-changes.js';
import { type Effect, type Effects, isSameBinding, staleError } from '../previews/preview.js';
import { isRehearsed, Rehearsals } from '../previews/rehearsal/rehearsals.service.js';
import {
  areUnchanged,
  cellsIn,
  namesOfCells,
  type RowBinding,
  staysWithin,
} from '../previews/rehearsal/row-binding.js';
import { TableReader } from '../previews/rehearsal/table-reader.js';
import { canBeUndone, StepQuestions } from '../previews/step-questions.js';
import type { Expectation } from './approval-verifier.js';
import type { Step } from './call-site.js';
import { Handlers, type Progress } from './handlers.service.js';
import type { ToolOutcome } from './tool-outcome.js';

export type Approved = Pick<HandlerContext, 'decisions'> &
  Expectation & { steps?: Record<string, Expectation> };

const isBound = ({ call }: Step): boolean => call.preview !== null;

/** Runs steps in one transaction, each held to its preview. It throws if one fails or is stale. */
@Injectable()
export class StepRunner {
  constructor(
    private readonly handlers: Handlers,
    private readonly rehearsals: Rehearsals,
  ) {}

  async run(
    open: OpenTransaction,
    progress: Progress,
    { steps: expectations, decisions, ...own }: Approved,
    signal: AbortSignal,
  ): Promise<{ outcomes: Record<string, ToolOutcome>; effects: Effects }> {
    const { steps } = progress;
    const questions = new StepQuestions(this.handlers, progress, open, signal);
    const reader = questions.reader ?? new TableReader(open);
    await expectDataUnchanged(questions, reader);

    const watch = this.rehearsals.watch(open, reader, progress);
    // Other steps are watched too, so that a rehearsed one knows which values are the plan's own.
    const isWatched = steps.some((step) => isRehearsed(step) && isBound(step));
    const outcomes: Record<string, ToolOutcome> = {};
    const toRecord: [Step, () => Promise<Effect>][] = [];
    const pending = new PendingValues();
    /** What has been written by the steps that the rehearsal did not run, or ran on other data. */
    const unforeseen: RowBinding[] = [];
    for (const step of steps) {
      const { call } = step;
      progress.moveTo(step);
      await questions.reach(step, isBound).catch(staleIfRefused);
      const declared = await expectDeclaredUnchanged(questions, step, pending);
      progress.moveTo(step);
      const extras = { ...(expectations?.[call.id] ?? own), decisions, signal };
      const watched = isWatched ? await watch(step, extras) : undefined;
      outcomes[call.id] =
        watched?.outcome ??
        (await this.handlers.inStep(progress, step, () =>
          open.lend((tx) => this.handlers.handle(step, { ...extras, tx }, open)),
        ));
      if (declared) {
        pending.add(declared, step);
        toRecord.push([step, () => declaredEffect(questions, step, declared, pending)]);
      } else if (watched && isRehearsed(step) && call.preview) {
        if (!isAsShown(step, watched.binding, unforeseen)) throw staleError();
        toRecord.push([step, () => watched.effect()]);
      }
      if (watched && (!isRehearsed(step) || call.preview?.isUnforeseen))
        unforeseen.push(watched.binding);
    }

    const effects: Effects = {};
    for (const [step, effect] of toRecord)
      if (canBeUndone(step) && step.call.preview)
        effects[step.call.id] = { ...step.call.preview, effect: await effect() };
    return { outcomes, effects };
  }
}

function isAsShown(
  { call: { preview }, admitted }: Step,
  real: RowBinding,
  unforeseen: RowBinding[],
): boolean {
  if (preview?.isUnforeseen) return staysWithin(real, preview.binding, unforeseen);
  // Steps that seemed to be apart may share a row after all, and then the card had a wrong value.
  const overwritten = new Set(admitted.undoes ? [] : unforeseen.flatMap(namesOfCells));
  return (
    isSameBinding(real, preview?.binding) &&
    !namesOfCells(real).some((name) => overwritten.has(name))
  );
}

/** Locks the rows that were shown, so that nobody changes them between this check and the steps. */
async function expectDataUnchanged(questions: StepQuestions, reader: TableReader): Promise<void> {
  const { steps } = questions.progress;
  const cells = steps.flatMap(({ call }) => cellsIn(call.preview?.binding));
  const hasLostPreview = (step: Step): boolean =>
    isBound(step) && !isRehearsed(step) && step.admitted.tool.previewer === undefined;
  if (
    steps.some((step) => step.call.preview?.isOutdated ?? hasLostPreview(step)) ||
    !(await areUnchanged(reader, cells, true)) ||
    (await questions.hasMovedOn({ lock: true }))
  )
    throw staleError();
}

/** For a step with `@Previews`. Gives its changes as they are now. */
async function expectDeclaredUnchanged(
  questions: StepQuestions,
  step: Step,
  pending: PendingValues,
): Promise<Change[] | undefined> {
  const { call, admitted } = step;
  if (call.preview === null || admitted.tool.previewer === undefined) return undefined;
  if (admitted.undoes) {
    if ((await questions.stateBefore(step)) !== call.preview.binding) throw staleError();
    return undefined;
  }
  const changes = await questions.boundChangesOf(step).catch(staleIfRefused);
  if (digestOf(changes) !== call.preview.binding) throw staleError();
  const { first, steps } = questions.progress;
  if (step === first) return changes;
  // Steps that seemed to be apart may share a value after all, and then the card had a wrong one.
  const now = await questions.askSafely(step).catch(() => undefined);
  const real = now && bounded(pending.applyTo(now, step), roomForChanges(steps.length)).changes;
  if (real && contradicts(real, call.preview.changes)) throw staleError();
  return now ?? changes;
}

async function declaredEffect(
  questions: StepQuestions,
  step: Step,
  changes: Change[],
  pending: PendingValues,
): Promise<Effect> {
  const state = await questions.state(step);
  return { changes, left: statesLeft(state, changes, pending.applyTo(changes, step)) };
}

/** The method did not refuse when the call was proposed, so the data has changed. */
function staleIfRefused(error: unknown): never {
  throw isDeliberateRefusal(error) ? staleError() : error;
}
