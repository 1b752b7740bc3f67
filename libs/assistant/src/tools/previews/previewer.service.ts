import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import {
  AssistantError,
  ConnectionLostError,
  HostTransactions,
  isDeliberateRefusal,
  isRecord,
  type OpenTransaction,
  Settings,
} from '../../platform/index.js';
import type { Change } from '../../wire.js';
import type { Step } from '../calls/call-site.js';
import { isSensitive } from '../calls/call-views.js';
import { Handlers, Progress } from '../calls/handlers.service.js';
import { outcome, type ToolOutcome } from '../calls/tool-outcome.js';
import { outcomeOfError } from '../results/handler-outcome.js';
import { bounded, inverseOf, onlyCounted, roomForChanges } from './changes.js';
import {
  askForChanges,
  digestOf,
  PendingValues,
  stateOf,
  statesLeft,
  withoutGuesses,
} from './declared-changes.js';
import { asFarAsKnown } from './foresight.js';
import type { Effects, Preview, ShownChanges } from './preview.js';
import { isRehearsed, Rehearsals } from './rehearsal/rehearsals.service.js';
import { areUnchanged, cellsIn } from './rehearsal/row-binding.js';
import { TableReader } from './rehearsal/table-reader.js';
import { canBeUndone, StepQuestions } from './step-questions.js';

const MAX_ATTEMPTS = 3;
const LOCK_TIMEOUT_MS = 2000;
const LOCK_NOT_AVAILABLE = '55P03';

const LOCKED = outcome(
  'failed',
  'ai-tool-timeout',
  'Someone else is changing this data at the moment, so the call was not proposed. It can be tried again shortly.',
);

export type Previewed =
  | { previews: (Preview | null)[] }
  /** `isRefusal` if the host's code said no, as opposed to failing. */
  | { failedAt: number; outcome: ToolOutcome; isRefusal: boolean };

/** What a rehearsal shows rests on people's roles, which the host is asked for once the transaction has ended. */
type Draft = Preview | (Pick<Preview, 'binding'> & { show(): Promise<ShownChanges> });

/** Finds what calls would change, and leaves nothing behind. */
@Injectable()
export class Previewer {
  constructor(
    private readonly transactions: HostTransactions,
    private readonly handlers: Handlers,
    private readonly rehearsals: Rehearsals,
    private readonly settings: Settings,
  ) {}

  /** `locales` are those of its other readers, and empty if only the asker reads it. */
  async preview(steps: Step[], locales: readonly string[]): Promise<Previewed> {
    if (!steps.some((step) => isRehearsed(step) || step.admitted.tool.previewer))
      return { previews: steps.map(() => null) };
    const progress = new Progress(steps);
    try {
      const drafts = await this.withoutEffect(progress, (open, signal) =>
        untilUndisturbed(steps.some(isRehearsed) ? open : undefined, () =>
          this.previewAll(new StepQuestions(this.handlers, progress, open, signal), locales),
        ),
      );
      const previews: (Preview | null)[] = [];
      for (const draft of drafts) previews.push(draft && (await finished(draft)));
      return { previews: asFarAsKnown(steps, previews) };
    } catch (error) {
      // That says nothing of the tool or the data, and it can be tried again.
      if (error instanceof ConnectionLostError)
        throw new AssistantError('assistant-storage-unavailable');
      const isLocked = isRecord(error) && error.code === LOCK_NOT_AVAILABLE;
      return {
        failedAt: steps.indexOf(progress.current),
        outcome: isLocked ? LOCKED : await outcomeOfError(error),
        isRefusal: isDeliberateRefusal(error),
      };
    }
  }

  /** For a call without a transaction that has just succeeded. */
  async effectOf(step: Step): Promise<Effects> {
    const { call } = step;
    if (!canBeUndone(step) || call.preview === null) return {};
    const asked = this.handlers.call(step, (signal) => askForChanges(step, { signal }), {
      source: step.admitted.tool.previewer?.where,
    });
    const changes = call.preview.effect?.changes ?? call.preview.changes;
    const applied = new PendingValues().add(changes, step).applyTo(changes, step);
    const left = await stateOf(asked).then(
      (state) => statesLeft(state, changes, applied),
      () => null,
    );
    return { [call.id]: { ...call.preview, effect: { changes, left } } };
  }

