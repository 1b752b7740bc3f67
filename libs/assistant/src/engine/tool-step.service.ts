import { Injectable } from '@nestjs/common';
import { OwnRights } from '../approvals/index.js';
import type { Payer } from '../governance/index.js';
import type { ToolResultEntry } from '../models/index.js';
import { type Caller, Settings } from '../platform/index.js';
import {
  type Admitted,
  type BegunCall,
  BUDGET_EXHAUSTED,
  type CallSite,
  EndCall,
  type EndedCall,
  INTERRUPTED,
  type Mandate,
  NOT_AUTHORIZED,
  type ReferredCall,
  type ToolCall,
  ToolInvoker,
  type ToolOutcome,
} from '../tools/index.js';
import { refusalToLeave } from './address-guard.js';
import { withNumbers } from './citations.js';
import type { AwaitedDecision, CallRecord, OpenCall, Pause } from './journal.js';
import { refusalToShare } from './memory-guard.js';
import { PlanStep } from './plan-step.service.js';
import type { Briefing } from './prompt/context.js';
import { awaitingResult, toolResult } from './prompt/tool-result.js';
import { searchTool } from './search/search-tool.js';
import { ToolSearch } from './search/tool-search.service.js';
import { callStart, noteEnd, partFor } from './turn-events.js';
import { CANCELLED, type Turn } from './turn.js';

/** The call of a consultation's tool, and the place that it comes from. */
export interface Asking {
  caller: Caller;
  /** Of the work that asks. Its people pay for what it sets off. Without one, the caller does. */
  payer?: Payer;
  call: ToolCall;
  admitted: Admitted;
  /** How many consultations it is within. */
  depth: number;
  /** False for an agent that only observes, and for every agent that it consults. */
  mayChange: boolean;
  hasOutsideText: boolean;
  /** The answer to each call that the asking turn must not repeat, by fingerprint. The consulted agent must not either. */
  refusals?: Readonly<Record<string, ToolOutcome>>;
  signal: AbortSignal;
  /** To be called if the answer rests on text from outside. */
  markOutsideText(): Promise<void>;
  /**
   * Only a person's chat has this. It stores the proposal together with the paused turn and the
   * end of `call`, and gives false if it could not.
   */
  waitFor?(awaited: AwaitedDecision): Promise<boolean>;
}

/** Gives the call's outcome, or `waiting` after `waitFor` has succeeded. */
type Consultant = (asking: Asking) => Promise<ToolOutcome | 'waiting'>;

/** The half of the loop that answers the model's calls, in their order. */
@Injectable()
export class ToolStep {
  private consultant: Consultant = async () => NOT_AUTHORIZED;

  constructor(
    private readonly invoker: ToolInvoker,
    private readonly endCall: EndCall,
    private readonly ownRights: OwnRights,
    private readonly search: ToolSearch,
    private readonly plans: PlanStep,
    private readonly settings: Settings,
  ) {}

  /** The consultations area registers here, at start-up, how a call is handed to another agent. */
  consultWith(consultant: Consultant): void {
    this.consultant = consultant;
  }

