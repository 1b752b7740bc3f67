import type { Draft } from '../approvals/index.js';
import type { TurnKind } from '../conversations/index.js';
import type { RequestedCall, ToolResultEntry } from '../models/index.js';
import type { Admitted, CallJournal, CatalogTool, ToolCall, ToolOutcome } from '../tools/index.js';
import type { ApprovalConsultation, TurnEventData } from '../wire.js';
import type { Briefing } from './prompt/context.js';
import type { ConsultationResult, TurnEnd } from './store/tables.js';

/** A call of the model's that has no result yet. `place` is its index among the calls of its step. */
export type OpenCall = RequestedCall & { place: number };

export type Pause = 'waiting-for-approval' | 'waiting-for-answer' | 'waiting-for-page';

/** Why the loop has stopped. `queued` means that the turn is to go on later, by itself. */
export type Stop = TurnEnd | Pause | 'queued';

export type TurnOutcome = Pick<TurnEventData['turn.completed'], 'status' | 'errorCode'>;

/**
 * Where the loop keeps what happens in one turn. A chat, a run, a consultation and a replay each
 * give their own, and the loop cannot tell them apart.
 */
export interface Journal {
  /** How the turn shows in traces. */
  readonly traced: {
    kind: TurnKind | 'consultation' | 'replay' | 'summary';
    conversationId?: string;
  };
  /**
   * Asked before each call. It gives the result if it has one already, `queued` if the result has
   * yet to come from elsewhere, and otherwise the record under which the call is to be made.
   */
  lookUp(request: OpenCall, briefing: Briefing): Promise<ToolResultEntry | 'queued' | CallRecord>;
  /** Stores why the loop stopped, and gives the outcome that counts. A pause is stored already. */
  finish(stop: Stop): Promise<TurnOutcome>;
}

/** A journal's place for one call. */
export interface CallRecord {
  conversationId: string | null;
  turnId: string | null;
  /** False if every mutation needs approval here, whatever the agent's autonomy. */
  mayActAlone: boolean;
  /** Neighbouring changes may be proposed together, as one call with steps. */
  mayPlan?: boolean;
  /** Whether the model has read anything that must not leave the application unapproved. */
  holdsApplicationData(): Promise<boolean>;
  /** What commits together with the call's first row. `tool` is given if the call was admitted. */
  start(call: ToolCall, tool?: CatalogTool): CallJournal;
  /** These two put the call before people. They give an outcome if that could not be done. */
  propose(call: ToolCall, admitted: Admitted): Promise<Pause | 'deferred' | ToolOutcome>;
  ask(call: ToolCall, admitted: Admitted): Promise<Pause | ToolOutcome>;
  /** Puts the call before the person's page. Only their own turn has this. */
  request?(call: ToolCall): Promise<Pause | ToolOutcome>;

  // The rest is for a call that consults another agent.
  /** How many consultations the turn itself is within. */
  depth: number;
  /** False if someone who consulted this agent may change nothing. */
  mayChange: boolean;
  /** Stores that the turn has been given text from outside. */
  markOutsideText?(): Promise<void>;
  /** Pauses for a decision on what the other agent proposed. False if the pause could not be stored. */
  waitFor?(call: ToolCall, awaited: AwaitedDecision): Promise<boolean>;
}

/** What a consulted agent has proposed for its asker to decide. */
export interface AwaitedDecision {
  draft: Draft;
  shown: ApprovalConsultation;
  result: ConsultationResult;
}

/** For a stop that there is nothing more to store about. */
export function outcomeOf(stop: Stop): TurnOutcome {
  return typeof stop === 'string' ? { status: stop, errorCode: null } : stop;
}
