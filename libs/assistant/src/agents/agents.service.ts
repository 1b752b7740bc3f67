import { Injectable, Logger } from '@nestjs/common';
import {
  type Actor,
  AssistantError,
  DomainEvents,
  Lifecycle,
  localize,
  McpSettings,
  Policies,
} from '../platform/index.js';
import { MCP_CLIENT_ID, ToolOffers } from '../tools/index.js';
import type { AgentSummary } from '../wire.js';
import { AgentResolver } from './agent-resolver.service.js';
import { type Agent, type Lineage, mcpClientAgent, refusalByState } from './agent.js';
import { CodeAgents } from './code-agents.service.js';
import { LiveConfiguration } from './configuration/live-configuration.service.js';
import type { Snapshot } from './store/configuration.repository.js';
import type { AgentEntity } from './store/tables.js';

/** The agents that this node offers. They are kept in memory, so a turn makes no query for them. */
@Injectable()
export class Agents {
  readonly mcpClient: Agent;
  private readonly logger = new Logger('Assistant');
  private byId = new Map<string, Agent>();
  private rows: readonly AgentEntity[] = [];

  constructor(
    private readonly code: CodeAgents,
    private readonly configuration: LiveConfiguration,
    resolver: AgentResolver,
    private readonly policies: Policies,
    private readonly offers: ToolOffers,
    private readonly events: DomainEvents,
    mcp: McpSettings,
    lifecycle: Lifecycle,
  ) {
    this.mcpClient = mcpClientAgent(mcp.options.server?.autonomy ?? 'propose');
    lifecycle.on('prepare', () => this.record());
    configuration.onChange((snapshot, previous) => {
      this.rows = snapshot.agents;
      this.byId = new Map(resolver.offered(this.rows).map((agent) => [agent.id, agent]));
      if (previous) this.announceStops(snapshot, previous);
      events.publish('agentsChanged', null);
    });
  }

  /** In whatever state. */
  get all(): Agent[] {
    return [...this.byId.values()];
  }

  get someRemember(): boolean {
    return this.code.all.some(({ settings }) => settings.memory);
  }

  get(agentId: string): Agent | undefined {
    return this.byId.get(agentId);
  }

  /** The agent that made a call or a proposal, or the stand-in for an MCP client. Never a later agent with the same id. */
  behind({ agentId, agentVersion }: { agentId: string; agentVersion: number }): Agent | undefined {
    const agent = agentId === MCP_CLIENT_ID ? this.mcpClient : this.byId.get(agentId);
    return agent && agentVersion >= agent.firstVersion ? agent : undefined;
  }

  /** What the ids of an agent's threads are made from, also for one that this node lacks. */
  lineageOf(agentId: string): Lineage {
    return this.rows.find(({ id }) => id === agentId) ?? { id: agentId, firstVersion: 1 };
  }

  /**
   * For an agent that this node does not offer, the policies in its stored row apply. A policy or
   * a row that cannot be found admits no one.
   */
  async maySee(actor: Actor, agentId: string): Promise<boolean> {
    const agent = this.byId.get(agentId);
    if (agent) return this.passesAll(actor, [...agent.requiredPolicies, ...agent.viewPolicies]);
    const row = this.rows.find(({ id }) => id === agentId);
    if (row === undefined) return false;
    const recorded = [row.codeDefinition, row.adminDefinition].flatMap((stored) =>
      [stored?.requiredPolicy ?? [], stored?.run?.viewPolicy ?? []].flat(),
    );
    return this.passesAll(actor, recorded);
  }

  mayRun(actor: Actor, { requiredPolicies, viewPolicies, runPolicies }: Agent): Promise<boolean> {
    return this.passesAll(actor, [...requiredPolicies, ...viewPolicies, ...runPolicies]);
  }

  /** The agent, in whatever state, if it exists here and the actor may see it. */
  async require(actor: Actor, agentId: string): Promise<Agent> {
    const agent = this.byId.get(agentId);
    if (agent === undefined) throw new AssistantError('assistant-agent-not-found');
    if (await this.maySee(actor, agentId)) return agent;
    throw new AssistantError('assistant-agent-forbidden');
  }

  /** Goes by what this node knows now, which may be newer than `agent`. */
  expectWorking(agent: Agent): void {
    const refusal = refusalByState(this.behind({ agentId: agent.id, agentVersion: agent.version }));
    if (refusal) throw new AssistantError(refusal);
  }

  /** Also true of one that has been deleted. */
  isStopped(agentId: string): boolean {
    return (this.byId.get(agentId)?.state ?? 'stopped') === 'stopped';
  }

  async summariesFor(actor: Actor, locale: string): Promise<AgentSummary[]> {
    const working = this.all.filter((agent) => !refusalByState(agent));
    const isVisible = await Promise.all(working.map(({ id }) => this.maySee(actor, id)));
    // An agent with `run` is written for the background, unless it is all that there is to chat with.
    const hasChatAgent = this.all.some(({ canChat, run }) => canChat ?? run === null);
    return working
      .filter((_agent, index) => isVisible[index])
      .map((agent) => {
        const { id, version, displayName, description, run } = agent;
        const canMutate = this.offers.selectedBy(agent).some(({ effect }) => effect === 'mutation');
        const summary = {
          id,
          version,
          displayName,
          description,
          canMutate,
          canChat: agent.canChat ?? (run === null || !hasChatAgent),
          suggestions: agent.suggestions?.flatMap((text) => localize(text, locale) ?? []),
          ...(agent.memory && { hasMemory: true as const }),
        };
        return run ? { ...summary, worksOn: run.worksOn } : summary;
      });
  }

  async refresh(): Promise<void> {
    await this.configuration.refresh();
  }

  async passesAll(actor: Actor, policies: readonly string[]): Promise<boolean> {
    for (const policy of new Set(policies)) {
      if (!(await this.policies.passes(actor, policy))) return false;
    }
    return true;
  }

  private async record(): Promise<void> {
    await this.code.record();
    const { agents: rows } = await this.configuration.refresh();
    for (const { id, codeVersion } of this.code.all) {
      const recorded = rows.find((row) => row.id === id)?.codeVersion ?? 0;
      if (recorded <= codeVersion) continue;
      this.logger.warn(
        `The agent "${id}" is version ${codeVersion} in this code, but version ${recorded} is recorded. To roll it back, raise its version.`,
      );
    }
  }

  private announceStops(snapshot: Snapshot, previous: Snapshot): void {
    const known = new Map(previous.agents.map(({ id, stopCount }) => [id, stopCount]));
    for (const { id: agentId, stopCount } of snapshot.agents) {
      if (stopCount > (known.get(agentId) ?? 0)) this.events.publish('agentStopped', { agentId });
    }
  }
}
