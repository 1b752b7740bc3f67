import type { Decision, Proposal, ResolveRequest } from 'nest-assistant/client';
import type { ChatStore } from '../../chat/state/chat-store';
import { findOnRecord, isUnanswered } from './on-record';

/** What a person did with a proposal. */
export interface Done {
  /** A `vote` does not yet make the quorum, and an `edit` is for others to approve. */
  act: 'approve' | 'vote' | 'edit' | 'reject' | ResolveRequest['action'];
  /** After an edit, this is the one that replaces it. */
  proposal: Proposal;
}

/** The conversation in which a person's turn waits for it. Only a decision there resumes that turn. */
export function waitingIn({ mode, runId, conversationId }: Proposal): string | null {
  return mode === 'inline' && runId === null ? conversationId : null;
}

function isEdit(decision: Decision): boolean {
  return Boolean(decision.arguments ?? decision.skip);
}

export async function decide(
  store: ChatStore,
  proposal: Proposal,
  decision: Decision,
): Promise<Done> {
  const decided = await send(store, proposal, decision).catch(async (error: unknown) => {
    // An edit is a decision on another proposal, whose id only the answer had.
    if (!isUnanswered(error) || isEdit(decision)) throw error;
    const recorded = await findOnRecord(store, proposal.approvalId, decision.decision);
    if (!recorded) throw error;
    return recorded;
  });
  if (decision.decision === 'reject') return { act: 'reject', proposal };
  // What is not known yet comes to light when the proposal is followed to its outcome.
  if (decided?.status !== 'pending') return { act: 'approve', proposal: decided ?? proposal };
  return { act: decided.decisions.length > 0 ? 'vote' : 'edit', proposal: decided };
}

/** Gives the proposal as the decision left it, where that is known. */
async function send(
  store: ChatStore,
  proposal: Proposal,
  decision: Decision,
): Promise<Proposal | undefined> {
  const conversationId = waitingIn(proposal);
  if (!conversationId) return store.client.approvals.decide(proposal, decision);
  await store.decide(conversationId, proposal, decision);
  if (!isEdit(decision)) return undefined;
  // The decision has been made, so a failure to read it back must not look like a refusal.
  return replacementOf(store, proposal).catch(() => undefined);
}

async function replacementOf({ client }: ChatStore, { approvalId }: Proposal) {
  const edited = await client.approvals.get(approvalId);
  return edited.replacedBy ? client.approvals.get(edited.replacedBy.approvalId) : edited;
}
