import { Injectable } from '@nestjs/common';
import {
  AssistantError,
  ConnectionLostError,
  HostTransactions,
  isDeliberateRefusal,
  Lifecycle,
  TimeoutError,
} from '../../platform/index.js';
import { ToolCatalog } from '../catalog/tool-catalog.service.js';
import type { HandlerContext } from '../definition/tool.decorators.js';
import { ResultImages } from '../files/result-images.service.js';
import { isSameEffect } from '../previews/preview.js';
import { type Previewed, Previewer } from '../previews/previewer.service.js';
import { outcomeOfError } from '../results/handler-outcome.js';
import { ClaimCall } from '../store/claim-call.transition.js';
import { EndCall } from '../store/end-call.transition.js';
import { type EndedCall, mayHaveTakenEffect, type ToolCall } from '../store/tables.js';
import { RegisteredVerifier, type Review } from './approval-verifier.js';
import type { Admitted, Step } from './call-site.js';
import { Handlers, Progress, type Work } from './handlers.service.js';
import { failedAt, stepsOf } from './plan.js';
import { type Approved, StepRunner } from './step-runner.service.js';
import { type ArgumentFault, invalidArguments } from './tool-arguments.js';
import {
  INTERRUPTED,
  NOT_AUTHORIZED,
  outcome,
  STALE,
  succeeded,
  type ToolOutcome,
  UNKNOWN,
} from './tool-outcome.js';

const ROLLED_BACK = outcome(
  'not-executed',
  'ai-tool-failed',
  'Nothing of this plan was done, because another of its steps failed.',
);

/** Gives a call to the application, which reports its outcome later. */
export interface Recipient {
  where: string;
  reportWithinMs: number;
  receive(call: ToolCall, context: HandlerContext): unknown;
}

/** Rolls back a transaction whose call has passed to another holder. */
class LeaseLostError extends Error {}

/** Runs handlers and records what came of it. Only the invoker uses it. */
@Injectable()
export class ToolExecutor {
  constructor(
    private readonly claims: ClaimCall,
    private readonly endCall: EndCall,
    private readonly approvals: RegisteredVerifier,
    private readonly transactions: HostTransactions,
    private readonly handlers: Handlers,
    private readonly images: ResultImages,
    private readonly previewer: Previewer,
    private readonly stepRunner: StepRunner,
    private readonly lifecycle: Lifecycle,
    catalog: ToolCatalog,
  ) {
    lifecycle.on('load', async () => {
      const tools = catalog.tools.filter(({ execution }) => execution === 'transactional');
      const withoutTx = tools.filter(({ hasNoTx }) => hasNoTx).map(({ where }) => where);
      if (tools.length > 0) await transactions.prepareForTools(withoutTx);
    });
  }

  /** What each step would change, on top of those before it. It must be called outside any transaction. */
  preview(steps: Step[], locales: readonly string[]): Promise<Previewed> {
    return this.previewer.preview(steps, locales);
  }

  async read(call: ToolCall, admitted: Admitted, cancelled: AbortSignal): Promise<EndedCall> {
    if (admitted.cleaned) return this.refuseCleaned(call, admitted.cleaned);
    const step = { call, admitted };
    const work: Work<ToolOutcome> = (signal) => this.handlers.handle(step, { signal });
    const outcome = await this.handlers
      .call(step, work, { signal: cancelled })
      .catch((error: unknown) => (cancelled.aborted ? INTERRUPTED : outcomeOfError(error)));
    await this.images.store(call, outcome);
    return this.endCall.end(call, outcome);
  }

  /** It takes no signal, because a mutation that has started is never abandoned. */
  async mutate(unclaimed: ToolCall, admitted: Admitted): Promise<EndedCall> {
    if (admitted.cleaned) return this.refuseCleaned(unclaimed, admitted.cleaned);
    if (unclaimed.execution === 'transactional')
      return this.mutateInTransaction(unclaimed, admitted);
    const claim = await this.claim(unclaimed, admitted, { checksPreview: true });
    if ('ended' in claim) return claim.ended;
    const { call, approved } = claim;
    const step = { call, admitted };
    return this.claims.holdingLease(call, async () => {
      const outcome = await this.handlers
        .call(step, (signal) => this.handlers.handle(step, { ...approved, signal }))
        .catch((error: unknown) => this.outcomeOfFailed(call, error));
      const effects = outcome.status === 'succeeded' ? await this.previewer.effectOf(step) : {};
      await this.images.store(call, outcome);
      return this.endCall.end(call, outcome, effects);
    });
  }

  /**
   * Gives nothing once the recipient has the call. A recipient that throws may have begun all the same,
   * so the outcome is unknown unless the error is a deliberate refusal.
   */
  async handOver(
    unclaimed: ToolCall,
    admitted: Admitted,
    recipient: Recipient,
  ): Promise<EndedCall | undefined> {
    const claim = await this.claim(unclaimed, admitted, {
      checksPreview: true,
      reportWithinMs: recipient.reportWithinMs,
    });
    if ('ended' in claim) return claim.ended;
    const { call, approved } = claim;
    const context = { ...admitted.setting, ...approved, idempotencyKey: call.id };
    const work: Work<unknown> = (signal) => recipient.receive(call, { ...context, signal });
    try {
      await this.handlers.call({ call, admitted }, work, { source: recipient.where });
      return undefined;
    } catch (error) {
      return this.endCall.end(
        call,
        isDeliberateRefusal(error) ? await outcomeOfError(error) : UNKNOWN,
      );
    }
  }

