import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/index.js';
import { pendingActionOf, type TurnListener } from '../engine/index.js';
import { AssistantError, type Caller } from '../platform/index.js';
import { actionNameOf, outcomeOfAction, ToolCallsRepository } from '../tools/index.js';
import type { ActionResultRequest } from '../wire.js';
import { ResumeTurn } from './store/resume-turn.transition.js';
import { retryOrRefuse, WaitingTurns } from './waiting-turns.service.js';

interface ActionReference {
  conversationId: string;
  invocationId: string;
}

const NO_LISTENER: TurnListener = { emit: () => undefined };

/** Takes what a page says of the action that a turn waits for: that it runs it, and how that went. */
@Injectable()
export class PageAnswers {
  constructor(
    private readonly waitingTurns: WaitingTurns,
    private readonly resumeTurn: ResumeTurn,
    private readonly calls: ToolCallsRepository,
    private readonly agents: Agents,
  ) {}

  /** Succeeds once for each action, on whichever node. */
  async claim(caller: Caller, reference: ActionReference): Promise<void> {
    await retryOrRefuse('assistant-action-not-pending', async () => {
      const { open, action } = await this.requirePending(caller, reference, NO_LISTENER);
      if (action.isClaimed) throw new AssistantError('assistant-action-not-pending');
      return this.resumeTurn.claimAction(open);
    });
  }

  /** Resolves once the answer is stored and the turn runs. A refusal comes before any event. */
  async answer(
    caller: Caller,
    answer: ActionReference & ActionResultRequest,
    listener: TurnListener,
  ): Promise<void> {
    const outcome = outcomeOfAction(answer);
    await retryOrRefuse('assistant-action-not-pending', async () => {
      const { waiting, open, call, agent } = await this.requirePending(caller, answer, listener);
      const settlement = this.resumeTurn.acting(open, call, outcome);
      return this.waitingTurns.resume(waiting, agent, settlement, {
        acted: { ...call, ...outcome },
      });
    });
  }

  private async requirePending(
    caller: Caller,
    { conversationId, invocationId }: ActionReference,
    listener: TurnListener,
  ) {
    const waiting = await this.waitingTurns.read(caller, conversationId, listener, {
      call: this.calls.read(invocationId),
    });
    const { call, open } = waiting;
    const isTheirs = call?.conversationId === conversationId && call.actorId === caller.actor.id;
    if (!isTheirs || actionNameOf(call.toolId) === undefined)
      throw new AssistantError('assistant-action-not-found');
    const agent = await this.agents.require(caller.actor, call.agentId);
    await this.waitingTurns.expire(waiting);
    const action = pendingActionOf(open, caller.actor);
    if (!open || open.isOverdue || action?.invocationId !== invocationId)
      throw new AssistantError('assistant-action-not-pending');
    this.agents.expectWorking(agent);
    return { waiting, open, call, action, agent };
  }
}
