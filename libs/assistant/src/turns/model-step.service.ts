import { Injectable } from '@nestjs/common';
import { logFailure } from '../core/log-failure.js';
import { Settings } from '../core/options/settings.service.js';
import { cut } from '../core/text.js';
import { Budgets, type Spend } from '../ledgers/budgets.repository.js';
import { ChatModels } from '../models/chat-models.service.js';
import type { ModelRequest, ModelUsage, ToolOffer } from '../models/model-call.js';
import type { TurnEnd } from './turn.entity.js';
import { CANCELLED, failed, type Turn } from './turn.js';

function spendOf({ inputTokens, outputTokens, cost }: ModelUsage): Spend {
  return { tokens: inputTokens + outputTokens, cost };
}

/** The half of the loop that asks the model, within the payer's budgets. */
@Injectable()
export class ModelStep {
  constructor(
    private readonly models: ChatModels,
    private readonly budgets: Budgets,
    private readonly settings: Settings,
  ) {}

  /** Gives the turn's end, or nothing when the model has asked for tools. */
  async take(
    turn: Turn,
    context: string,
    tools: readonly ToolOffer[],
  ): Promise<TurnEnd | undefined> {
    const request = this.requestFor(turn, context, tools);
    const reservation = await this.budgets.reserveModelCall(turn.driver.payer, () => {
      const { least, expected } = this.models.estimate(request);
      return { least: spendOf(least), expected: spendOf(expected) };
    });
    if (reservation === undefined) return failed('assistant-budget-exhausted');

    const reply = await this.models.call(request);
    turn.totals.inputTokens += reply.usage.inputTokens;
    turn.totals.outputTokens += reply.usage.outputTokens;
    turn.totals.cost += reply.usage.cost;
    await reservation.settle(spendOf(reply.usage)).catch((error: unknown) => {
      // The reservation then stands as the charge, which is no reason to lose the answer.
      logFailure('Settling a budget', error);
    });

    if (turn.stoppedAs?.errorCode === 'assistant-answer-too-long') return turn.stoppedAs;
    switch (reply.outcome) {
      case 'answered':
        return { status: 'completed', errorCode: turn.outOfCalls };
      case 'calls-tools':
        turn.addStep(reply.step);
        return undefined;
      case 'aborted':
        return turn.stoppedAs ?? CANCELLED;
      case 'refused':
        return failed('assistant-model-refused');
      case 'unavailable':
        return { ...failed('assistant-model-unavailable'), isFailurePermanent: reply.isPermanent };
    }
  }

  private requestFor(turn: Turn, context: string, tools: readonly ToolOffer[]): ModelRequest {
    const { agent, instructions, history } = turn.driver;
    let room = this.settings.limits.maxAnswerChars - turn.answerChars;
    return {
      profile: agent.chatProfile,
      instructions: instructions.text,
      context,
      transcript: [...history, ...turn.checkpoint.entries],
      tools,
      mayCallTools: turn.outOfCalls === null,
      signal: turn.signal,
      onText: (text) => {
        if (turn.stoppedAs) return;
        const kept = cut(text, Math.max(room, 0));
        room -= text.length;
        if (kept !== '') turn.say(kept);
        if (room < 0) turn.stop(failed('assistant-answer-too-long'));
      },
    };
  }
}
