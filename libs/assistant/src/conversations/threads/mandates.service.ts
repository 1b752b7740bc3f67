import { Injectable } from '@nestjs/common';
import { type Agent, Agents, worksOn } from '../../agents/index.js';
import { type ResolvedSubject, type SubjectReference, Subjects } from '../../governance/index.js';
import { type Actor, Actors, agentActor, AssistantError, Policies } from '../../platform/index.js';
import {
  ACTOR_UNAVAILABLE,
  askTool,
  type Authority,
  type CatalogTool,
  type Mandate,
  NOT_AUTHORIZED,
  STALE,
  type ToolCall,
  ToolCatalog,
  ToolOffers,
  type ToolOutcome,
} from '../../tools/index.js';
import type { GrantSource } from '../../wire.js';
import { memoryTool } from '../store/working-memory.service.js';

export const MAX_HAND_OFF_DEPTH = 2;

export const SEARCH_TOOL_ID = 'assistant.tools.search';

export const KNOWLEDGE_TOOL_ID = 'assistant.knowledge.search';
export const READ_FILE_TOOL_ID = 'assistant.files.read';
export const REMEMBER_TOOL_ID = 'assistant.person.remember';
export const FORGET_TOOL_ID = 'assistant.person.forget';

export function handOffToolId(agentId: string): string {
  return `assistant.handoff.${agentId}`;
}

interface ThreadWork {
  hasFiles?: boolean;
  tenantId: string;
  about: ResolvedSubject;
  /** The person whose rights come first, if there is one. */
  initiator?: Actor;
  isUnattended: boolean;
  mayAsk: boolean;
  /** How many hand-offs led to it. */
  depth: number;
}

/** Works out with whose rights an agent acts. Nothing is kept, so each answer is current. */
@Injectable()
export class Mandates {
  constructor(
    private readonly agents: Agents,
    private readonly actors: Actors,
    private readonly policies: Policies,
    private readonly subjects: Subjects,
    private readonly catalog: ToolCatalog,
    private readonly offers: ToolOffers,
  ) {}

  async forChat(
    agent: Agent,
    actor: Actor,
    { hasFiles = false, remembers = agent.memory === true } = {},
  ): Promise<Mandate> {
    const own = this.find([
      ...readingToolIds(agent, hasFiles),
      ...(remembers ? [REMEMBER_TOOL_ID, FORGET_TOOL_ID] : []),
    ]);
    const tools = [...own, ...(await this.offers.offeredTo(agent, actor))];
    return { authorities: [{ source: null, actor, tools }], offered: tools };
  }

  /** `accountableOwnerId` is absent if the person or account that answers for the work cannot be found. */
  async forThread(agent: Agent, work: ThreadWork): Promise<Mandate> {
    const self = {
      ...agentActor(agent.id, work.tenantId),
      name: agent.displayName,
      divisionId: work.about.subject.divisionId,
    };
    const accountable = await this.accountableFor(agent, work, self);
    const authorities: Authority[] = [];
    if (work.initiator)
      authorities.push(await this.authorityOf(agent, work.initiator, 'initiator'));
    if (accountable && accountable !== self) {
      const lent = await this.authorityOf(agent, accountable, 'accountable');
      // A consultation runs with the asker's rights, so a person may not start one with the account's.
      authorities.push(
        work.initiator ? without(lent, ({ consulted }) => consulted !== undefined) : lent,
      );
    }
    const granted = await this.offers.filtered(this.grantedTo(agent, work), agent, self);
    const own = this.ownToolsOf(agent, work);
    const offered = new Set([...own, ...authorities.flatMap(({ tools }) => tools), ...granted]);
    return {
      authorities: [...authorities, { source: 'agent', actor: self, tools: [...own, ...granted] }],
      offered: [...offered],
      confinedTo: work.about,
      accountableOwnerId: accountable?.id,
    };
  }

  /** Only the asker's own rights, without the tools that would write in another thread. */
  async forConsultation(agent: Agent, asker: Actor, about: ResolvedSubject): Promise<Mandate> {
    const authority = without(
      await this.authorityOf(agent, asker, 'initiator'),
      ({ consulted }) => consulted?.kind === 'request',
    );
    const tools = [...this.find(readingToolIds(agent, false)), ...authority.tools];
    return { authorities: [{ ...authority, tools }], offered: tools, confinedTo: about };
  }

