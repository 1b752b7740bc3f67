import { Injectable } from '@nestjs/common';
import { type Agent, AgentEntity, Agents, LiveConfiguration } from '../../agents/index.js';
import type { Fault } from '../../governance/index.js';
import { Actors, AssistantError, Languages, Settings } from '../../platform/index.js';
import { type SuppliedTool, ToolCatalog, type ToolSource } from '../../tools/index.js';
import type { AdminConsultation, ConsultationRoute } from '../../wire.js';
import { ConsultationRules, withLimits } from './consultation-rules.service.js';
import { toolsOf } from './consultation-tools.js';

export interface KnownConsultation extends Omit<AdminConsultation, 'selectedBy'> {
  /** `null` for one that the code defines. */
  dataVersion: number | null;
}

/** The consultations as this node knows them. They are part of the configuration, so a turn makes no query for them. */
@Injectable()
export class KnownConsultations implements ToolSource {
  readonly name = 'consultation';
  private byAgent = new Map<string, KnownConsultation[]>();

  constructor(
    private readonly agents: Agents,
    private readonly rules: ConsultationRules,
    private readonly actors: Actors,
    private readonly catalog: ToolCatalog,
    private readonly settings: Settings,
    private readonly languages: Languages,
    configuration: LiveConfiguration,
  ) {
    configuration.onChange(({ agents: rows }) => this.load(rows));
  }

  /** Also those that are out of effect. The code's come first. */
  of(agentId: string): KnownConsultation[] {
    return this.byAgent.get(agentId) ?? [];
  }

  inEffect(agentId: string, subjectType: string): KnownConsultation | undefined {
    return this.of(agentId).find(
      (each) => each.subjectType === subjectType && each.problems.length === 0,
    );
  }

  listTools(): SuppliedTool[] {
    const { maxMessageChars } = this.settings.limits;
    return [...this.byAgent].flatMap(([agentId, consultations]) => {
      const agent = this.agents.get(agentId);
      const inEffect = consultations.filter(({ problems }) => problems.length === 0);
      return agent
        ? inEffect.flatMap((each) => toolsOf(agent, each, maxMessageChars, this.languages))
        : [];
    });
  }

  private load(rows: AgentEntity[]): void {
    this.byAgent = new Map();
    for (const row of rows) {
      const agent = this.agents.get(row.id);
      if (agent) this.byAgent.set(row.id, [...this.inCode(agent, row), ...this.inData(agent, row)]);
    }
    this.catalog.loadFrom(this);
  }

  /** An override may have narrowed what the agent works on. */
  private inCode(agent: Agent, row: AgentEntity): KnownConsultation[] {
    const { consultations = [], codeVersion: version = 0 } = this.rules.codeOf(agent.id) ?? {};
    return consultations.map((given) =>
      this.complete(row, {
        ...withLimits(given),
        policy: given.policy ?? null,
        version,
        dataVersion: null,
        problems: [...this.rules.faultsOf(agent.run, given.subjectType, given)].map(toSentence),
      }),
    );
  }

  private inData(agent: Agent, row: AgentEntity): KnownConsultation[] {
    const ceiling = this.rules.ceilingFor(agent);
    const inCode = this.rules.codeOf(agent.id)?.consultations ?? [];
    return Object.entries(row.dataConsultations).map(([subjectType, given]) => {
      const problems = ceiling
        ? this.rules.faultsOfData(agent, subjectType, given, ceiling).map(toSentence)
        : [this.rules.refusalFor(agent).message];
      if (inCode.some((each) => each.subjectType === subjectType))
        problems.push(new AssistantError('assistant-consultation-in-code').message);
      return this.complete(row, {
        ...withLimits(given, ceiling),
        subjectType,
        policy: given.policy ?? null,
        dataVersion: given.version,
        problems,
      });
    });
  }

  private complete(
    { closedRoutes }: AgentEntity,
    consultation: Omit<KnownConsultation, 'effectiveRoutes'>,
  ): KnownConsultation {
    const { subjectType, routes, problems } = consultation;
    const closed = Object.hasOwn(closedRoutes, subjectType) ? closedRoutes[subjectType] : [];
    // Without a directory, the asker's rights are not known when someone else approves.
    const works = (route: ConsultationRoute): boolean =>
      route !== 'subject-asker-rights' || this.actors.hasDirectory;
    const effectiveRoutes =
      problems.length > 0 ? [] : routes.filter((route) => works(route) && !closed?.includes(route));
    return { ...consultation, effectiveRoutes };
  }
}

function toSentence({ field, clause }: Fault): string {
  return `Its ${field} ${clause}.`;
}