  /**
   * Arguments that had to be cleaned are not what the model wrote, so they do not run unapproved. An
   * approved call never comes here, since it is admitted again from the text that was stored and shown.
   */
  private refuseCleaned(call: ToolCall, fault: ArgumentFault): Promise<EndedCall> {
    return this.endCall.end(call, invalidArguments([fault]));
  }

  private async claim(
    call: ToolCall,
    admitted: Admitted,
    { checksPreview, reportWithinMs }: { checksPreview?: true; reportWithinMs?: number } = {},
  ): Promise<{ call: ToolCall; approved: Approved } | { ended: EndedCall }> {
    const review: Review =
      call.approvalId === null ? {} : await this.approvals.verifier.review(call, admitted);
    if ('refusal' in review) return { ended: await this.endCall.abandon(call, review.refusal) };
    const refusal = checksPreview && (await this.refusalByPreview({ call, admitted }));
    if (refusal) return { ended: await this.endCall.abandon(call, refusal) };
    const claim = await this.claims.claim(call, reportWithinMs);
    if (claim.outcome === 'claimed')
      return { call: claim.call, approved: { ...review, decisions: claim.decisions } };
    if (claim.outcome === 'agent-stopped') throw new AssistantError('assistant-agent-stopped');
    return { ended: await this.endCall.end(call, NOT_AUTHORIZED) };
  }

  /**
   * The wait for a connection comes before the claim. So it is no attempt and no part of the time-out,
   * and a call whose agent is stopped meanwhile does not start.
   */
  private async mutateInTransaction(unclaimed: ToolCall, admitted: Admitted): Promise<EndedCall> {
    const freeSlot = await this.claims.holdingLease(unclaimed, () =>
      this.transactions.takeTurn(unclaimed.tenantId),
    );
    let transaction: Promise<unknown> = Promise.resolve();
    try {
      const claim = await this.claim(unclaimed, admitted);
      if ('ended' in claim) return claim.ended;
      const { call, approved } = claim;
      const progress = new Progress(stepsOf(call, admitted));
      return await this.claims.holdingLease(call, () =>
        this.handlers
          .callSteps(progress, (signal) => {
            const running = this.transact(call, progress, approved, signal);
            transaction = running;
            return running;
          })
          .then(
            async ({ outcome, afterCommit }) => {
              // Only now is the connection back, and a host's own store has no part in a rollback.
              await this.images.store(call, outcome);
              afterCommit();
              return { ...call, ...outcome };
            },
            // If the commit went through after all, this finds the fence gone and reads that outcome.
            async (error: unknown) => {
              const failure = await this.outcomeOfFailed(call, error);
              return this.endCall.end(
                call,
                admitted.steps ? outcomeOfPlan(progress, failure) : failure,
              );
            },
          ),
      );
    } finally {
      // After a time-out the connection is back only once its rollback is through.
      transaction.then(freeSlot, freeSlot);
    }
  }

  private transact(
    call: ToolCall,
    progress: Progress,
    approved: Approved,
    signal: AbortSignal,
  ): Promise<{ outcome: ToolOutcome; afterCommit: () => void }> {
    return this.transactions.run(async (open) => {
      const { outcomes, effects } = await this.stepRunner.run(open, progress, approved, signal);
      const outcome = outcomes[call.id] ?? { ...succeeded(null), steps: outcomes };
      const ended = await this.endCall.endIn(open.tx, call, outcome, effects);
      if (ended.outcome === 'lost-race') throw new LeaseLostError();
      return { outcome, afterCommit: ended.afterCommit };
    }, signal);
  }

  /** Without a transaction to roll back, the preview is made again just before the call starts. */
  private async refusalByPreview(step: Step): Promise<ToolOutcome | undefined> {
    const { call } = step;
    // An earlier attempt may itself have changed the data.
    if (call.preview === null || mayHaveTakenEffect(call)) return undefined;
    if (call.preview.isOutdated) return STALE;
    const now = await this.claims.holdingLease(call, () => this.preview([step], []));
    if ('outcome' in now) return now.isRefusal ? STALE : now.outcome;
    return isSameEffect(call.preview, now.previews[0] ?? null) ? undefined : STALE;
  }

  /**
   * Throws if a call that may be repeated was cut off, so that maintenance runs it again. That also
   * happens at shutdown, when the host closes its pools under the calls that still run.
   */
  private async outcomeOfFailed({ execution }: ToolCall, error: unknown): Promise<ToolOutcome> {
    const isCutOff =
      error instanceof ConnectionLostError ||
      (this.lifecycle.closing.aborted && !isDeliberateRefusal(error));
    if (execution === 'at-most-once')
      return isCutOff || error instanceof TimeoutError ? UNKNOWN : outcomeOfError(error);
    if (isCutOff) throw new AssistantError('assistant-storage-unavailable');
    return outcomeOfError(error);
  }
}

/** The plan ends as the step that failed, and stale as a whole. */
function outcomeOfPlan({ steps, current }: Progress, failure: ToolOutcome): ToolOutcome {
  if (failure.resultCode === STALE.resultCode) return failure;
  return failedAt(steps, (at) => steps[at] === current, failure, ROLLED_BACK);
}
