import { z } from 'zod';
import { Agents, PreferencesRepository } from '../agents/index.js';
import { WebPush } from '../governance/index.js';
import { AnswersWhenOff, AssistantController, CurrentCaller, Endpoint } from '../http/index.js';
import { type Actor, type Caller, isOutage, Policies, Settings } from '../platform/index.js';
import {
  type AgentSummary,
  agentSummarySchema,
  type AssistantStatus,
  assistantStatusSchema,
} from '../wire.js';

@AssistantController('Chat')
export class StatusController {
  constructor(
    private readonly agents: Agents,
    private readonly policies: Policies,
    private readonly preferences: PreferencesRepository,
    private readonly push: WebPush,
    private readonly settings: Settings,
  ) {}

  @Endpoint('GET status', {
    id: 'getStatus',
    summary: 'Whether the assistant is on, and what the caller may use.',
    answers: { 200: assistantStatusSchema },
  })
  @AnswersWhenOff()
  async status(@CurrentCaller() { actor, locale }: Caller): Promise<AssistantStatus> {
    const { enabled, hubPath, limits } = this.settings;
    if (!enabled) return { enabled, agents: [] };
    const { maxMessageChars, maxToolCallsPerTurn, maxFileBytes } = limits;
    return {
      enabled,
      actor: { id: actor.id, tenantId: actor.tenantId ?? null },
      agents: await this.agents.summariesFor(actor, locale),
      limits: { maxMessageChars, maxToolCallsPerTurn, maxFileBytes },
      language: await this.languageOf(actor),
      canAdminister: await this.policies.canAdminister(actor),
      hubPath,
      pushPublicKey: this.push.publicKey,
    };
  }

  @Endpoint('GET agents', {
    id: 'listAgents',
    summary: 'The agents that the caller may use.',
    answers: { 200: z.array(agentSummarySchema) },
  })
  list(@CurrentCaller() { actor, locale }: Caller): Promise<AgentSummary[]> {
    return this.agents.summariesFor(actor, locale);
  }

  /** Nothing else in the status needs the database, and a screen should open while that is away. */
  private async languageOf(actor: Actor): Promise<string | undefined> {
    try {
      return (await this.preferences.find(actor)).language;
    } catch (error) {
      if (isOutage(error)) return undefined;
      throw error;
    }
  }
}
