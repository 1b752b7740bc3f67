import { isAtLeast, ROLES } from '../../governance/index.js';
import type { Actor } from '../../platform/index.js';
import type { RefusalCode, Role } from '../../wire.js';
import { isPersonal, type ProposalOutline, subjectsOfProposal } from '../store/tables.js';
import type { ActorFacts } from './actor-facts.js';

/** `arguments` is given where they may differ from the stored call's, as in the draft of an edit. */
export type Judged = Omit<ProposalOutline, 'id' | 'runId'> & { arguments?: string };

/** Where someone stands towards a proposal that they may see. */
export interface Judgement<Given extends Judged = Judged> {
  proposal: Given;
  /** The lowest that they have on its subjects. */
  role?: Role;
  /** Why they are not among its deciders. */
  refusal:
    | 'assistant-approval-policy-denied'
    | 'assistant-four-eyes-required'
    | 'assistant-consult-asker-decides'
    | null;
  /** The refusal, or else why they cannot decide it at the moment. */
  obstacle: RefusalCode | null;
}

export const DENIED = 'assistant-approval-policy-denied';

/**
 * `undefined` if the actor may not see the proposal. `agentRefusal` says why its agent is not
 * working, if it is not.
 */
export function judgementOn<Given extends Judged>(
  proposal: Given,
  facts: Pick<ActorFacts, 'actor' | 'standingOn' | 'passes' | 'sees'>,
  agentRefusal?: RefusalCode,
): Judgement<Given> | undefined {
  const { actor } = facts;
  const { policy, agentId } = proposal;
  const subjects = subjectsOfProposal(proposal);
  const roles = subjects.map((subject) => facts.standingOn(subject)?.role);
  const role = ROLES.findLast((needed) => roles.every((held) => isAtLeast(held, needed)));
  const isInitiator = proposal.initiatorIds.includes(actor.id);
  const isAdmitted = policy.approvers.some((rule) => {
    if ('role' in rule) return isAtLeast(role, rule.role);
    return 'policy' in rule ? facts.passes(rule.policy) : isInitiator;
  });
  if (proposal.ownerId !== actor.id) {
    if (subjects.some((subject, at) => subject !== null && roles[at] === undefined))
      return undefined;
    if (!(isPersonal(proposal) ? isAdmitted || isInitiator : facts.sees(agentId))) return undefined;
  }

  let refusal: Judgement['refusal'] = null;
  const { route, askerId, askerIds } = proposal.consultation ?? {};
  if (route === 'asker-decides' && askerId !== actor.id)
    refusal = 'assistant-consult-asker-decides';
  else if (route === 'subject-agent-rights' && askerIds?.includes(actor.id))
    refusal = 'assistant-four-eyes-required';
  else if (!isAdmitted) refusal = DENIED;
  else if (policy.fourEyes && isInitiator) refusal = 'assistant-four-eyes-required';
  const obstacle = refusal ?? obstacleTo(actor, proposal) ?? agentRefusal ?? null;
  return { proposal, role, refusal, obstacle };
}

function obstacleTo(actor: Actor, proposal: Judged): RefusalCode | undefined {
  // The asker decides it in their own chat, and not in the thread or the inbox.
  if (proposal.consultation?.route === 'asker-decides') return 'assistant-consult-asker-decides';
  return hasVoted(actor, proposal) ? 'assistant-approval-already-decided' : undefined;
}

/**
 * Whether the actor may decide it only if they could make the call themselves. In a chat every call has
 * its owner's rights, but in a thread it may have the agent's.
 */
export function takesOwnRights({ id }: Actor, proposal: Judged): boolean {
  return (
    !isPersonal(proposal) &&
    proposal.initiatorIds.includes(id) &&
    !proposal.policy.allowBorrowedRights
  );
}

/** It is theirs to decide, now or once its agent works again. */
export function awaitsReader({ obstacle }: Judgement): boolean {
  return [null, 'assistant-agent-stopped', 'assistant-agent-disabled'].includes(obstacle);
}

/** A rejection sets nothing in motion, so it needs no agent. */
export function mayReject(judgement: Judgement): boolean {
  return awaitsReader(judgement) || judgement.obstacle === 'assistant-agent-not-found';
}

/** They could have decided it, or it was made with their own rights. */
export function mayAskToUndo({ id }: Actor, { proposal, refusal }: Judgement): boolean {
  return refusal === null || proposal.ownerId === id;
}

export function hasVoted({ id }: Actor, { decisions }: Judged): boolean {
  return decisions.some(({ actorId }) => actorId === id);
}
