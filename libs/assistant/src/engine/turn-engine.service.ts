import { Injectable } from '@nestjs/common';
import {
  AssistantError,
  DomainEvents,
  isOutage,
  logFailure,
  Settings,
  traced,
} from '../platform/index.js';
import { ToolCatalog } from '../tools/index.js';
import { ActiveTurns } from './active-turns.service.js';
import { addCitedSources } from './citations.js';
import type { Stop, TurnOutcome } from './journal.js';
import { ModelStep } from './model-step.service.js';
import { withPageActions } from './page-actions.js';
import { type Resumption, Resumptions } from './resumptions.service.js';
import { ToolSearch } from './search/tool-search.service.js';
import type { TurnEnd } from './store/tables.js';
import { ToolStep } from './tool-step.service.js';
import { completion, publishEvent } from './turn-events.js';
import { AGENT_STOPPED, CANCELLED, failed, type Turn, TurnFailure } from './turn.js';

/** The one loop of model and tools. A turn's state is on its `Turn`, and goes to its `Journal`. */
@Injectable()
export class TurnEngine {
  constructor(
    private readonly modelStep: ModelStep,
    private readonly toolStep: ToolStep,
    private readonly search: ToolSearch,
    private readonly catalog: ToolCatalog,
    private readonly resumptions: Resumptions,
    private readonly active: ActiveTurns,
    private readonly events: DomainEvents,
    private readonly settings: Settings,
  ) {}

  /** Runs a turn whose start, or `resumption`, is committed, so that others can follow and cancel it. */
  start(turn: Turn, resumption?: Resumption): Promise<void> {
    const { id: turnId, userMessageId, assistantMessageId } = turn.identity;
    turn.onEvent = this.publisherFor(turn);
    const running = this.active.track(turn, async () => {
      const { status } = await this.run(turn, resumption);
      if (status === 'completed') turn.driver.onCompleted?.(turn);
    });
    const { replaced } = turn.driver;
    const ids = { turnId, userMessageId, assistantMessageId };
    turn.emit({ type: 'turn.started', data: replaced ? { ...ids, replaced } : ids });
    return running;
  }

  /** Runs a turn that has no row, until it ends or its agent's kill switch is used. */
  startUnstored(turn: Turn): Promise<TurnOutcome> {
    return this.active.trackUnstored(turn, () => this.run(turn));
  }

  /** Resolves after the turn's final event, which is always sent. It never rejects. */
  run(turn: Turn, resumption?: Resumption): Promise<TurnOutcome> {
    return traceTurn(turn, async () => {
      const stop = await this.withinLimits(turn, () => this.loop(turn, resumption)).catch(endAfter);
      return conclude(turn, stop);
    });
  }

  private async loop(turn: Turn, resumption?: Resumption): Promise<Stop> {
    if (resumption) await this.resumptions.apply(turn, resumption);
    const given = withPageActions(turn, await turn.driver.brief(), this.catalog);
    const briefing = this.search.prepare(turn, given);
    for (;;) {
      const pause = await this.toolStep.take(turn, briefing);
      if (pause) return pause;
      const fitting = await turn.gatherContext(briefing);
      const end = turn.stoppedAs ?? (await this.modelStep.take(turn, fitting));
      addCitedSources(turn);
      if (end) return end;
    }
  }

  /** A method of its own, because V8 would keep a closure that is assigned inline, and with it the turn, until a full collection. */
  private publisherFor(turn: Turn): Turn['onEvent'] {
    return (event, toolId) =>
      publishEvent(this.events, turn.identity, turn.sequence, event, toolId);
  }

  private async withinLimits<T>(turn: Turn, work: () => Promise<T>): Promise<T> {
    const { signal, limits } = turn.driver;
    const timeoutMs = limits?.timeoutMs ?? this.settings.limits.turnTimeoutMs;
    const cancel = (): void => turn.stop(CANCELLED);
    const timeOut = (): void => turn.stop(failed('assistant-turn-timeout'));
    const timer = setTimeout(timeOut, Math.max(0, turn.startedAt + timeoutMs - performance.now()));
    signal?.addEventListener('abort', cancel);
    if (signal?.aborted) cancel();
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }
}

/** The final event follows the commit, so whoever has seen it finds the conversation free. */
async function conclude(turn: Turn, stop: Stop): Promise<TurnOutcome> {
  try {
    const outcome = await turn.journal.finish(stop);
    // A turn that pauses or is queued has sent its final event already, with `commitAndEmit`.
    if (!turn.hasEnded) turn.emit(completion(turn.identity.id, turn.totals, outcome));
    return outcome;
  } catch (error) {
    logFailure('Recording the end of a turn', error);
    turn.emit({ type: 'error', data: new AssistantError(codeOf(error)).toBody() });
    return failed(codeOf(error));
  }
}

function endAfter(error: unknown): TurnEnd {
  if (error instanceof TurnFailure) return failed(error.code);
  if (error instanceof AssistantError && error.code === 'assistant-subject-unavailable')
    return failed(error.code);
  if (error instanceof AssistantError && error.code === 'assistant-agent-stopped')
    return AGENT_STOPPED;
  logFailure('A turn', error);
  return failed(codeOf(error));
}

function codeOf(error: unknown): 'assistant-storage-unavailable' | 'assistant-internal-error' {
  return isOutage(error) ? 'assistant-storage-unavailable' : 'assistant-internal-error';
}

/** A span ends at a pause, since that may last for days and end on another node. */
function traceTurn(
  { identity, driver, journal, totals }: Turn,
  work: () => Promise<TurnOutcome>,
): Promise<TurnOutcome> {
  const { inputTokens, outputTokens } = totals;
  return traced(
    {
      name: `invoke_agent ${identity.agentId}`,
      duration: 'turnDuration',
      labels: {
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.agent.name': identity.agentId,
        'nest_assistant.turn.kind': journal.traced.kind,
      },
      details: {
        'gen_ai.agent.version': String(identity.agentVersion),
        'gen_ai.conversation.id': journal.traced.conversationId,
        'nest_assistant.turn.id': identity.id,
        'nest_assistant.channel': driver.caller.channel,
      },
    },
    work,
    ({ status, errorCode }) => ({
      // A run that is queued again has a code if a fault was the cause.
      errorType: status === 'failed' || status === 'queued' ? (errorCode ?? undefined) : undefined,
      labels: { 'nest_assistant.turn.status': status },
      details: {
        'gen_ai.usage.input_tokens': totals.inputTokens - inputTokens,
        'gen_ai.usage.output_tokens': totals.outputTokens - outputTokens,
      },
    }),
  );
}
