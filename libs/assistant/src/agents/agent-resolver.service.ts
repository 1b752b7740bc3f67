import { Injectable } from '@nestjs/common';
import { sha256 } from '../platform/index.js';
import type { Agent, CodeSettings, StoredSettings } from './agent.js';
import { commonSelectors, lowerAutonomy, runWithin } from './ceiling.js';
import { ChatProfiles } from './chat-profiles.service.js';
import { CodeAgents } from './code-agents.service.js';
import { DEFAULT_RUN, runOf } from './run/run-settings.js';
import { ServiceAccounts } from './run/service-accounts.service.js';
import { type AgentEntity, stateOf } from './store/tables.js';

/** Combines a stored agent with this node's code, which may be older or newer than the stored one. */
@Injectable()
export class AgentResolver {
  constructor(
    private readonly code: CodeAgents,
    private readonly profiles: ChatProfiles,
    private readonly accounts: ServiceAccounts,
  ) {}

  /** The code's agents come first and in the code's order, since clients start with the first. */
  offered(rows: readonly AgentEntity[]): Agent[] {
    const own = this.code.all.flatMap(({ id }) => rows.filter((row) => row.id === id));
    return [...new Set([...own, ...rows])]
      .flatMap((row) => this.resolve(row) ?? [])
      .filter(({ chatProfile }) => this.profiles.has(chatProfile));
  }

  /** Nothing for an agent that was deleted, or that only other code defines. */
  resolve(row: AgentEntity): Agent | undefined {
    const code = this.codeBeneath(row);
    const settings = code ? this.withinCeiling(row.adminDefinition, code) : this.ownSettings(row);
    if (settings === undefined) return undefined;
    // In a rolling deploy the record may name a policy that this node's code does not know yet.
    const layers = [code, row.codeDefinition, settings];
    return {
      ...settings,
      id: row.id,
      firstVersion: row.firstVersion,
      version: row.version,
      instructionsHash: sha256(settings.instructions),
      state: stateOf(row).state,
      requiredPolicies: namesOf(layers.map((layer) => layer?.requiredPolicy)),
      viewPolicies: namesOf(layers.map((layer) => layer?.run?.viewPolicy)),
      runPolicies: namesOf(layers.map((layer) => layer?.run?.runPolicy)),
    };
  }

  /** The code's settings. The texts come from a newer stored version if there is one, but the permissions never do. */
  codeBeneath(row: AgentEntity): CodeSettings | undefined {
    const own = this.code.all.find(({ id }) => id === row.id);
    if (!own || !row.codeDefinition || (row.codeVersion ?? 0) <= own.codeVersion) {
      return own?.settings;
    }
    const { displayName, description, instructions } = row.codeDefinition;
    return { ...own.settings, displayName, description, instructions };
  }

  /** An admin agent's settings. It loses the rights of a service account that the code does not list. */
  private ownSettings(row: AgentEntity): CodeSettings | undefined {
    if (row.source !== 'admin' || row.isDeleted || row.adminDefinition === null) return undefined;
    const run = runOf(row.adminDefinition.run);
    if (run && !this.accounts.allow(run.accountability))
      run.accountability = DEFAULT_RUN.accountability;
    return { mcpServerIds: [], ...row.adminDefinition, allowQuestions: false, run };
  }

  /** The override was within the ceiling when it was saved, but a deploy may have lowered that. */
  private withinCeiling(override: StoredSettings | null, code: CodeSettings): CodeSettings {
    if (override === null) return code;
    const { chatProfile, toolSelectors, autonomy, requiredPolicy, run } = override;
    return {
      mcpServerIds: [],
      ...override,
      chatProfile: this.profiles.has(chatProfile) ? chatProfile : code.chatProfile,
      toolSelectors: commonSelectors(toolSelectors, code.toolSelectors),
      autonomy: lowerAutonomy(autonomy, code.autonomy),
      requiredPolicy: requiredPolicy ?? code.requiredPolicy,
      allowQuestions: code.allowQuestions,
      summarize: code.summarize,
      plans: code.plans,
      knowledge: code.knowledge,
      memory: code.memory,
      pageActions: code.pageActions,
      suggestions: code.suggestions,
      canChat: code.canChat,
      run: code.run && run !== null ? runWithin(code.run, { ...code.run, ...run }) : null,
    };
  }
}

function namesOf(policies: (string | null | undefined)[]): string[] {
  return [...new Set(policies)].filter((name) => typeof name === 'string');
}
