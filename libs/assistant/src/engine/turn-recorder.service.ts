import { Injectable } from '@nestjs/common';
import { ProposalDrafts } from '../approvals/index.js';
import { ConversationsRepository, toQuestion } from '../conversations/index.js';
import type { Write } from '../platform/index.js';
import {
  actionNameOf,
  type Admitted,
  ALREADY_OPEN,
  type askTool,
  type InputOf,
  INTERRUPTED,
  succeeded,
  type ToolCall,
  type ToolOutcome,
} from '../tools/index.js';
import type { TurnEvent } from '../wire.js';
import {
  type AwaitedDecision,
  type CallRecord,
  type Journal,
  outcomeOf,
  type Pause,
  type TurnOutcome,
} from './journal.js';
import { toActionRequest } from './page-actions.js';
import { EndTurn } from './store/end-turn.transition.js';
import { PauseTurn, type Stored } from './store/pause-turn.transition.js';
import { RecordCall } from './store/record-call.transition.js';
import type { AwaitedAction, TurnEnd } from './store/tables.js';
import { TurnsRepository } from './store/turns.repository.js';
import { approvalEvent, callCompletion, callStart, completion } from './turn-events.js';
import { CANCELLED, type Turn } from './turn.js';

/**
 * Stores what happens in the turns of chats, threads and runs. Every write is under the turn's fence.
 * Text is written with each tool call and at the end, never delta by delta.
 */
@Injectable()
export class TurnRecorder {
  constructor(
    private readonly recordCall: RecordCall,
    private readonly pauseTurn: PauseTurn,
    private readonly endTurn: EndTurn,
    private readonly turns: TurnsRepository,
    private readonly conversations: ConversationsRepository,
    private readonly drafts: ProposalDrafts,
  ) {}

  /** The journal of a person's turn, in a chat or a thread. A run makes its own from the methods below. */
  journalOf(turn: Turn): Journal {
    const { kind, conversationId } = turn.identity;
    // In a thread, what a consulted agent proposes goes to the approvers of its subject.
    const waitFor: CallRecord['waitFor'] =
      kind === 'chat' ? (call, awaited) => this.waitForConsulted(turn, call, awaited) : undefined;
    return {
      traced: { kind, conversationId },
      lookUp: async () => ({
        ...this.recordOf(turn),
        waitFor,
        request: (call) => this.request(turn, call),
      }),
      finish: async (stop) => (typeof stop === 'string' ? outcomeOf(stop) : this.end(turn, stop)),
    };
  }

  recordOf(turn: Turn): CallRecord {
    const { id: turnId, conversationId } = turn.identity;
    return {
      conversationId,
      turnId,
      mayActAlone: true,
      mayPlan: true,
      holdsApplicationData: async () =>
        turn.memories.length > 0 || this.conversations.holdsApplicationData(conversationId),
      start: (call, tool) => this.recordCall.start(turn, call, tool),
      propose: (call, admitted) => this.propose(turn, call, admitted),
      ask: (call, admitted) => this.ask(turn, call, admitted),
      depth: 0,
      mayChange: true,
      markOutsideText: () => this.recordCall.markOutsideText(conversationId),
    };
  }

  /** `notices` commit with the question. */
  async ask(
    turn: Turn,
    call: ToolCall,
    { input }: Admitted,
    notices: Write[] = [],
  ): Promise<Pause | ToolOutcome> {
    const { conversationId } = turn.identity;
    const question = { id: call.id, conversationId, ...(input as InputOf<typeof askTool>) };
    const isPaused = await turn.commitAndEmit<Stored>(
      (lastEvent) => this.pauseTurn.forAnswer(turn, lastEvent, question, notices),
      [
        ({ expiresAt }) => ({ type: 'question.asked', data: toQuestion(question, expiresAt) }),
        () => pauseEvent(turn, 'waiting-for-answer'),
      ],
    );
    return isPaused ? 'waiting-for-answer' : INTERRUPTED;
  }

