import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Mandates } from '../../conversations/index.js';
import { isAtLeast } from '../../governance/index.js';
import { AssistantError, type Caller, Languages } from '../../platform/index.js';
import { authorityFor, isPlan, type Step, type ToolCall, ToolInvoker } from '../../tools/index.js';
import { isOpenToUndo } from '../approval-views.js';
import { Decisions } from '../deciding/decisions.service.js';
import type { CardWords } from '../proposing/card.js';
import { ProposalDrafts } from '../proposing/proposal-drafts.service.js';
import { DecisionRights } from '../rights/decision-rights.service.js';
import { DENIED, mayAskToUndo } from '../rights/decision-rules.js';
import { OwnRights } from '../rights/own-rights.service.js';
import { OpenUndo } from '../store/open-undo.transition.js';
import { type FoundProposal, ProposalsRepository } from '../store/proposals.repository.js';

/** Proposes to take an executed change back, with the rights that made it and under its policy. */
@Injectable()
export class Undos {
  constructor(
    private readonly proposals: ProposalsRepository,
    private readonly rights: DecisionRights,
    private readonly ownRights: OwnRights,
    private readonly decisions: Decisions,
    private readonly mandates: Mandates,
    private readonly invoker: ToolInvoker,
    private readonly drafts: ProposalDrafts,
    private readonly openUndo: OpenUndo,
    private readonly languages: Languages,
  ) {}

  /** Gives the id of the new proposal. */
  async propose(caller: Caller, id: string): Promise<string> {
    const { proposal: original, call } = await this.proposals.requireWithCall(id);
    await this.expectMayAsk(caller, original, call);
    if (!isOpenToUndo(original)) throw notUndoable(whyNot(original));
    const agent = this.decisions.requireWorking(original);
    const undo = await this.undoOf(call, caller);
    const basis = { undoes: original, askerId: caller.actor.id };
    const draft = await this.drafts.draft(undo.call, undo.admitted, agent, basis);
    if (!('proposal' in draft)) {
      // What a handler says is for the one with whose rights it ran.
      const cause = call.actorId === caller.actor.id ? ` ${draft.result}` : '';
      throw notUndoable(`It cannot be undone now.${cause}`);
    }
    const steps = (undo.admitted.steps ?? []).map((step) => step.call);
    const { outcome } = await this.openUndo.commit({ ...draft, asker: caller.actor }, steps);
    if (outcome === 'lost-race') throw notUndoable(ALREADY_ASKED);
    return draft.proposal.id;
  }

  private async expectMayAsk(
    { actor }: Caller,
    original: FoundProposal,
    call: ToolCall,
  ): Promise<void> {
    const judgement = await this.rights.judge(actor, original);
    if (judgement === undefined) throw new AssistantError('assistant-approval-not-found');
    if (mayAskToUndo(actor, judgement) || call.actorId === actor.id) return;
    // A reader of a thread cannot ask its agent for anything.
    if (call.thread === null || !isAtLeast(judgement.role, 'participant'))
      throw new AssistantError(DENIED);
    const beyond = await this.ownRights.beyond(this.rights.factsAbout(actor), [original]);
    if (beyond.has(original)) throw new AssistantError(DENIED);
  }

  /** A plan's steps are taken back from the last to the first. */
  private async undoOf(original: ToolCall, caller: Caller): Promise<Step> {
    const done = isPlan(original) ? ((await this.invoker.stepsOfPlan(original)) ?? []) : [original];
    const words = this.languages.serverTextsIn(caller.locale).cards;
    const calls = done.toReversed().map((call) => undoCall(call, caller, words));
    const mandate = calls[0] && (await this.mandates.forCall(calls[0], caller.actor));
    const authority =
      mandate && 'authorities' in mandate ? authorityFor(original, mandate) : undefined;
    if (!mandate || !('authorities' in mandate) || !authority) throw notUndoable(NO_RIGHTS);
    const steps = await this.invoker.readmitAll(calls, { mandate, authority });
    if (!Array.isArray(steps)) {
      if (steps.verdict !== 'forbidden') throw notUndoable('Its tool has changed since.');
      throw steps.isOutage
        ? new AssistantError('assistant-storage-unavailable')
        : notUndoable(NO_RIGHTS);
    }
    const all = steps as [Step, ...Step[]];
    if (!isPlan(original)) return all[0];
    const plan = this.invoker.planOf(all);
    return { ...plan, call: { ...plan.call, undoOf: original.id } };
  }
}

const ALREADY_ASKED = 'It has been undone, or an undo of it is open.';
const NO_RIGHTS = 'The rights that it was made with no longer allow it, or its object is gone.';

function whyNot({ isUndoable, status }: FoundProposal): string {
  if (!isUndoable) return 'This change cannot be undone.';
  return status === 'executed' ? ALREADY_ASKED : 'It has not been carried out.';
}

function notUndoable(message: string): AssistantError {
  return new AssistantError('assistant-approval-not-undoable', { message });
}

/** It belongs to the conversation of the original, and to no turn, run or consultation there. */
function undoCall(
  original: ToolCall,
  { actor, channel, locale }: Caller,
  words: CardWords,
): ToolCall {
  const { thread } = original;
  return {
    ...original,
    id: randomUUID(),
    approvalId: randomUUID(),
    undoOf: original.id,
    turnId: null,
    planId: null,
    thread: thread && {
      subject: thread.subject,
      runId: null,
      initiatorIds: [actor.id],
      isUnattended: thread.isUnattended,
    },
    channel,
    locale,
    displayName: words.undo(original.displayName),
    preview: null,
    status: 'awaiting-approval',
    resultCode: null,
    result: null,
    display: null,
    attempts: 0,
    settledAttempts: 0,
    fence: 0,
  };
}