  /** Gives the pause, when a call makes the turn wait. Reads overlap; anything else runs alone. */
  async take(turn: Turn, briefing: Briefing): Promise<Pause | 'queued' | undefined> {
    // The model wrote all the calls of this step before it saw the result of any.
    const hasReadOutsideText = turn.hasOutsideText;
    const underWay: Promise<ToolResultEntry>[] = [];
    const collect = async (): Promise<void> => {
      for (const result of await Promise.all(underWay))
        turn.checkpoint.entries.push(withNumbers(turn, result, briefing.mandate));
      underWay.length = 0;
    };
    /** What a plan has settled for the calls after its first, by their place. */
    const settled = new Map<number, ToolOutcome | ToolResultEntry>();
    try {
      for (const request of turn.openCalls) {
        const runsAlone = this.invoker.runsAlone(request);
        if (runsAlone) await collect();
        const known = settled.get(request.place);
        const found =
          known && 'role' in known ? known : await turn.journal.lookUp(request, briefing);
        if (found === 'queued') return found;
        if ('role' in found) {
          underWay.push(Promise.resolve(found));
          continue;
        }

        if (turn.stoppedAs) break;
        const site = this.siteOf(turn, found, briefing.mandate, hasReadOutsideText);
        const row = known || !found.mayPlan ? [] : this.plans.neighboursOf(turn, request);
        if (row.length > 0) {
          site.neighbours = await this.plans.outlineOf(row, site);
          const open = row.filter(({ place }) => place >= request.place);
          const planned = await this.plans.take(turn, open, found, site, () =>
            this.count(turn, request),
          );
          if (typeof planned === 'string') return planned;
          planned?.forEach((each, at) => settled.set(request.place + at, each));
        }
        const decided = settled.get(request.place);
        if (decided && 'role' in decided) {
          underWay.push(Promise.resolve(decided));
          continue;
        }

        const begun = await this.begin(turn, request, {
          ...site,
          refusal: decided ?? this.count(turn, request),
        });
        if (begun === undefined) break;
        if (begun.next !== 'run' && begun.next !== 'nothing') {
          // A read may need approval too, and a pause must keep the results that come before it.
          await collect();
          const referred = await (begun.next === 'consultation'
            ? this.consult(turn, request, found, begun)
            : begun.next === 'page'
              ? this.askPage(turn, request, found, begun, hasReadOutsideText)
              : this.askPeople(turn, request, found, begun));
          if (typeof referred === 'string') return referred;
          underWay.push(Promise.resolve(referred));
          continue;
        }

        const ending = begun.next === 'run' ? this.run(turn, begun) : Promise.resolve(begun.call);
        const result = ending.then((ended) => resultOf(turn, request, ended));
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

  private count(turn: Turn, request: OpenCall): ToolOutcome | undefined {
    const maxCalls = turn.driver.limits?.maxToolCalls ?? this.settings.limits.maxToolCallsPerTurn;
    return turn.countCall(request, maxCalls);
  }

  private siteOf(
    turn: Turn,
    record: CallRecord,
    mandate: Mandate,
    hasReadOutsideText: boolean,
  ): CallSite {
    const { agent, caller, instructions, thread, payer } = turn.driver;
    return {
      caller,
      agent: { id: agent.id, version: agent.version, instructions: instructions.record },
      conversationId: record.conversationId,
      turnId: record.turnId,
      thread,
      mandate,
      payer,
      mayActAlone: agent.autonomy === 'execute' && !turn.hasOutsideText && record.mayActAlone,
      hasOutsideText: turn.hasOutsideText,
      wouldLendRights: (call) => this.ownRights.wouldLend(agent, call, mandate.confinedTo),
      couldLeak: async () => hasReadOutsideText && record.holdsApplicationData(),
      refusals: turn.checkpoint.refusals,
      // An agent with many tools gets as much done in a day as one with few.
      journalFor: (call, tool) => ({
        ...record.start(call, tool),
        isFree: tool?.id === searchTool.id,
      }),
    };
  }

  /** Has the invoker check and record the call. Nothing comes back if the turn is not this process's any more. */
  private async begin(
    turn: Turn,
    request: OpenCall,
    site: CallSite,
  ): Promise<BegunCall | undefined> {
    const begun = await this.invoker.begin(site, request);
    if (begun === undefined) {
      // Someone has cancelled the turn, closed it or taken it over.
      turn.stop(CANCELLED);
      return undefined;
    }

    const { call } = begun;
    const tool = begun.next === 'nothing' ? undefined : begun.admitted.tool;
    if (tool) turn.hasOutsideText ||= tool.untrustedOutput;
    else if (call.resultCode === BUDGET_EXHAUSTED.resultCode)
      turn.outOfCalls ??= 'assistant-budget-exhausted';
    turn.parts.push(partFor(call, tool));
    // A question shows as itself, and not as a call.
    if (begun.next !== 'answer') turn.emit(callStart(call));
    return begun;
  }

  private run({ shortlist, signal }: Turn, begun: BegunCall & { next: 'run' }): Promise<EndedCall> {
    return shortlist && begun.call.toolId === searchTool.id
      ? this.search.during(begun.call, shortlist, () => begun.run(signal))
      : begun.run(signal);
  }

  /** For a call that needs approval, or is a question. */
  private async askPeople(
    turn: Turn,
    { callId }: OpenCall,
    record: CallRecord,
    { next, call, admitted }: ReferredCall,
  ): Promise<Pause | ToolResultEntry> {
    const asked = await (next === 'answer'
      ? record.ask(call, admitted)
      : record.propose(call, admitted));
    if (asked === 'deferred') return awaitingResult(callId);
    if (typeof asked === 'string') return asked;
    if (asked === INTERRUPTED) turn.stop(CANCELLED);
    const ended = await this.endCall.end({ ...call, approvalId: null }, asked);
    if (next === 'approval') noteEnd(turn, ended);
    return toolResult(callId, ended);
  }

  private async askPage(
    turn: Turn,
    request: OpenCall,
    record: CallRecord,
    { call, admitted }: ReferredCall,
    hasReadOutsideText: boolean,
  ): Promise<Pause | ToolResultEntry> {
    const refusal = hasReadOutsideText
      ? refusalToLeave(admitted.input, turn.driver.history.asked)
      : undefined;
    const asked = refusal ?? (await record.request?.(call)) ?? NOT_AUTHORIZED;
    if (typeof asked === 'string') return asked;
    return resultOf(turn, request, await this.endCall.end(call, asked));
  }

  private async consult(
    turn: Turn,
    request: OpenCall,
    record: CallRecord,
    { call, admitted }: ReferredCall,
  ): Promise<Pause | ToolResultEntry> {
    const refusal = refusalToShare(turn, admitted);
    if (refusal) return resultOf(turn, request, await this.endCall.end(call, refusal));
    const { caller, agent, payer } = turn.driver;
    const outcome = await this.consultant({
      caller: { ...caller, actor: admitted.setting.actor },
      payer,
      call,
      admitted,
      depth: record.depth,
      mayChange: agent.autonomy !== 'observe' && record.mayChange,
      hasOutsideText: turn.hasOutsideText,
      refusals: turn.checkpoint.refusals,
      signal: turn.signal,
      markOutsideText: async () => {
        if (!turn.hasOutsideText) await record.markOutsideText?.();
        turn.hasOutsideText = true;
      },
      waitFor: record.waitFor?.bind(record, call),
    });
    if (outcome === 'waiting') return 'waiting-for-approval';
    return resultOf(turn, request, await this.endCall.end(call, outcome));
  }
}

function resultOf(turn: Turn, { callId }: OpenCall, ended: EndedCall): ToolResultEntry {
  // Whoever closed the call has closed the turn with it, or taken it over.
  if (ended.resultCode === INTERRUPTED.resultCode) turn.stop(CANCELLED);
  noteEnd(turn, ended);
  return toolResult(callId, ended);
}
