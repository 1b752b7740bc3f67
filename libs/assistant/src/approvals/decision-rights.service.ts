import { Injectable } from '@nestjs/common';
import { refusalByState } from '../agents/agent.js';
import { Agents } from '../agents/agents.service.js';
import { type Actor, tenantKey } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { Policies } from '../core/host/policies.service.js';
import { thoseThat } from '../core/those-that.js';
import type { RefusalCode, Role } from '../core/wire.js';
import { isAtLeast } from '../subjects/subject.js';
import { Subjects } from '../subjects/subjects.service.js';
import { isPersonal, type StoredProposal, subjectOfProposal } from './proposal.entity.js';

export type Judged = Pick<
  StoredProposal,
  | 'tenantId'
  | 'origin'
  | 'mode'
  | 'ownerId'
  | 'agentId'
  | 'subjectType'
  | 'subjectId'
  | 'initiatorIds'
  | 'policy'
  | 'decisions'
  | 'consultation'
>;

/** Where someone stands towards a proposal that they may see. */
export interface Judgement<Given extends Judged = Judged> {
  proposal: Given;
  role?: Role;

  /** Why they are not among its deciders. */
  refusal:
    | 'assistant-approval-policy-denied'
    | 'assistant-four-eyes-required'
    | 'assistant-consult-asker-decides'
    | null;
  /** That, or else why they cannot decide it at the moment. */
  obstacle: RefusalCode | null;
}

/** What is true of an actor now, asked once however many proposals there are. */
interface Facts {
  roleOn(proposal: Judged): Role | undefined;
  passedPolicies: string[];
  visibleAgentIds: string[];
}

/** The one check on who may see a proposal, and who may decide it. */
@Injectable()
export class DecisionRights {
  constructor(
    private readonly subjects: Subjects,
    private readonly policies: Policies,
    private readonly agents: Agents,
  ) {}

  /** `undefined` if the proposal does not exist for the actor. */
  async judge<Given extends Judged>(
    actor: Actor,
    proposal: Given,
  ): Promise<Judgement<Given> | undefined> {
    return (await this.judgeAll(actor, [proposal]))[0];
  }

  /** Throws unless the actor is among its deciders. */
  async expectDecider(actor: Actor, proposal: Judged): Promise<void> {
    const judgement = await this.judge(actor, proposal);
    if (judgement === undefined) throw new AssistantError('assistant-approval-not-found');
    if (judgement.refusal) throw new AssistantError(judgement.refusal);
  }

  /** Leaves out those that do not exist for the actor. It asks each type's resolver once. */
  async judgeAll<Given extends Judged>(
    actor: Actor,
    proposals: Given[],
  ): Promise<Judgement<Given>[]> {
    const near = proposals.filter(
      ({ tenantId, origin, mode, ownerId }) =>
        tenantId === tenantKey(actor) &&
        (origin !== 'chat' || mode === 'deferred' || ownerId === actor.id),
    );
    const facts = await this.factsOf(actor, near);
    return near.flatMap((proposal) => this.weigh(actor, proposal, facts) ?? []);
  }

  private weigh<Given extends Judged>(
    actor: Actor,
    proposal: Given,
    facts: Facts,
  ): Judgement<Given> | undefined {
    const { policy, agentId } = proposal;
    const role = facts.roleOn(proposal);
    const isInitiator = proposal.initiatorIds.includes(actor.id);
    const isAdmitted = policy.approvers.some((rule) => {
      if ('role' in rule) return role !== undefined && isAtLeast(role, rule.role);
      return 'policy' in rule ? facts.passedPolicies.includes(rule.policy) : isInitiator;
    });
    if (proposal.ownerId !== actor.id) {
      if (proposal.subjectType !== null && role === undefined) return undefined;
      if (
        !(isPersonal(proposal)
          ? isAdmitted || isInitiator
          : facts.visibleAgentIds.includes(agentId))
      )
        return undefined;
    }

    let refusal: Judgement['refusal'] = null;
    const { route, askerId, askerIds } = proposal.consultation ?? {};
    if (route === 'asker-decides' && askerId !== actor.id)
      refusal = 'assistant-consult-asker-decides';
    else if (route === 'subject-agent-rights' && askerIds?.includes(actor.id))
      refusal = 'assistant-four-eyes-required';
    else if (!isAdmitted) refusal = 'assistant-approval-policy-denied';
    else if (policy.fourEyes && isInitiator) refusal = 'assistant-four-eyes-required';
    return {
      proposal,
      role,
      refusal,
      obstacle: refusal ?? this.obstacleTo(actor, proposal),
    };
  }

  private obstacleTo(actor: Actor, proposal: Judged): RefusalCode | null {
    // Not even the asker decides it in the thread.
    if (proposal.consultation?.route === 'asker-decides') return 'assistant-consult-asker-decides';
    if (hasVoted(actor, proposal)) return 'assistant-approval-already-decided';
    return refusalByState(this.agents.behind(proposal)) ?? null;
  }

  private async factsOf(actor: Actor, proposals: Judged[]): Promise<Facts> {
    const needRole = proposals.filter(
      ({ ownerId, policy }) =>
        ownerId !== actor.id || policy.approvers.some((rule) => 'role' in rule),
    );
    const references = needRole.flatMap((proposal) => subjectOfProposal(proposal) ?? []);
    const standings = new Map<string | null, Map<string | null, { role: Role }>>();
    for (const type of new Set(references.map((reference) => reference.type))) {
      const ids = new Set(
        references.filter((reference) => reference.type === type).map(({ id }) => id),
      );
      standings.set(type, await this.subjects.standingsOf(actor, type, [...ids]));
    }
    const policyNames = proposals.flatMap(({ policy }) =>
      policy.approvers.flatMap((rule) => ('policy' in rule ? rule.policy : [])),
    );
    const agentIds = proposals
      .filter((proposal) => !isPersonal(proposal))
      .map(({ agentId }) => agentId);
    return {
      roleOn: ({ subjectType, subjectId }) => standings.get(subjectType)?.get(subjectId)?.role,
      passedPolicies: await thoseThat(policyNames, (name) => this.policies.passes(actor, name)),
      visibleAgentIds: await thoseThat(agentIds, (id) => this.agents.maySee(actor, id)),
    };
  }
}

export function hasVoted({ id }: Actor, { decisions }: Judged): boolean {
  return decisions.some(({ actorId }) => actorId === id);
}
