import type {
  BulkDecision,
  BulkOutcome,
  Decision,
  Proposal,
  ResolveRequest,
} from 'nest-assistant/client';
import type { ChatStore } from '../../chat/state/chat-store';
import { codeOf } from '../../ui/error-notice';

/** What a person did with a proposal. A `vote` is an approval that does not yet make the quorum. */
export type Act = 'approve' | 'vote' | 'reject' | ResolveRequest['action'];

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
  const together = proposals.filter((proposal) => !waitingIn(proposal));
  const outcomes =
    together.length > 0 ? await store.client.approvals.decideMany(together, decision) : [];
  for (const proposal of proposals.filter(waitingIn)) {
    const outcome = await decide(store, proposal, decision).then(
      () => ({ ok: true, code: null }),
      (error: unknown) => ({ ok: false, code: codeOf(error) }),
    );
    outcomes.push({ approvalId: proposal.approvalId, ...outcome });
  }
  return outcomes;
}