  /** The proposed call joins the asking turn, so that it is shown, decided and withdrawn as its own would be. */
  async waitForConsulted(
    turn: Turn,
    asked: ToolCall,
    { draft, shown, result }: AwaitedDecision,
  ): Promise<boolean> {
    const call = { ...draft.call, turnId: turn.identity.id };
    const part = { type: 'tool-call', invocationId: call.id, consultation: shown } as const;
    const answered = succeeded(result);
    const adopted = { ...draft, call };
    const adoption = { asked, answered, part, consultation: { shown, result } };
    return turn.commitAndEmit<Stored>(
      async (lastEvent) => {
        const stored = await this.pauseTurn.forApproval(turn, lastEvent, adopted, adoption);
        if (stored.outcome === 'stored') turn.parts.push(part);
        return stored;
      },
      [
        () => callCompletion({ ...asked, ...answered }),
        () => callStart(call),
        ({ expiresAt }) =>
          approvalEvent('approval.required', { ...draft.proposal, expiresAt }, shown),
        () => pauseEvent(turn, 'waiting-for-approval'),
      ],
    );
  }

  /** Gives the end that counts, which is another's if they closed the turn first. */
  async end(turn: Turn, end: TurnEnd, notices: Write[] = []): Promise<TurnOutcome> {
    const result = await this.endTurn.commit(turn, end, notices);
    if (result.outcome === 'ended') return { status: end.status, errorCode: result.errorCode };
    const recorded = await this.turns.find(turn.identity.id);
    // It was erased, with its conversation.
    if (recorded === null) return CANCELLED;
    const { status, errorCode, fence } = recorded;
    // Watchers follow the worker that has taken the turn over.
    if (fence !== turn.identity.fence) turn.onEvent = undefined;
    return { status: status === 'running' ? 'queued' : status, errorCode };
  }

  private async request(turn: Turn, call: ToolCall): Promise<Pause | ToolOutcome> {
    const action: AwaitedAction = {
      invocationId: call.id,
      pageId: turn.checkpoint.page?.id ?? '',
      name: actionNameOf(call.toolId) ?? '',
      arguments: JSON.parse(call.arguments) as AwaitedAction['arguments'],
      ...(call.thread && { actorId: call.actorId }),
    };
    const isPaused = await turn.commitAndEmit<Stored>(
      (lastEvent) => this.pauseTurn.forPage(turn, lastEvent, action),
      [
        ({ expiresAt }) => ({ type: 'action.requested', data: toActionRequest(action, expiresAt) }),
        () => pauseEvent(turn, 'waiting-for-page'),
      ],
    );
    return isPaused ? 'waiting-for-page' : INTERRUPTED;
  }

  private async propose(
    turn: Turn,
    call: ToolCall,
    admitted: Admitted,
  ): Promise<Pause | 'deferred' | ToolOutcome> {
    const drafted = await this.drafts.draft(call, admitted, turn.driver.agent);
    if (turn.signal.aborted) return INTERRUPTED;
    if (!('proposal' in drafted)) return drafted;
    const said = turn.lastStep?.text.trim() ?? '';
    const draft = { ...drafted, agentReason: said === '' ? undefined : said };
    const required = ({ expiresAt }: Stored): TurnEvent =>
      approvalEvent('approval.required', { ...draft.proposal, expiresAt });
    const isDeferred = draft.proposal.mode === 'deferred';
    const isStored = await (isDeferred
      ? turn.commitAndEmit(() => this.pauseTurn.defer(turn, draft), [required])
      : turn.commitAndEmit(
          (lastEvent) => this.pauseTurn.forApproval(turn, lastEvent, draft),
          [required, () => pauseEvent(turn, 'waiting-for-approval')],
        ));
    if (isStored) return isDeferred ? 'deferred' : 'waiting-for-approval';
    return (await this.turns.isStillOwned(turn.identity)) ? ALREADY_OPEN : INTERRUPTED;
  }
}

function pauseEvent({ identity, totals }: Turn, pause: Pause): TurnEvent {
  return completion(identity.id, totals, outcomeOf(pause));
}
