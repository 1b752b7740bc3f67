import { Injectable } from '@nestjs/common';
import type { Verdict } from '../approvals/decisions.service.js';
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
import { ToolStep } from './tool-step.service.js';
import { TurnRecorder } from './turn-recorder.service.js';
import type { TurnEnd } from './turn.entity.js';
import { CANCELLED, failed, type Turn } from './turn.js';
import { TurnsRepository } from './turns.repository.js';

const PAUSED = { status: 'waiting-for-approval', errorCode: null } as const;

type Outcome = Pick<TurnEventData['turn.completed'], 'status' | 'errorCode'>;

/** The one loop of model and tools. All that belongs to a turn is on the `Turn`, and nothing here. */
@Injectable()
export class TurnEngine {
  constructor(
    private readonly modelStep: ModelStep,
    private readonly toolStep: ToolStep,
    private readonly recorder: TurnRecorder,
    private readonly turns: TurnsRepository,
    private readonly active: ActiveTurns,
    private readonly offers: ToolOffers,
    private readonly situation: Situation,
    private readonly settings: Settings,
  ) {}

  /** Runs a turn whose start, or `verdict`, is committed. The driver always gets a final event. */
  start(turn: Turn, verdict?: Verdict): void {
    const { id: turnId, userMessageId, assistantMessageId } = turn.identity;
    turn.driver.emit({ type: 'turn.started', data: { turnId, userMessageId, assistantMessageId } });
    this.active.track(turn, async () => {
      const outcome = await this.withinLimits(turn, () => this.loop(turn, verdict)).catch(
        (error: unknown) => {
          logFailure('A turn', error);
          return failed(codeOf(error));
        },
      );
      await this.conclude(turn, outcome);
    });
  }

  private async loop(turn: Turn, verdict?: Verdict): Promise<TurnEnd | typeof PAUSED> {
    const { agent, caller } = turn.driver;
    const offered = await this.offers.offeredTo(agent, caller.actor);
    const tools = offered.map(({ offer }) => offer);
    if (verdict) await this.toolStep.applyVerdict(turn, verdict, offered);

    let context: string | undefined;
    for (;;) {
      if (await this.toolStep.take(turn, offered)) return PAUSED;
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
    return screen ? `${situation}\n\n${screenBlock(screen)}` : situation;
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
  private async conclude(turn: Turn, outcome: TurnEnd | typeof PAUSED): Promise<void> {
    const { driver, identity, totals } = turn;
    try {
      const isOurs = outcome.status === PAUSED.status || (await this.recorder.end(turn, outcome));
      const { status, errorCode } = isOurs ? outcome : await this.recordedOutcome(identity.id);
      const usage = {
        inputTokens: totals.inputTokens,
        outputTokens: totals.outputTokens,
        toolCalls: totals.toolCalls,
      };
      driver.emit({
        type: 'turn.completed',
        data: { turnId: identity.id, status, usage, errorCode },
      });
    } catch (error) {
      logFailure('Recording the end of a turn', error);
      driver.emit({ type: 'error', data: new AssistantError(codeOf(error)).toBody() });
    }
  }

  private async recordedOutcome(turnId: string): Promise<Outcome> {
    const recorded = await this.turns.find(turnId);
    if (recorded === null || recorded.status === 'running')
      throw new Error('The turn has no recorded end.');
    return { status: recorded.status, errorCode: recorded.errorCode };
  }
}

function codeOf(error: unknown): 'assistant-storage-unavailable' | 'assistant-internal-error' {
  return isOutage(error) ? 'assistant-storage-unavailable' : 'assistant-internal-error';
}
