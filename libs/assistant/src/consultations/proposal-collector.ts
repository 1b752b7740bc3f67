import type { Draft } from '../approvals/proposal-drafts.service.js';
import { isAtLeast } from '../subjects/subject.js';
import type { Admitted } from '../tools/calls/tool-admission.service.js';
import type { ToolCall } from '../tools/calls/tool-call.entity.js';
import { ALREADY_OPEN, INTERRUPTED, type ToolOutcome } from '../tools/calls/tool-outcome.js';
import type { ConsultationResult } from '../turns/turn.entity.js';
import type { Addressed } from './addressed.js';
import type { Begun } from './consultations.repository.js';
import { NO_ROUTE } from './outcomes.js';
import { type Proposable, Routes } from './routes.service.js';

/** The proposals of one consultation. One that is for the asker is held until the agent has answered. */
export class ProposalCollector {
  private readonly deferredIds: string[] = [];
  private held?: Draft;

  constructor(
    private readonly routes: Routes,
    private readonly addressed: Addressed,
    private readonly begun: Begun,
  ) {}

  /** For the result. */
  get deferred(): Pick<ConsultationResult, 'decision' | 'approvalIds'> {
    return this.deferredIds.length > 0
      ? { decision: 'subject', approvalIds: this.deferredIds }
      : {};
  }

  /** Gives the reason if it is not proposed. */
  async propose(call: ToolCall, admitted: Admitted): Promise<ToolOutcome | undefined> {
    const { agent, seat, signal, call: asking } = this.addressed;
    if (!this.addressed.mayChange || !isAtLeast(seat.role, 'participant')) return NO_ROUTE;
    const proposable = { call: call as Proposable['call'], admitted, agent, about: seat };
    const canWait = this.addressed.waitFor !== undefined && this.held === undefined;
    const draft = await this.routes.draft(
      proposable,
      this.routes.of(proposable),
      canWait
        ? { chatId: asking.conversationId ?? undefined, chatAgentId: asking.agentId }
        : undefined,
    );
    if (signal.aborted) return INTERRUPTED;
    if (draft === undefined) return NO_ROUTE;
    if (draft.proposal.openKey === this.held?.proposal.openKey) return ALREADY_OPEN;
    const obstacle = await this.routes.obstacleTo(draft, this.held ? 1 : 0);
    if (obstacle) return obstacle;

    if (draft.proposal.mode === 'inline') this.held = draft;
    else if (await this.store(draft, (slotted) => this.routes.defer(slotted)))
      this.deferredIds.push(draft.proposal.id);
    else return (await this.routes.obstacleTo(draft, 0)) ?? NO_ROUTE;
    return undefined;
  }

  async putBeforeAsker(answered: ConsultationResult): Promise<'waiting' | 'failed' | 'nothing'> {
    const { held, addressed } = this;
    if (held === undefined) return 'nothing';
    const { type: subjectType, id: subjectId } = this.begun.subject;
    const leaveRoute = held.proposal.consultation?.leaveRoute ?? null;
    const shown = {
      agentId: addressed.agent.id,
      subjectType,
      subjectId,
      answer: answered.answer,
      leaveRoute,
    };
    const result: ConsultationResult = {
      ...answered,
      decision: 'asker',
      approvalIds: [...this.deferredIds, held.proposal.id],
    };
    if (
      await this.store(
        held,
        async (draft) => (await addressed.waitFor?.({ draft, shown, result })) === true,
      )
    )
      return 'waiting';
    await this.dropHeld(NO_ROUTE);
    return 'failed';
  }

  async dropHeld(why: ToolOutcome): Promise<void> {
    if (this.held) await this.routes.drop(this.held.call, why);
  }

  private store(draft: Draft, commit: (draft: Draft) => Promise<boolean>): Promise<boolean> {
    const {
      call: { tenantId },
      agent,
      seat,
    } = this.addressed;
    return this.routes.store(draft, { tenantId, agent, about: seat }, commit);
  }
}
