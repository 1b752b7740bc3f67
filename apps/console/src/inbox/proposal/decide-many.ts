import type { BulkDecision, BulkOutcome, Proposal } from 'nest-assistant/client';
import { hasUnsentEdit } from '../../chat/approval/decision-drafts';
import type { ChatStore } from '../../chat/state/chat-store';
import { codeOf } from '../../ui/error-notice';
import { decide, waitingIn } from './decide';
import { findOnRecord, isUnanswered } from './on-record';

/** The console's own reason to refuse: an approval of many would carry out the original arguments. */
export const UNSENT_EDIT = 'unsent-edit';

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
  const outcomes = together.length > 0 ? await sendMany(store, together, decision) : [];
  for (const proposal of sent.filter(waitingIn)) {
    const outcome = await decide(store, proposal, decision).then(
      () => ({ ok: true, code: null }),
      (error: unknown) => ({ ok: false, code: codeOf(error) }),
    );
    outcomes.push({ approvalId: proposal.approvalId, ...outcome });
  }
  // What an earlier attempt decided is refused this time, and must still be followed.
  const checked = outcomes.map(async (outcome) =>
    !outcome.ok && (await findOnRecord(store, outcome.approvalId, decision.decision))
      ? accepted(outcome)
      : outcome,
  );
  return [...(await Promise.all(checked)), ...heldBack];
}

async function sendMany(store: ChatStore, proposals: Proposal[], decision: BulkDecision) {
  try {
    return await store.client.approvals.decideMany(proposals, decision);
  } catch (error) {
    if (!isUnanswered(error)) throw error;
    for (const { approvalId } of proposals) {
      if (!(await findOnRecord(store, approvalId, decision.decision))) throw error;
    }
    return proposals.map(accepted);
  }
}

function accepted({ approvalId }: { approvalId: string }): BulkOutcome {
  return { approvalId, ok: true, code: null };
}
