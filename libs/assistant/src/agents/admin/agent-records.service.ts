import { Injectable } from '@nestjs/common';
import { AssistantError, sha256 } from '../../platform/index.js';
import { ToolOffers } from '../../tools/index.js';
import type { AdminAgent, AgentVersion, VersionsQuery } from '../../wire.js';
import { AgentResolver } from '../agent-resolver.service.js';
import { type Agent, settingsOf } from '../agent.js';
import { LiveConfiguration } from '../configuration/live-configuration.service.js';
import { runOf } from '../run/run-settings.js';
import { AgentsRepository } from '../store/agents.repository.js';
import { type AgentEntity, stateOf } from '../store/tables.js';
import { AgentChoices } from './agent-choices.service.js';

/** Agents as an administrator sees them. Each read is fresh, since the last save may be another node's. */
@Injectable()
export class AgentRecords {
  constructor(
    private readonly configuration: LiveConfiguration,
    private readonly resolver: AgentResolver,
    private readonly choices: AgentChoices,
    private readonly offers: ToolOffers,
    private readonly repository: AgentsRepository,
  ) {}

  async list(): Promise<AdminAgent[]> {
    const { agents } = await this.configuration.refresh();
    return agents.flatMap((row) => this.viewOf(row) ?? []);
  }

  /** Also finds an agent that only other nodes' code has, so that any node can stop it. */
  async require(id: string, { evenDeleted = false } = {}): Promise<AgentEntity> {
    const { agents } = await this.configuration.refresh();
    const row = agents.find((agent) => agent.id === id);
    if (row && (evenDeleted || !row.isDeleted)) return row;
    throw new AssistantError('assistant-agent-not-found');
  }

  async versions(id: string, query: VersionsQuery): Promise<AgentVersion[]> {
    await this.require(id, { evenDeleted: true });
    return (await this.repository.findVersions(id, query)).map((row) => ({
      version: row.version,
      change: row.change,
      ...settingsOf({ mcpServerIds: [], ...row.definition, run: runOf(row.definition.run) }),
      isEnabled: row.isEnabled,
      instructionsHash: sha256(row.definition.instructions),
      updatedAt: row.savedAt.toISOString(),
      updatedBy: row.savedBy,
    }));
  }

  requireView(row: AgentEntity): AdminAgent {
    const view = this.viewOf(row);
    if (view === undefined) throw new AssistantError('assistant-agent-not-found');
    return view;
  }

  private viewOf(row: AgentEntity): AdminAgent | undefined {
    const agent = this.resolver.resolve(row);
    if (agent === undefined) return undefined;
    const { id, version, codeVersion, source, hasCodeChanged } = row;
    const code = this.resolver.codeBeneath(row);
    return {
      id,
      version,
      codeVersion,
      source,
      isOverridden: source === 'code' && row.adminDefinition !== null,
      hasCodeChanged,
      code: code ? { ...settingsOf(code), isEnabled: true } : null,
      ...settingsOf(agent),
      isEnabled: row.isEnabled,
      instructionsHash: agent.instructionsHash,
      ...stateOf(row),
      problem: this.choices.problemOf(agent),
      limitation: this.limitationOf(agent),
    };
  }

  private limitationOf(agent: Agent): string | undefined {
    if (agent.run === null) return undefined;
    return this.offers.selectedBy(agent).find(({ limitation }) => limitation)?.limitation;
  }
}
