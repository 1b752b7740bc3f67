import type {
  BulkDecision,
  BulkOutcome,
  Decision,
  Proposal,
  ResolveRequest,
} from 'nest-assistant/client';
import { hasUnsentEdit } from '../../chat/approval/decision-drafts';
import type { ChatStore } from '../../chat/state/chat-store';
import { codeOf } from '../../ui/error-notice';

/** What a person did with a proposal. A `vote` is an approval that does not yet make the quorum. */
export type Act = 'approve' | 'vote' | 'reject' | ResolveRequest['action'];

/** The console's own reason to refuse: an approval of many would carry out the original arguments. */
export const UNSENT_EDIT = 'unsent-edit';

/** The conversation in which a person's turn waits for it. Only a decision there resumes that turn. */
function waitingIn({ mode, runId, conversationId }: Proposal): string | null {
  return mode === 'inline' && runId === null ? conversationId : null;
}

export async function decide(
  store: ChatStore,
  proposal: Proposal,
  decision: Decision,
): Promise<Act> {
  const act = decision.decision === 'reject' ? 'reject' : 'approve';
  const conversationId = waitingIn(proposal);
  if (conversationId) {
    await store.decide(conversationId, proposal, decision);
    return act;
  }
  const { status } = await store.client.approvals.decide(proposal, decision);
  return status === 'pending' ? 'vote' : act;
}

export async function decideMany(
  store: ChatStore,
  proposals: Proposal[],
  decision: BulkDecision,
): Promise<BulkOutcome[]> {
  const isHeldBack = ({ approvalId }: Proposal) =>
    decision.decision === 'approve' && hasUnsentEdit(store.drafts, approvalId);
  const heldBack = proposals
    .filter(isHeldBack)
    .map(({ approvalId }) => ({ approvalId, ok: false, code: UNSENT_EDIT }));
  const sent = proposals.filter((proposal) => !isHeldBack(proposal));
  const together = sent.filter((proposal) => !waitingIn(proposal));
  const outcomes =
    together.length > 0 ? await store.client.approvals.decideMany(together, decision) : [];
  for (const proposal of sent.filter(waitingIn)) {
    const outcome = await decide(store, proposal, decision).then(
      () => ({ ok: true, code: null }),
      (error: unknown) => ({ ok: false, code: codeOf(error) }),
    );
    outcomes.push({ approvalId: proposal.approvalId, ...outcome });
  }
  return [...outcomes, ...heldBack];
}
