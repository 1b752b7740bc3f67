import { Injectable } from '@nestjs/common';
import { statusAfter } from '../approvals/approval-status.js';
import { toApproval } from '../approvals/approval-view.js';
import type { Verdict } from '../approvals/decisions.service.js';
import { ProposalLedger } from '../approvals/proposal-ledger.service.js';
import type { Proposal } from '../approvals/proposal.entity.js';
import { Settings } from '../core/options/settings.service.js';
import type { TurnEvent, TurnEventData } from '../core/wire.js';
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
import type { askTool } from '../tools/definition/ask-tool.js';
import type { InputOf } from '../tools/definition/tool-definition.js';
import { type BegunCall, ToolInvoker } from '../tools/tool-invoker.service.js';
import { toolResult } from './prompt/tool-result.js';
import { partFor, TurnRecorder } from './turn-recorder.service.js';
import { CANCELLED, type Pause, type Turn } from './turn.js';

type Offered = readonly CatalogTool[];

/** What a person did to end a turn's wait. */
export type Resumption =
  { verdict: Verdict } | { answered: TurnEventData['question.answered']; outcome: ToolOutcome };

/** The half of the loop that answers the model's calls, in their order. */
@Injectable()
export class ToolStep {
  constructor(
    private readonly invoker: ToolInvoker,
    private readonly ledger: CallLedger,
    private readonly proposals: ProposalLedger,
    private readonly recorder: TurnRecorder,
    private readonly settings: Settings,
  ) {}

  /** Gives the call that the turn waited for its result. */
  async resume(turn: Turn, resumption: Resumption, offered: Offered): Promise<void> {
    const callId = turn.openCalls[0]?.callId ?? '';
    if ('answered' in resumption) {
      turn.emit({ type: 'question.answered', data: resumption.answered });
      turn.checkpoint.entries.push(toolResult(callId, resumption.outcome));
    } else {
      const { call, superseded } = resumption.verdict;
      const ended = await this.applyVerdict(turn, resumption.verdict, offered);
      noteEnd(turn, ended);
      turn.checkpoint.entries.push(toolResult(callId, ended, superseded && call.arguments));
    }
  }

  /** Gives the pause, when a call makes the turn wait. Reads overlap; anything else runs alone. */
  async take(turn: Turn, offered: Offered): Promise<Pause | undefined> {
    const underWay: Promise<ToolResultEntry>[] = [];
    const collect = async (): Promise<void> => {
      turn.checkpoint.entries.push(...(await Promise.all(underWay)));
      underWay.length = 0;
    };
    try {
      for (const request of turn.openCalls) {
        const runsAlone = this.invoker.runsAlone(request);
        if (runsAlone) await collect();
        const begun = turn.stoppedAs ? undefined : await this.begin(turn, request, offered);
        if (begun === undefined) break;
        if (begun.next !== 'run' && begun.next !== 'nothing') return await this.wait(turn, begun);
        const result = this.run(turn, request, begun);
        // It is awaited below; until then a rejection must not count as unhandled.
        result.catch(() => undefined);
        underWay.push(result);
        if (runsAlone) await collect();
      }
      await collect();
      return undefined;
    } finally {
      // After a fault, too, no call may report once the turn has ended.
      await Promise.allSettled(underWay);
    }
  }

  /** An approved call runs even if the turn is cancelled. */
  private async applyVerdict(turn: Turn, verdict: Verdict, offered: Offered): Promise<EndedCall> {
    const { call, proposal, superseded, rejection } = verdict;
    const announce = (changed: Proposal): void =>
      turn.emit({ type: 'approval.updated', data: toApproval(changed) });
    if (superseded) announce(superseded);
    announce(proposal);
    if (rejection) return { ...call, ...rejection };
    const ended = await this.invoker.finish(call, turn.driver.caller.actor, offered);
    announce({ ...proposal, status: statusAfter(ended) });
    return ended;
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
        journalFor: (call, tool) => this.recorder.journalFor(turn, call, tool),
      },
      request,
    );
    if (begun === undefined) {
      // Someone has cancelled the turn, or closed it.
      turn.stop(CANCELLED);
      return undefined;
    }

    const { call } = begun;
    const tool = begun.next === 'nothing' ? undefined : begun.admitted.tool;
    if (tool) turn.hasOutsideText ||= tool.untrustedOutput;
    else if (call.resultCode === BUDGET_EXHAUSTED.resultCode)
      turn.outOfCalls ??= 'assistant-budget-exhausted';
    else if (refusal) turn.outOfCalls ??= 'assistant-tool-call-limit-reached';
    turn.parts.push(partFor(call, tool));
    // A question shows as itself, and not as a call.
    if (begun.next === 'answer') return begun;
    const { invocationId, toolId, toolVersion, displayName, argumentsPreview } =
      toToolCallPart(call);
    turn.emit({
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
    begun: Extract<BegunCall, { next: 'run' | 'nothing' }>,
  ): Promise<ToolResultEntry> {
    const ended = begun.next === 'run' ? await begun.run(turn.signal) : begun.call;
    // Whoever closed the call has closed the turn with it.
    if (ended.resultCode === INTERRUPTED.resultCode) turn.stop(CANCELLED);
    noteEnd(turn, ended);
    return toolResult(callId, ended);
  }

  private async wait(
    turn: Turn,
    begun: Exclude<BegunCall, { next: 'run' | 'nothing' }>,
  ): Promise<Pause | undefined> {
    const { next, call, admitted } = begun;
    const pause = await (next === 'answer'
      ? this.ask(turn, call, admitted)
      : this.propose(turn, call, admitted));
    if (pause) return pause;
    turn.stop(CANCELLED);
    const ended = await this.ledger.end({ ...call, approvalId: null }, INTERRUPTED);
    if (next === 'approval') noteEnd(turn, ended);
    return undefined;
  }

  private async propose(
    turn: Turn,
    call: ToolCall,
    admitted: Admitted,
  ): Promise<Pause | undefined> {
    const proposal = await this.recorder.propose(
      turn,
      await this.proposals.draft(call, admitted),
      call,
    );
    if (proposal) turn.emit({ type: 'approval.required', data: toApproval(proposal) });
    return proposal && 'waiting-for-approval';
  }

  private async ask(turn: Turn, { id }: ToolCall, { input }: Admitted): Promise<Pause | undefined> {
    const { conversationId } = turn.identity;
    const question = await this.recorder.ask(turn, {
      id,
      conversationId,
      ...(input as InputOf<typeof askTool>),
    });
    if (question) turn.emit({ type: 'question.asked', data: question });
    return question && 'waiting-for-answer';
  }
}

export function callCompletion(call: EndedCall): TurnEvent {
  const { invocationId, status, resultCode, resultPreview } = toToolCallPart(call);
  return { type: 'tool.completed', data: { invocationId, status, resultCode, resultPreview } };
}

function noteEnd(turn: Turn, call: EndedCall): void {
  const { checkpoint } = turn;
  const { status, resultCode } = call;
  turn.emit(callCompletion(call));

  // Telling the model not to repeat such a call is no guarantee that it will not.
  const mayHaveRun =
    status === 'unknown' ||
    (call.execution === 'idempotent' && resultCode === TIMED_OUT.resultCode);
  if (mayHaveRun && call.attempts > 0) checkpoint.refusals[fingerprintOf(call)] = NOT_REPEATED;
  if (status === 'rejected')
    checkpoint.refusals[fingerprintOf(call)] = { status, resultCode, result: call.result };
}
