import { Injectable } from '@nestjs/common';
import { Agents, refusalByState } from '../../agents/index.js';
import { policyNamesIn, Subjects } from '../../governance/index.js';
import { type Actor, AssistantError, Policies, tenantKey } from '../../platform/index.js';
import { isPersonal, subjectsOfProposal } from '../store/tables.js';
import { ActorFacts } from './actor-facts.js';
import {
  DENIED,
  type Judged,
  type Judgement,
  judgementOn,
  takesOwnRights,
} from './decision-rules.js';
import { OwnRights } from './own-rights.service.js';

/** The one check on who may see a proposal, and who may decide it. */
@Injectable()
export class DecisionRights {
  constructor(
    private readonly subjects: Subjects,
    private readonly policies: Policies,
    private readonly agents: Agents,
    private readonly ownRights: OwnRights,
  ) {}

  /** `undefined` if the proposal does not exist for the actor. */
  async judge(actor: Actor, proposal: Judged): Promise<Judgement | undefined> {
    return (await this.judgeAll(actor, [proposal]))[0];
  }

  async isDecider(actor: Actor, proposal: Judged): Promise<boolean> {
    return (await this.judge(actor, proposal))?.refusal === null;
  }

  /** Throws unless the actor is among its deciders. */
  async expectDecider(actor: Actor, proposal: Judged): Promise<void> {
    const judgement = await this.judge(actor, proposal);
    if (judgement === undefined) throw new AssistantError('assistant-approval-not-found');
    if (judgement.refusal) throw new AssistantError(judgement.refusal);
  }

  factsAbout(actor: Actor): ActorFacts {
    return new ActorFacts(actor, this.subjects, this.policies, this.agents);
  }

  /** Leaves out those that do not exist for the actor. It asks each type's resolver once. */
  async judgeAll<Given extends Judged>(
    actor: Actor,
    proposals: Given[],
    facts = this.factsAbout(actor),
  ): Promise<Judgement<Given>[]> {
    const inReach = proposals.filter(
      ({ tenantId, origin, mode, ownerId }) =>
        tenantId === tenantKey(actor) &&
        (origin !== 'chat' || mode === 'deferred' || ownerId === actor.id),
    );
    await learnFor(facts, inReach);
    const judged = inReach.flatMap(
      (proposal) =>
        judgementOn(proposal, facts, refusalByState(this.agents.behind(proposal))) ?? [],
    );
    const beyond = await this.ownRights.beyond(
      facts,
      judged.flatMap(({ proposal, refusal }) =>
        refusal === null && takesOwnRights(actor, proposal) ? proposal : [],
      ),
    );
    return judged.map((judgement) =>
      beyond.has(judgement.proposal)
        ? { ...judgement, refusal: DENIED, obstacle: DENIED }
        : judgement,
    );
  }
}

async function learnFor(facts: ActorFacts, proposals: Judged[]): Promise<void> {
  const needRole = proposals.filter(
    ({ ownerId, policy }) =>
      ownerId !== facts.actor.id || policy.approvers.some((rule) => 'role' in rule),
  );
  await facts.learnSubjects(needRole.flatMap(subjectsOfProposal).filter((each) => each !== null));
  await facts.learnPolicies(proposals.flatMap(({ policy }) => policyNamesIn(policy)));
  await facts.learnAgents(
    proposals.filter((proposal) => !isPersonal(proposal)).map(({ agentId }) => agentId),
  );
}
