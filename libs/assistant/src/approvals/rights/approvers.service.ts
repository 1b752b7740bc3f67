import { Injectable } from '@nestjs/common';
import {
  Candidates,
  isAtLeast,
  SubjectMembers,
  type SubjectReference,
  Subjects,
} from '../../governance/index.js';
import { Actors, asId, AssistantError, Policies } from '../../platform/index.js';
import type { ProposalInput } from '../../wire.js';
import { ProposalsRepository } from '../store/proposals.repository.js';
import { subjectsOfProposal } from '../store/tables.js';
import { DecisionRights } from './decision-rights.service.js';
import type { Judged } from './decision-rules.js';

export interface ApproverList {
  /** Those who may still approve. */
  actorIds: string[];
  /** False if a role's subject has no `members`, or a policy rule has no `@ApproverCandidates`. */
  isComplete: boolean;
}

/** Those whom a policy's rules name on one subject. */
interface Named {
  ids: Set<string>;
  isComplete: boolean;
  divisionId?: string;
}

/** Names the people whom a proposal's policy admits. What they may do is still checked when they do it. */
@Injectable()
export class Approvers {
  constructor(
    private readonly candidates: Candidates,
    private readonly subjects: Subjects,
    private readonly members: SubjectMembers,
    private readonly actors: Actors,
    private readonly policies: Policies,
    private readonly rights: DecisionRights,
  ) {}

  /** It also refreshes the stored lists of its subjects' members, which the inbox searches by. */
  async of(proposal: Judged): Promise<ApproverList> {
    const { policy, initiatorIds, decisions } = proposal;
    const { route, askerIds = [] } = proposal.consultation ?? {};
    if (route === 'asker-decides' || (proposal.origin === 'chat' && proposal.mode === 'inline'))
      return { actorIds: initiatorIds, isComplete: true };
    const lists: Named[] = [];
    for (const reference of subjectsOfProposal(proposal))
      lists.push(await this.namedOn(reference ?? undefined, proposal));

    const excluded = [
      ...(policy.fourEyes ? initiatorIds : []),
      ...(route === 'subject-agent-rights' ? askerIds : []),
      ...decisions.map(({ actorId }) => actorId),
    ];
    const named = [...(lists[0]?.ids ?? [])].filter(
      (id) => !excluded.includes(id) && lists.every(({ ids }) => ids.has(id)),
    );
    const actorIds: string[] = [];
    for (const id of named)
      if (await this.isConfirmed(id, proposal, lists[0]?.divisionId)) actorIds.push(id);
    return { actorIds, isComplete: lists.every(({ isComplete }) => isComplete) };
  }

  /** An edit starts the votes anew, and makes its editor an initiator. */
  async afterEditBy(editorId: string, proposal: Judged): Promise<ProposalInput['afterEdit']> {
    const { fourEyes, quorum } = proposal.policy;
    const needed = fourEyes ? quorum : quorum - 1;
    if (needed === 0) return 'approved';
    const initiatorIds = [...proposal.initiatorIds, editorId];
    const { actorIds, isComplete } = await this.of({ ...proposal, initiatorIds, decisions: [] });
    const others = actorIds.filter((id) => id !== editorId);
    return isComplete && others.length < needed ? 'nobody-else' : 'others-decide';
  }

  /** Gives nobody if the lookup fails: a notification is no reason to hold a proposal up. */
  async toNotify(proposal: Judged): Promise<ApproverList> {
    return this.of(proposal).catch(() => ({ actorIds: [], isComplete: false }));
  }

  private async namedOn(
    reference: SubjectReference | undefined,
    { tenantId, policy, initiatorIds }: Judged,
  ): Promise<Named> {
    const subject = reference && (await this.subjects.load(reference, tenantId || undefined));
    const members = subject
      ? await this.members.refresh(tenantId, { type: reference.type, subject })
      : [];
    const lists = await Promise.all(
      policy.approvers.map(async (rule): Promise<ApproverList> => {
        if ('initiator' in rule) return { actorIds: initiatorIds, isComplete: true };
        const holders = (members ?? []).filter(
          ({ role }) => 'policy' in rule || isAtLeast(role, rule.role),
        );
        const actorIds = holders.map(({ actorId }) => actorId);
        if ('role' in rule) return { actorIds, isComplete: members !== undefined };
        const candidates = await this.candidates.of(rule.policy, tenantId || undefined, reference);
        // Without candidates the subject's members are tried, but only a directory can vouch for those.
        return {
          actorIds: candidates ?? (this.actors.hasDirectory ? actorIds : []),
          isComplete: candidates !== undefined,
        };
      }),
    );
    return {
      ids: new Set(lists.flatMap(({ actorIds }) => actorIds)),
      isComplete: lists.every(({ isComplete }) => isComplete),
      divisionId: subject?.divisionId,
    };
  }

  private async isConfirmed(id: string, proposal: Judged, divisionId?: string): Promise<boolean> {
    if (!this.actors.hasDirectory) return true;
    const tenantId = proposal.tenantId || undefined;
    const actor = await this.actors.find({ id, tenantId, divisionId });
    if (actor === undefined || !(await this.policies.hasAccess(actor))) return false;
    return this.rights.isDecider(actor, proposal);
  }
}

/**
 * Tells the application who may approve a proposal, such as to name them on a page.
 *
 * @example
 * const { actorIds, isComplete } = await this.approvers.list(approvalId);
 */
@Injectable()
export class ApproverDirectory {
  /** @internal */
  constructor(
    private readonly proposals: ProposalsRepository,
    private readonly approvers: Approvers,
  ) {}

  /** It makes no check on who is asking. No one may approve what is no longer pending. */
  async list(approvalId: string): Promise<ApproverList> {
    const proposal = await this.proposals.find(asId(approvalId));
    if (proposal === undefined) throw new AssistantError('assistant-approval-not-found');
    const isPending = proposal.status === 'pending' && !proposal.hasExpired;
    return isPending ? this.approvers.of(proposal) : { actorIds: [], isComplete: true };
  }
}
