import { Injectable } from '@nestjs/common';
import {
  Executions,
  ProposalsRepository,
  statusAfter,
  type StoredProposal,
  type Verdict,
} from '../approvals/index.js';
import type { ToolResultEntry } from '../models/index.js';
import { type Actor, Database } from '../platform/index.js';
import {
  askTool,
  EndCall,
  type EndedCall,
  INTERRUPTED,
  isPlan,
  STALE,
  stepsNamedBy,
  succeeded,
  type ToolCall,
  ToolCallsRepository,
} from '../tools/index.js';
import type { TurnEventData } from '../wire.js';
import type { OpenCall } from './journal.js';
import { awaitingResult, consultationResult, toolResult } from './prompt/tool-result.js';
import { approvalEvent, callCompletion, forbidRepeat, noteEnd } from './turn-events.js';
import type { Turn } from './turn.js';

/** What a person or their page did to end a turn's wait. */
export type Resumption =
  | { verdict: Verdict; decider: Actor }
  | { answered: TurnEventData['question.answered'] }
  | { acted: EndedCall };

/** Gives results to the calls that a turn made before it paused or lost its worker. */
@Injectable()
export class Resumptions {
  constructor(
    private readonly database: Database,
    private readonly calls: ToolCallsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly endCall: EndCall,
    private readonly executions: Executions,
  ) {}

  /** For the call that a person's turn has waited for. */
  async apply(turn: Turn, resumption: Resumption): Promise<void> {
    const callId = turn.openCalls[0]?.callId ?? '';
    if ('answered' in resumption) {
      const { answered } = resumption;
      turn.emit({ type: 'question.answered', data: answered });
      turn.checkpoint.entries.push(toolResult(callId, succeeded({ choice: answered.choice })));
    } else if ('acted' in resumption) {
      noteEnd(turn, resumption.acted);
      turn.checkpoint.entries.push(toolResult(callId, resumption.acted));
    } else {
      const { verdict, decider } = resumption;
      const results = await this.applyVerdict(turn, callId, verdict, decider);
      turn.checkpoint.entries.push(...results);
    }
  }

  /**
   * For a call that may be on record already. Nothing if it has to be made, and `queued` while
   * another process is carrying it out.
   */
  async findResult(
    turn: Turn,
    { callId, place }: OpenCall,
  ): Promise<ToolResultEntry | 'queued' | undefined> {
    const id = turn.checkpoint.invocationIds?.[place];
    if (id === undefined) return undefined;
    const found = await this.settled(id);
    if (found === undefined) return undefined;
    const { call, plan } = found;
    const isOwn = call.turnId === turn.identity.id;
    if (call.resultCode === INTERRUPTED.resultCode || (!isOwn && call.status === 'not-executed'))
      return undefined;
    if (call.result === null && !(plan ?? call).isDeferred) return 'queued';

    // What has become of a plan is announced once, with the first step that stayed in it.
    const isAnnouncing = plan === undefined || stepsNamedBy(plan)[0]?.id === id;
    const proposal = isAnnouncing
      ? await this.proposals.find((plan ?? call).approvalId)
      : undefined;
    const editedArguments = plan ? undefined : editOf(call, proposal);
    if (call.result === null) return awaitingResult(callId, editedArguments);
    const ended = call as EndedCall;
    if (isOwn) announce(turn, ended, proposal);
    forbidRepeat(turn, ended);
    return toolResult(callId, ended, editedArguments);
  }

  /** A step is settled by settling its plan. */
  private async settled(id: string): Promise<{ call: ToolCall; plan?: ToolCall } | undefined> {
    const call = await this.settledCall(id);
    if (!call?.planId) return call && { call };
    const plan = await this.settledCall(call.planId);
    const step = call.result === null ? await this.calls.find(id) : call;
    return step && plan ? { call: step, plan } : undefined;
  }

  /** Reads the call, after ending it if its process has left it running. */
  private async settledCall(id: string): Promise<ToolCall | undefined> {
    const { call } = await this.database.read({ call: this.calls.read(id) });
    if (call?.status !== 'running' || call.isDeferred) return call;
    // Without a lease it is a read, or a mutation that never started.
    if (call.leaseExpiresAt === null)
      await this.endCall.end({ ...call, approvalId: null }, INTERRUPTED);
    else await this.executions.runIfFree(id);
    return (await this.calls.find(id)) ?? undefined;
  }

  /** An approved call runs even if the turn is cancelled. */
  private async applyVerdict(
    turn: Turn,
    callId: string,
    verdict: Verdict,
    decider: Actor,
  ): Promise<ToolResultEntry[]> {
    const { call, proposal, superseded, rejection } = verdict;
    const { consultation } = turn.checkpoint;
    delete turn.checkpoint.consultation;
    const tell = (changed: StoredProposal): void =>
      turn.emit(approvalEvent('approval.updated', changed, consultation?.shown));
    if (superseded) tell(superseded);
    tell(proposal);
    const editedArguments = editOf(call, proposal);
    if (proposal.status === 'pending')
      return isPlan(call)
        ? this.resultsOfSteps(turn, call)
        : [awaitingResult(callId, editedArguments)];

    const ended = rejection
      ? { ...call, ...rejection }
      : await this.executions.finish(call, decider);
    if (!rejection) tell({ ...proposal, status: statusAfter(ended) });
    if (isPlan(call)) return this.resultsOfSteps(turn, call);
    noteEnd(turn, ended);
    return [
      consultation
        ? consultationResult(callId, consultation.result, proposal, ended, editedArguments)
        : toolResult(callId, ended, editedArguments),
    ];
  }

  /** For each of the turn's open calls that is a step of the plan, or was left out of it. One that has not ended waits for others' approval. */
  private async resultsOfSteps(turn: Turn, plan: ToolCall): Promise<ToolResultEntry[]> {
    const steps = new Map((await this.calls.findSteps(plan.id)).map((step) => [step.id, step]));
    const ids = turn.checkpoint.invocationIds ?? [];
    return turn.openCalls
      .filter(({ place }) => place < ids.length)
      .map(({ callId, place }) => {
        const step = steps.get(ids[place] ?? '');
        if (step?.result === null) return awaitingResult(callId);
        if (step) noteEnd(turn, step as EndedCall);
        // It is gone if its subject was erased.
        return toolResult(callId, (step as EndedCall | undefined) ?? STALE);
      });
  }
}

/** The edit may be older than the decision that ends the wait, so only the proposal can tell. */
function editOf(call: ToolCall, proposal: StoredProposal | undefined): string | undefined {
  return proposal && proposal.revision > 1 ? call.arguments : undefined;
}

function announce(turn: Turn, call: EndedCall, proposal: StoredProposal | undefined): void {
  if (call.toolId === askTool.id && call.status === 'succeeded') {
    const { choice } = JSON.parse(call.result) as { choice: string };
    turn.emit({ type: 'question.answered', data: { questionId: call.id, choice } });
    return;
  }
  if (proposal) turn.emit(approvalEvent('approval.updated', proposal));
  turn.emit(callCompletion(call), call.toolId);
}
