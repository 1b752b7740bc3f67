import { Injectable } from '@nestjs/common';
import { type Demand, ModelAllowances, type Spend } from '../governance/index.js';
import {
  ChatModels,
  fillsAllowance,
  type ModelRequest,
  type ModelUsage,
  type ToolOffer,
  type UsageEstimate,
} from '../models/index.js';
import { cut, scopeOf, Settings } from '../platform/index.js';
import type { Composed } from './prompt/compose.js';
import { type Fitting, promptRoomIn } from './prompt/fitting.js';
import type { TurnEnd } from './store/tables.js';
import { TurnImages } from './turn-images.service.js';
import { CANCELLED, failed, type Turn } from './turn.js';

function spendOf({ inputTokens, outputTokens, cost }: ModelUsage): Spend {
  return { tokens: inputTokens + outputTokens, cost };
}

function demandOf({ prompt, answer, costPerAnswerToken }: UsageEstimate): Demand {
  return {
    prompt: spendOf(prompt),
    leastAnswerTokens: answer.least,
    mostAnswerTokens: answer.most,
    costPerAnswerToken,
  };
}

/** The half of the loop that asks the model, within the payer's budgets. */
@Injectable()
export class ModelStep {
  constructor(
    private readonly models: ChatModels,
    private readonly allowances: ModelAllowances,
    private readonly images: TurnImages,
    private readonly settings: Settings,
  ) {}

  /** Gives the turn's end, or nothing when the model has asked for tools. */
  async take(turn: Turn, fitting: Fitting): Promise<TurnEnd | undefined> {
    const room = (): number => promptRoomIn(this.models.windowOf(turn.driver.agent.chatProfile));
    for (;;) {
      const request = this.requestFor(turn, fitting.within(room()), fitting.tools);
      if (this.models.takesImages(request.profile))
        request.imageBytes = await this.images.bytesFor(turn, request.transcript);
      const end = await this.ask(turn, request);
      if (end?.errorCode !== 'assistant-context-too-long' || !fitting.afterOverflow(room()))
        return end;
    }
  }

  private async ask(turn: Turn, request: ModelRequest): Promise<TurnEnd | undefined> {
    const shownBefore = turn.answerText.length;
    const { payer, isBackground } = turn.driver;
    const made = await this.allowances.spend({
      payer,
      signal: turn.signal,
      demand: () => ({ ...demandOf(this.models.estimate(request)), isBackground }),
      make: async (allowance) => ({
        reply: await this.models.call({ ...request, maxAnswerTokens: allowance.answerTokens }),
        allowance,
      }),
      spendOf: ({ reply }) => (reply.isFree ? undefined : spendOf(reply.usage)),
    });
    if (made === 'spent') return failed('assistant-budget-exhausted');
    if (made === 'aborted') return turn.stoppedAs ?? CANCELLED;

    const { reply, allowance } = made;
    turn.totals.inputTokens += reply.usage.inputTokens;
    turn.totals.outputTokens += reply.usage.outputTokens;
    turn.totals.cost += reply.usage.cost;

    if (turn.stoppedAs?.errorCode === 'assistant-answer-too-long') return turn.stoppedAs;
    switch (reply.outcome) {
      case 'answered':
        return { status: 'completed', errorCode: turn.outOfCalls };
      case 'cut-off':
        if (allowance.isLast && fillsAllowance(reply.usage, allowance.answerTokens))
          return failed('assistant-budget-exhausted');
        // A model can spend all that it has on reasoning.
        if (!/\S/.test(turn.answerText.slice(shownBefore)))
          return failed('assistant-answer-cut-off');
        return { status: 'completed', errorCode: 'assistant-answer-cut-off' };
      case 'calls-tools':
        turn.addStep(reply.step);
        return undefined;
      case 'aborted':
        return turn.stoppedAs ?? CANCELLED;
      case 'failed':
        return failed(reply.code);
    }
  }

  private requestFor(turn: Turn, composed: Composed, tools: readonly ToolOffer[]): ModelRequest {
    const { agent, instructions, limits } = turn.driver;
    let room = this.settings.limits.maxAnswerChars - turn.answerText.length;
    return {
      profile: agent.chatProfile,
      instructions: instructions.text,
      ...composed,
      scope: scopeOf(turn.driver.caller.actor),
      onThinking: () =>
        turn.emit({
          type: 'message.thinking',
          data: { messageId: turn.identity.assistantMessageId },
        }),
      tools,
      mayCallTools: turn.outOfCalls === null,
      signal: turn.signal,
      timeoutMs: limits?.timeoutMs,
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