  /** A transactional tool's preview takes its turn among the transactional calls, and is rolled back. */
  private async withoutEffect<T>(
    progress: Progress,
    work: (open: OpenTransaction | undefined, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const { execution, tenantId } = progress.first.call;
    if (execution !== 'transactional')
      return this.handlers.callSteps(progress, (signal) => work(undefined, signal));
    const lockTimeoutMs = Math.min(
      LOCK_TIMEOUT_MS,
      Math.ceil(this.settings.limits.toolTimeoutMs / 2),
    );
    const freeSlot = await this.transactions.takeTurn(tenantId);
    let transaction: Promise<unknown> = Promise.resolve();
    try {
      return await this.handlers.callSteps(progress, (signal) => {
        const running = this.transactions.rehearse(
          (open) => work(open, signal),
          signal,
          lockTimeoutMs,
        );
        transaction = running;
        return running;
      });
    } finally {
      transaction.then(freeSlot, freeSlot);
    }
  }

  private async previewAll(
    questions: StepQuestions,
    locales: readonly string[],
  ): Promise<(Draft | null)[]> {
    const { progress, open, reader, signal } = questions;
    const { steps } = progress;
    const room = roomForChanges(steps.length);
    if (await questions.hasMovedOn({ lock: false }))
      return steps.map((step) => ({
        ...inverseOfOriginal(step, room),
        binding: null,
        isOutdated: true,
      }));

    const rehearse = open && reader && this.rehearsals.watch(open, reader, progress);
    const pending = new PendingValues();
    const previews: (Draft | null)[] = [];
    for (const step of steps) {
      const { tool, undoes } = step.admitted;
      progress.moveTo(step);
      await questions.reach(step);
      if (rehearse && isRehearsed(step)) {
        const extras = { signal, isRehearsal: true, idempotencyKey: randomUUID() };
        const watched = await rehearse(step, extras);
        // A step before it has not run, so the original says better what its undo will find.
        const isBlind = undoes && !steps.slice(0, previews.length).every(isRehearsed);
        const { binding } = watched;
        if (isBlind) {
          previews.push({ ...inverseOfOriginal(step, room), binding, isUnforeseen: true });
          continue;
        }
        const show = await watched.shown(room, locales.length === 0);
        previews.push({
          binding,
          show: async () => {
            const { changes, omitted, ...rest } = await show();
            return forReaders(step, { ...bounded(changes, room, omitted), ...rest });
          },
        });
      } else if (tool.previewer === undefined) previews.push(null);
      else if (undoes)
        previews.push({
          ...inverseOfOriginal(step, room),
          binding: await questions.stateBefore(step),
        });
      else previews.push(await this.declared(step, questions, pending, locales, room));
    }
    return previews;
  }

  private async declared(
    step: Step,
    questions: StepQuestions,
    pending: PendingValues,
    locales: readonly string[],
    room: number,
  ): Promise<Preview> {
    const { locale: own, execution } = step.call;
    const { bound, shown } = await questions.changesOf(step);
    const carried = pending.applyTo(shown, step);
    const all = withoutGuesses(shown, carried);
    pending.add(all, step);
    const { changes, omitted } = forReaders(step, bounded(all, room));
    const byLocale: Record<string, Change[]> = {};
    for (const locale of changes.length > 0 ? new Set(locales) : []) {
      // Each locale has its entry, in order: a reader whose language has none gets the first.
      byLocale[locale] = changes;
      if (locale === own) continue;
      const translated = await questions.ask(step, locale);
      const known = withoutGuesses(translated, pending.applyTo(translated, step, locale));
      pending.add(known, step, locale);
      byLocale[locale] = bounded(known, room).changes;
    }
    const isTranslated = Object.values(byLocale).some((each) => !isDeepStrictEqual(each, changes));
    const isCut =
      canBeUndone(step) && execution !== 'transactional' && !isDeepStrictEqual(all, changes);
    return {
      changes,
      omitted,
      ...(isTranslated && { byLocale: { ...byLocale, [own]: changes } }),
      binding: digestOf(bound),
      ...(!isDeepStrictEqual(all, carried) && { isUnforeseen: true, dependsOnEarlierStep: true }),
      // A transactional call takes the whole of its changes from the moment that it runs.
      ...(isCut && { effect: { changes: all, left: null } }),
    };
  }
}

/**
 * What someone else commits to a row while it is being rehearsed looks like the call's own change. That
 * shows afterwards, as earlier values that no longer hold, and the rehearsal is then repeated.
 */
async function untilUndisturbed(
  open: OpenTransaction | undefined,
  rehearse: () => Promise<(Draft | null)[]>,
): Promise<(Draft | null)[]> {
  if (open === undefined) return rehearse();
  const reader = new TableReader(open);
  await open.query('SAVEPOINT nest_assistant_rehearsal');
  for (let attempt = 1; ; attempt++) {
    const previews = await rehearse();
    await open.query('ROLLBACK TO SAVEPOINT nest_assistant_rehearsal');
    const cells = previews.flatMap((preview) => cellsIn(preview?.binding));
    if (attempt === MAX_ATTEMPTS || (await areUnchanged(reader, cells, false))) return previews;
  }
}

async function finished(draft: Draft): Promise<Preview> {
  return 'show' in draft ? { ...(await draft.show()), binding: draft.binding } : draft;
}

function inverseOfOriginal(step: Step, room: number): ShownChanges {
  const { undoes, tool } = step.admitted;
  const shown = undoes?.preview;
  // The values that its card could not give are known by now. Those of a rehearsal may be someone else's.
  if (shown?.isUnforeseen && shown.effect && tool.previewer)
    return inverseOf(forReaders(step, bounded(shown.effect.changes, room)));
  // The undo may have readers who may not see the other subjects that the original has shown.
  return shown?.subjects ? onlyCounted(shown) : inverseOf(shown ?? { changes: [], omitted: 0 });
}

function forReaders({ admitted: { tool } }: Step, shown: ShownChanges): ShownChanges {
  const isSecret = isSensitive(tool.classification) && !tool.previewer?.safeForApprovers;
  return isSecret ? onlyCounted(shown) : shown;
}
