import { Injectable, Logger } from '@nestjs/common';
import type { Actor } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { sha256 } from '../core/hash.js';
import { Policies } from '../core/host/policies.service.js';
import { Lifecycle } from '../core/lifecycle.service.js';
import { Settings } from '../core/options/settings.service.js';
import type { AgentSummary } from '../core/wire.js';
import { ToolOffers } from '../tools/catalog/tool-offers.service.js';
import type { AgentEntity } from './agent.entity.js';
import type { Agent, AgentSettings, CodeAgent } from './agent.js';
import { AgentsRepository } from './agents.repository.js';
import { CodeAgents } from './code-agents.service.js';

/** The agents that this node offers. They are kept in memory, so a turn makes no query for them. */
@Injectable()
export class Agents {
  private readonly logger = new Logger('Assistant');
  private readonly byId = new Map<string, Agent>();

  constructor(
    private readonly code: CodeAgents,
    private readonly repository: AgentsRepository,
    private readonly policies: Policies,
    private readonly offers: ToolOffers,
    private readonly settings: Settings,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('prepare', () => this.record());
  }

  private async record(): Promise<void> {
    for (const agent of this.code.all) await this.repository.record(agent);
    const rows = await this.repository.findAll();
    for (const own of this.code.all) {
      const row = rows.find(({ id }) => id === own.id);
      const settings = this.settingsOf(own, row);
      const instructionsHash = sha256(settings.instructions);
      const agent = { ...settings, id: own.id, version: row?.version ?? 1, instructionsHash };
      this.byId.set(own.id, agent);
      if (this.offers.selectedBy(agent).length > this.settings.limits.maxToolsPerAgent) {
        this.logger.warn(
          `The agent "${own.id}" has more tools than maxToolsPerAgent lets it be offered.`,
        );
      }
    }
  }

  /** The agent, if it exists here and the actor may use it. */
  async check(actor: Actor, agentId: string): Promise<Agent | undefined> {
    const agent = this.byId.get(agentId);
    return agent && (await this.policies.passes(actor, agent.requiredPolicy ?? undefined))
      ? agent
      : undefined;
  }

  async require(actor: Actor, agentId: string): Promise<Agent> {
    const agent = await this.check(actor, agentId);
    if (agent) return agent;
    throw new AssistantError(
      this.byId.has(agentId) ? 'assistant-agent-forbidden' : 'assistant-agent-not-found',
    );
  }

  async summariesFor(actor: Actor): Promise<AgentSummary[]> {
    const agents = await Promise.all([...this.byId.keys()].map((id) => this.check(actor, id)));
    return agents.flatMap((agent) => {
      if (agent === undefined) return [];
      const { id, version, displayName, description } = agent;
      const canMutate = this.offers.selectedBy(agent).some(({ effect }) => effect === 'mutation');
      return { id, version, displayName, description, canMutate };
    });
  }

  /** A newer record's texts apply here too, but what the agent may do is for this code to say. */
  private settingsOf(own: CodeAgent, row: AgentEntity | undefined): AgentSettings {
    if (!row?.codeDefinition || (row.codeVersion ?? 0) <= own.codeVersion) return own.settings;
    this.logger.warn(
      `The agent "${own.id}" is version ${own.codeVersion} in this code, but version ${String(row.codeVersion)} is recorded. To roll it back, raise its version.`,
    );
    const { displayName, description, instructions } = row.codeDefinition;
    return { ...own.settings, displayName, description, instructions };
  }
}
