import { Injectable } from '@nestjs/common';
import { Agents } from '../agents/agents.service.js';
import { AssistantError } from '../core/assistant-error.js';
import { logFailure } from '../core/log-failure.js';
import { Settings } from '../core/options/settings.service.js';
import { isOutage } from '../core/storage/storage-error.js';
import type { TurnEventData } from '../core/wire.js';
import { ToolOffers } from '../tools/catalog/tool-offers.service.js';
import { ActiveTurns } from './active-turns.service.js';
import { ModelStep } from './model-step.service.js';
import { screenBlock } from './prompt/screen.js';
import { Situation } from './prompt/situation.service.js';
import { type Resumption, ToolStep } from './tool-step.service.js';
import { completion, TurnFeed } from './turn-feed.service.js';
import { TurnRecorder } from './turn-recorder.service.js';
import type { TurnEnd } from './turn.entity.js';
import { AGENT_STOPPED, CANCELLED, failed, type Pause, type Turn } from './turn.js';
import { TurnsRepository } from './turns.repository.js';

type Outcome = Pick<TurnEventData['turn.completed'], 'status' | 'errorCode'>;

/** The one loop of model and tools. All that belongs to a turn is on the `Turn`, and nothing here. */
@Injectable()
export class TurnEngine {
  constructor(
    private readonly modelStep: ModelStep,
    private readonly toolStep: ToolStep,
    private readonly recorder: TurnRecorder,
    private readonly turns: TurnsRepository,
    private readonly feed: TurnFeed,
    private readonly active: ActiveTurns,
    private readonly agents: Agents,
    private readonly offers: ToolOffers,
    private readonly situation: Situation,
    private readonly settings: Settings,
  ) {}

  /** Runs a turn whose start, or `resumption`, is committed. The driver always gets a final event. */
  start(turn: Turn, resumption?: Resumption): void {
    const { id: turnId, userMessageId, assistantMessageId } = turn.identity;
    turn.onEvent = (event) => this.feed.publish(turn.identity, turn.sequence, event);
    this.active.track(turn, async () => {
      const end = await this.withinLimits(turn, () => this.loop(turn, resumption)).catch(endAfter);
      await this.conclude(turn, end);
    });
    // A kill switch that this node heard of during the commit found no turn to stop.
    if (this.agents.isStopped(turn.identity.agentId)) turn.stop(AGENT_STOPPED);
    turn.emit({ type: 'turn.started', data: { turnId, userMessageId, assistantMessageId } });
  }

  private async loop(turn: Turn, resumption?: Resumption): Promise<TurnEnd | Pause> {
    const { agent, caller } = turn.driver;
    const offered = await this.offers.offeredTo(agent, caller.actor);
    const tools = offered.map(({ offer }) => offer);
    if (resumption) await this.toolStep.resume(turn, resumption, offered);

    let context: string | undefined;
    for (;;) {
      const pause = await this.toolStep.take(turn, offered);
      if (pause) return pause;
      context ??= await this.contextBlocks(turn);
      const end = turn.stoppedAs ?? (await this.modelStep.take(turn, context, tools));
      if (end) return end;
    }
  }

  private async contextBlocks({ driver, identity, checkpoint, signal }: Turn): Promise<string> {
    const { agentId, conversationId } = identity;
    const { locale, screen } = checkpoint;
    const situation = await this.situation.block({
      actor: driver.caller.actor,
      agentId,
      conversationId,
      locale,
      signal,
    });
    return [situation, ...(screen ? [screenBlock(screen)] : []), ...driver.blocks].join('\n\n');
  }

  private async withinLimits<T>(turn: Turn, work: () => Promise<T>): Promise<T> {
    const { signal } = turn.driver;
    const cancel = (): void => {
      turn.stop(CANCELLED);
    };
    const timeOut = (): void => {
      turn.stop(failed('assistant-turn-timeout'));
    };
    const timer = setTimeout(
      timeOut,
      Math.max(0, turn.startedAt + this.settings.limits.turnTimeoutMs - performance.now()),
    );
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** The final event follows the commit, so whoever has seen it finds the conversation free. */
  private async conclude(turn: Turn, end: TurnEnd | Pause): Promise<void> {
    try {
      const outcome =
        typeof end === 'string' ? { status: end, errorCode: null } : await this.record(turn, end);
      turn.emit(completion(turn.identity.id, turn.totals, outcome));
    } catch (error) {
      logFailure('Recording the end of a turn', error);
      turn.emit({ type: 'error', data: new AssistantError(codeOf(error)).toBody() });
    }
  }

  /** Gives the end that counts, which is another's if they closed the turn first. */
  private async record(turn: Turn, end: TurnEnd): Promise<Outcome> {
    if (await this.recorder.end(turn, end)) return end;
    const recorded = await this.turns.find(turn.identity.id);
    if (recorded === null || recorded.status === 'running')
      throw new Error('The turn has no recorded end.');
    return { status: recorded.status, errorCode: recorded.errorCode };
  }
}

function endAfter(error: unknown): TurnEnd {
  if (error instanceof AssistantError && error.code === 'assistant-agent-stopped')
    return AGENT_STOPPED;
  logFailure('A turn', error);
  return failed(codeOf(error));
}

function codeOf(error: unknown): 'assistant-storage-unavailable' | 'assistant-internal-error' {
  return isOutage(error) ? 'assistant-storage-unavailable' : 'assistant-internal-error';
}