  /** For a stored call, or why it cannot run. `present` is someone who is making a request now. */
  async forCall(call: ToolCall, present?: Actor): Promise<Mandate | ToolOutcome> {
    const { thread, tenantId, grantSource } = call;
    const agent = this.agents.behind(call);
    if (agent === undefined) return NOT_AUTHORIZED;
    let person: Actor | undefined;
    if (grantSource === null || grantSource === 'initiator') {
      person =
        present?.id === call.actorId
          ? present
          : await this.findActor(call.actorId, tenantId, call.divisionId);
      if (person === undefined) return ACTOR_UNAVAILABLE;
      if (!(await this.mayUse(person, agent))) return NOT_AUTHORIZED;
    }
    if (thread === null) return person ? this.forChat(agent, person) : NOT_AUTHORIZED;
    if (!worksOn(agent.run, thread.subject)) return NOT_AUTHORIZED;
    const subject = await this.subjects.load(thread.subject, tenantId || undefined);
    if (subject === undefined) return STALE;
    const about = { type: thread.subject.type, subject };
    if (thread.consultation && person && !(await this.mayStillAsk(person, agent, thread.subject)))
      return NOT_AUTHORIZED;
    return this.forThread(agent, {
      tenantId,
      about,
      initiator: person,
      isUnattended: thread.isUnattended,
      mayAsk: false,
      depth: 0,
    });
  }

  /** Someone who is not making a request, if the directory knows them and they may use the agent. */
  async findInitiator(
    agent: Agent,
    actorId: string,
    tenantId: string,
    about: ResolvedSubject,
  ): Promise<Actor | undefined> {
    const actor = await this.findActor(actorId, tenantId, about.subject.divisionId);
    return actor && (await this.mayUse(actor, agent)) ? actor : undefined;
  }

  /** Checked here because a tool that names no subject does not check the asker's role itself. */
  private async mayStillAsk(
    asker: Actor,
    agent: Agent,
    subject: SubjectReference,
  ): Promise<boolean> {
    return (
      (await this.agents.maySee(asker, agent.id)) &&
      (await this.subjects.check(asker, subject, 'participant')) !== undefined
    );
  }

  private async mayUse(actor: Actor, agent: Agent): Promise<boolean> {
    return (
      (await this.policies.hasAccess(actor)) &&
      (await this.agents.passesAll(actor, agent.requiredPolicies))
    );
  }

  private async findActor(
    id: string,
    tenantId: string,
    divisionId?: string | null,
  ): Promise<Actor | undefined> {
    try {
      return await this.actors.find({
        id,
        tenantId: tenantId || undefined,
        divisionId: divisionId ?? undefined,
      });
    } catch {
      throw new AssistantError('assistant-storage-unavailable', {
        message: 'The actor directory does not answer at the moment.',
      });
    }
  }

  private async accountableFor(
    { run }: Agent,
    { tenantId, about: { subject } }: ThreadWork,
    self: Actor,
  ): Promise<Actor | undefined> {
    if (run === null || run.accountability.kind === 'agent') return self;
    const id =
      run.accountability.kind === 'service-account'
        ? run.accountability.actorId
        : subject.responsibleActorId;
    return id === undefined ? undefined : this.findActor(id, tenantId, subject.divisionId);
  }

  private async authorityOf(agent: Agent, actor: Actor, source: GrantSource): Promise<Authority> {
    const tools = await this.offers.offeredTo({ ...agent, allowQuestions: false }, actor);
    return { source, actor, tools };
  }

  private grantedTo(agent: Agent, { isUnattended }: ThreadWork): CatalogTool[] {
    const grants = (agent.run?.grants ?? []).filter(
      ({ triggerOnly }) => isUnattended || !triggerOnly,
    );
    return this.offers
      .selectedBy(agent)
      .filter(
        ({ id, allowAgentGrant }) => allowAgentGrant && grants.some(({ toolId }) => toolId === id),
      );
  }

  private ownToolsOf(agent: Agent, { mayAsk, depth, hasFiles = false }: ThreadWork): CatalogTool[] {
    const mayHandOff = agent.autonomy !== 'observe' && depth < MAX_HAND_OFF_DEPTH;
    return this.find([
      ...(agent.allowQuestions && mayAsk ? [askTool.id] : []),
      memoryTool.id,
      ...readingToolIds(agent, hasFiles),
      ...(mayHandOff ? (agent.run?.handOffTo ?? []).map(handOffToolId) : []),
    ]);
  }

  private find(ids: string[]): CatalogTool[] {
    return ids.flatMap((id) => this.catalog.get(id) ?? []);
  }
}

function readingToolIds({ knowledge = [] }: Agent, hasFiles: boolean): string[] {
  return [
    ...(knowledge.length > 0 ? [KNOWLEDGE_TOOL_ID] : []),
    ...(hasFiles ? [READ_FILE_TOOL_ID] : []),
  ];
}

function without(authority: Authority, isLeftOut: (tool: CatalogTool) => boolean): Authority {
  return { ...authority, tools: authority.tools.filter((tool) => !isLeftOut(tool)) };
}
