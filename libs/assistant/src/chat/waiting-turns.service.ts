import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/index.js';
import { ConversationAccess, Mandates, type Membership } from '../conversations/index.js';
import {
  ActiveTurns,
  completion,
  type OpenTurn,
  type Resumption,
  TurnCloser,
  TurnEngine,
  type TurnListener,
} from '../engine/index.js';
import {
  AssistantError,
  type Caller,
  LOST_RACE,
  type LostRace,
  type Results,
  retryOnLostRace,
} from '../platform/index.js';
import { RunWorker } from '../runs/index.js';
import type { RefusalCode, TurnEvent, TurnStatus } from '../wire.js';
import { type PersonTurn, PersonTurns } from './person-turns.service.js';
import { ResumeTurn, type Settled, type Settlement } from './store/resume-turn.transition.js';
import {
  type Reads,
  type TurnInputs,
  TurnInputsRepository,
} from './store/turn-inputs.repository.js';

/** Whoever loses the race reads once more, and is then refused for what came first. */
const MAX_ATTEMPTS = 2;

/** A conversation as it was when someone came with a decision or an answer. */
interface Waiting extends TurnInputs {
  /** Who came. In a thread that need not be the person whose turn it is. */
  requester: Caller;
  membership: Membership | undefined;
  /** It hears only what the requester may see. */
  listener: TurnListener;
}

/** What a decision and an answer have in common: they take up a paused turn, on any node. */
@Injectable()
export class WaitingTurns {
  constructor(
    private readonly inputs: TurnInputsRepository,
    private readonly access: ConversationAccess,
    private readonly mandates: Mandates,
    private readonly personTurns: PersonTurns,
    private readonly resumeTurn: ResumeTurn,
    private readonly engine: TurnEngine,
    private readonly worker: RunWorker,
    private readonly active: ActiveTurns,
    private readonly closer: TurnCloser,
  ) {}

  /** Reads `awaited`, the proposal or question, on the same snapshot as the turn. */
  async read<Awaited extends Reads>(
    requester: Caller,
    conversationId: string,
    listener: TurnListener,
    awaited: Awaited,
  ): Promise<Waiting & Results<Awaited>> {
    this.active.expectOpenForWork();
    const { actor } = requester;
    const inputs = await this.inputs.forResume(actor, conversationId, awaited);
    const membership = await this.access.requireMembership(actor, inputs.conversation, 'reader');
    const emit = this.access.relayTo(actor, inputs.conversation, listener.emit);
    return { ...inputs, requester, membership, listener: { ...listener, emit } };
  }

  /** Closes the turn if it has waited too long. */
  async expire({ open }: Waiting): Promise<void> {
    if (open?.isOverdue && open.status !== 'running') await this.closer.closeOverdue(open);
  }

  /** Puts a person's turn back to work, on this node. */
  async resume(
    waiting: Waiting,
    agent: Agent,
    settlement: Settlement,
    resumption: Resumption,
  ): Promise<Settled> {
    const { open } = waiting;
    if (!open) throw new Error('Something is pending that no turn waits for.');
    const owner = await this.personOf(waiting, open, agent);
    const turn = this.personTurns.resumed({ ...waiting, ...owner, agent }, open);
    const settled = await this.resumeTurn.here(settlement, turn.identity);
    if (settled.outcome === 'lost-race') return settled;
    // A rejection is taken while the agent is off, but the model is not asked to go on.
    if (agent.state === 'off')
      turn.stop({ status: 'cancelled', errorCode: 'assistant-agent-disabled' });
    void this.engine.start(turn, resumption);
    return settled;
  }

  /** If the run cannot go on here at once, the listener hears `events`, and that it is queued. */
  async resumeRun(
    { listener: { emit } }: Waiting,
    run: OpenTurn,
    settlement: Settlement,
    events: TurnEvent[],
  ): Promise<Settled> {
    const settled = await this.resumeTurn.inQueue(settlement, run);
    if (settled.outcome === 'lost-race') return settled;
    const runsHere = await this.worker.continueFor(run.conversationId, { emit });
    if (!runsHere) emitWholeStream({ emit }, run, events, 'queued');
    return settled;
  }

  /** For a decision after which the turn still waits. */
  async keepWaiting(
    { open, listener }: Waiting,
    settlement: Settlement,
    events: TurnEvent[],
  ): Promise<Settled> {
    if (!open) return LOST_RACE;
    const settled = await this.resumeTurn.notYet(settlement);
    if (settled.outcome === 'settled')
      emitWholeStream(listener, open, events, 'waiting-for-approval');
    return settled;
  }

  /** A turn goes on with the rights of the person who began it, never with those of its approver. */
  private async personOf(
    { requester, membership, preferences }: Waiting,
    { actorId, tenantId }: OpenTurn,
    agent: Agent,
  ): Promise<Pick<PersonTurn, 'caller' | 'hasNoRights' | 'preferences'>> {
    if (requester.actor.id === actorId || !membership) return { caller: requester, preferences };
    const known = await this.mandates.findInitiator(agent, actorId, tenantId, membership);
    const actor = known ?? {
      id: actorId,
      tenantId: tenantId || undefined,
      permissions: [],
      claims: {},
    };
    return {
      caller: { ...requester, actor },
      hasNoRights: !known,
      preferences: await this.inputs.preferencesOf(actor),
    };
  }
}

/** For a request after which the engine does not run here, and so sends no events itself. */
function emitWholeStream(
  listener: TurnListener,
  turn: OpenTurn,
  events: TurnEvent[],
  status: TurnStatus,
): void {
  const { id: turnId, userMessageId, assistantMessageId } = turn;
  listener.emit({ type: 'turn.started', data: { turnId, userMessageId, assistantMessageId } });
  for (const event of events) listener.emit(event);
  listener.emit(completion(turnId, turn, { status, errorCode: null }));
}

export function retryOrRefuse<Outcome>(
  code: RefusalCode,
  attempt: () => Promise<Outcome | LostRace>,
): Promise<Outcome> {
  return retryOnLostRace(MAX_ATTEMPTS, attempt, () => {
    throw new AssistantError(code);
  });
}
