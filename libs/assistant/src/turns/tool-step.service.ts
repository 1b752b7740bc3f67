import { Injectable } from '@nestjs/common';
import { statusAfter } from '../approvals/approval-status.js';
import { toApproval } from '../approvals/approval-view.js';
import type { Verdict } from '../approvals/decisions.service.js';
import { Proposals } from '../approvals/proposals.service.js';
import { Settings } from '../core/options/settings.service.js';
import type { RequestedCall, ToolResultEntry } from '../models/model-call.js';
import { fingerprintOf } from '../tools/calls/call-identity.js';
import { CallLedger, type EndedCall } from '../tools/calls/call-ledger.service.js';
import type { Admitted } from '../tools/calls/tool-admission.service.js';
import { toToolCallPart } from '../tools/calls/tool-call-view.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import {
  BUDGET_EXHAUSTED,
  INTERRUPTED,
  LIMIT_REACHED,
  NOT_REPEATED,
  TIMED_OUT,
  type ToolOutcome,
} from '../tools/calls/tool-outcome.js';
import type { CatalogTool } from '../tools/catalog/catalog-tool.js';
import { type BegunCall, ToolInvoker } from '../tools/tool-invoker.service.js';
import { toolResult } from './prompt/tool-result.js';
import { TurnRecorder } from './turn-recorder.service.js';
import { CANCELLED, type Turn } from './turn.js';

type Offered = readonly CatalogTool[];

/** The half of the loop that answers the model's calls, in their order. */
@Injectable()
export class ToolStep {
  constructor(
    private readonly invoker: ToolInvoker,
    private readonly ledger: CallLedger,
    private readonly proposals: Proposals,
    private readonly recorder: TurnRecorder,
    private readonly settings: Settings,
  ) {}

  /** Answers the call that the turn waited for. An approved one runs even if the turn is cancelled. */
  async applyVerdict(turn: Turn, verdict: Verdict, offered: Offered): Promise<void> {
    const { call, proposal, superseded, rejection } = verdict;
    const { driver, checkpoint } = turn;
    for (const changed of superseded ? [superseded, proposal] : [proposal]) {
      driver.emit({ type: 'approval.updated', data: toApproval(changed) });
    }
    const ended = rejection
      ? { ...call, ...rejection }
      : await this.invoker.finish(call, driver.caller.actor, offered);
    if (!rejection) {
      driver.emit({
        type: 'approval.updated',
        data: toApproval({ ...proposal, status: statusAfter(ended) }),
      });
    }
    noteEnd(turn, ended);
    checkpoint.entries.push(
      toolResult(turn.openCalls[0]?.callId ?? '', ended, superseded && call.arguments),
    );
  }

  /** True when the turn now waits for an approval. Reads overlap; a mutation runs alone. */
  async take(turn: Turn, offered: Offered): Promise<boolean> {
    const underWay: Promise<ToolResultEntry>[] = [];
    const collect = async (): Promise<void> => {
      turn.checkpoint.entries.push(...(await Promise.all(underWay)));
      underWay.length = 0;
    };
    try {
      for (const request of turn.openCalls) {
        const isMutation = this.invoker.isMutation(request);
        if (isMutation) await collect();
        const begun = turn.stoppedAs ? undefined : await this.begin(turn, request, offered);
        if (begun === undefined) break;
        if (begun.next === 'approval') return await this.propose(turn, begun.call, begun.admitted);
        const result = this.run(turn, request, begun);
        // It is awaited below; until then a rejection must not count as unhandled.
        result.catch(() => undefined);
        underWay.push(result);
        if (isMutation) await collect();
      }
      await collect();
      return false;
    } finally {
      // After a fault, too, no call may report once the turn has ended.
      await Promise.allSettled(underWay);
    }
  }

  private async begin(
    turn: Turn,
    request: RequestedCall,
    offered: Offered,
  ): Promise<BegunCall | undefined> {
    const { identity, driver } = turn;
    const { agent } = driver;
    const refusal = this.refusalFor(turn);
    turn.callsMade += 1;
    if (!refusal) turn.totals.toolCalls += 1;
    const begun = await this.invoker.begin(
      {
        caller: driver.caller,
        agent: { id: agent.id, version: agent.version, instructions: driver.instructions.record },
        conversationId: identity.conversationId,
        turnId: identity.id,
        offered,
        mayActAlone: agent.autonomy === 'execute' && !turn.hasOutsideText,
        refusal,
        refusals: turn.checkpoint.refusals,
        journalFor: (call, tool) =>
          this.recorder.journalFor(turn, call, tool?.untrustedOutput === true),
      },
      request,
    );
    if (begun === undefined) {
      // Someone has cancelled the turn, or closed it.
      turn.stop(CANCELLED);
      return undefined;
    }

    const { call } = begun;
    if (begun.next !== 'nothing') turn.hasOutsideText ||= begun.admitted.tool.untrustedOutput;
    else if (call.resultCode === BUDGET_EXHAUSTED.resultCode)
      turn.outOfCalls ??= 'assistant-budget-exhausted';
    else if (refusal) turn.outOfCalls ??= 'assistant-tool-call-limit-reached';
    turn.parts.push({ type: 'tool-call', invocationId: call.id });
    const { invocationId, toolId, toolVersion, displayName, argumentsPreview } =
      toToolCallPart(call);
    driver.emit({
      type: 'tool.started',
      data: { invocationId, toolId, toolVersion, displayName, argumentsPreview },
    });
    return begun;
  }

  /** Refused calls count too, or a model could keep making them for ever. */
  private refusalFor({ outOfCalls, callsMade }: Turn): ToolOutcome | undefined {
    if (outOfCalls === 'assistant-budget-exhausted') return BUDGET_EXHAUSTED;
    return callsMade >= this.settings.limits.maxToolCallsPerTurn ? LIMIT_REACHED : undefined;
  }

  private async run(
    turn: Turn,
    { callId }: RequestedCall,
    begun: Exclude<BegunCall, { next: 'approval' }>,
  ): Promise<ToolResultEntry> {
    const ended = begun.next === 'run' ? await begun.run(turn.signal) : begun.call;
    // Whoever closed the call has closed the turn with it.
    if (ended.resultCode === INTERRUPTED.resultCode) turn.stop(CANCELLED);
    noteEnd(turn, ended);
    return toolResult(callId, ended);
  }

  private async propose(turn: Turn, call: ToolCall, admitted: Admitted): Promise<boolean> {
    const draft = await this.proposals.draft(call, admitted);
    const proposal = turn.stoppedAs ? undefined : await this.recorder.pause(turn, draft, call);
    if (proposal) {
      turn.driver.emit({ type: 'approval.required', data: toApproval(proposal) });
      return true;
    }
    turn.stop(CANCELLED);
    noteEnd(turn, await this.ledger.end({ ...call, approvalId: null }, INTERRUPTED));
    return false;
  }
}

function noteEnd({ driver, checkpoint }: Turn, call: EndedCall): void {
  const { invocationId, status, resultCode, resultPreview } = toToolCallPart(call);
  driver.emit({
    type: 'tool.completed',
    data: { invocationId, status, resultCode, resultPreview },
  });

  // Telling the model not to repeat such a call is no guarantee that it will not.
  const mayHaveRun =
    status === 'unknown' ||
    (call.execution === 'idempotent' && resultCode === TIMED_OUT.resultCode);
  if (mayHaveRun && call.attempts > 0) checkpoint.refusals[fingerprintOf(call)] = NOT_REPEATED;
  if (status === 'rejected')
    checkpoint.refusals[fingerprintOf(call)] = { status, resultCode, result: call.result };
}
