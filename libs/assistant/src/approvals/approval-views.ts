// How a proposal appears on the wire.
import { type Actor, forLocale } from '../platform/index.js';
import { isSensitive, preview } from '../tools/index.js';
import type { Approval, PlanStep, Proposal, storyShape } from '../wire.js';
import { type Judgement, mayAskToUndo, mayReject } from './rights/decision-rules.js';
import type { FoundProposal } from './store/proposals.repository.js';
import { isAwaitedByPerson, type ProposedStep, type StoredProposal } from './store/tables.js';

type Content = Pick<
  PlanStep,
  'arguments' | 'presentation' | 'changes' | 'omittedChanges' | 'dependsOnEarlierStep'
>;

/** With `locale`, its card is the one for that reader. */
export function toApproval(proposal: StoredProposal, locale?: string): Approval {
  const { steps } = proposal;
  const shown = {
    approvalId: proposal.id,
    invocationId: proposal.invocationId,
    proposalHash: proposal.hash,
    toolId: proposal.toolId,
    status: proposal.status,
    mode: proposal.mode,
    ...contentOf(proposal, locale),
    argumentsPreview: preview(proposal.arguments, proposal.classification),
    expiresAt: proposal.expiresAt.toISOString(),
    isUndoable: proposal.isUndoable,
    undoOf: proposal.undoOf ?? undefined,
  };
  if (!steps?.[0]) return shown;
  // A plan's own call is bookkeeping, which no client has seen start.
  return {
    ...shown,
    invocationId: steps[0].invocationId,
    arguments: {},
    argumentsPreview: '{}',
    steps: steps.map(({ invocationId, toolId, displayName, ...step }) => ({
      invocationId,
      toolId,
      displayName,
      ...contentOf(step, locale),
    })),
  };
}

function contentOf(
  given: Pick<
    ProposedStep,
    'classification' | 'arguments' | 'presentation' | 'presentations' | 'preview'
  >,
  locale?: string,
): Content {
  const { presentation, presentations, preview: shown } = given;
  const inReadersWords = locale && shown?.byLocale ? forLocale(shown.byLocale, locale) : undefined;
  return {
    arguments: isSensitive(given.classification)
      ? null
      : (JSON.parse(given.arguments) as Approval['arguments']),
    presentation:
      locale && presentations ? (forLocale(presentations, locale) ?? null) : presentation,
    changes: inReadersWords ?? shown?.changes ?? null,
    dependsOnEarlierStep: shown?.dependsOnEarlierStep,
    omittedChanges: shown && shown.omitted > 0 ? shown.omitted : undefined,
  };
}

export function isOpenToUndo({ status, isUndoable, undoId }: FoundProposal): boolean {
  return status === 'executed' && isUndoable && undoId === null;
}

export function toProposal(
  judgement: Judgement<FoundProposal>,
  reader: Actor,
  locale: string,
): Omit<Proposal, 'isStale' | 'displayName' | 'decisions' | keyof typeof storyShape> &
  Pick<StoredProposal, 'decisions'> {
  const { proposal, obstacle } = judgement;
  const { policy, consultation } = proposal;
  const isOthersChat = proposal.origin === 'chat' && proposal.ownerId !== reader.id;
  const willEscalate =
    proposal.status === 'pending' &&
    policy.escalateTo !== undefined &&
    !isAwaitedByPerson(proposal);
  const status = proposal.hasExpired && !willEscalate ? 'expired' : proposal.status;
  const reasonCode = proposal.hasExpired ? 'assistant-approval-expired' : obstacle;
  return {
    ...toApproval(proposal, locale),
    status,
    conversationId: isOthersChat ? null : proposal.conversationId,
    agentId: proposal.agentId,
    subjectType: proposal.subjects ? null : proposal.subjectType,
    subjectId: proposal.subjects ? null : proposal.subjectId,
    subjectDisplayName: proposal.subjectDisplayName,
    runId: proposal.runId,
    consultationId: consultation?.id ?? null,
    consultationRoute: consultation?.route ?? null,
    policyId: policy.id,
    approvalsNeeded: policy.quorum,
    decisions: proposal.decisions,
    canDecide: status === 'pending' && reasonCode === null,
    canReject: status === 'pending' && !proposal.hasExpired && mayReject(judgement),
    reasonCode: status === 'pending' ? reasonCode : null,
    canUndo: mayAskToUndo(reader, judgement) && isOpenToUndo(proposal),
    undoId: proposal.undoId,
    resultCode: proposal.resultCode,
    createdAt: proposal.createdAt.toISOString(),
  };
}
