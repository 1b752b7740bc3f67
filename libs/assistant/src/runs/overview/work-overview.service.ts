import { Injectable } from '@nestjs/common';
import { Agents, refusalByState, worksOn } from '../../agents/index.js';
import {
  DecisionRights,
  Inbox,
  ProposalsRepository,
  subjectsOfProposal,
} from '../../approvals/index.js';
import { ConversationAccess, ConversationsRepository } from '../../conversations/index.js';
import { type SubjectReference, Subjects } from '../../governance/index.js';
import {
  type Actor,
  AssistantError,
  type Caller,
  Database,
  tenantKey,
  thoseThat,
} from '../../platform/index.js';
import type { WorkOnSubject, WorkSummary } from '../../wire.js';
import { RunViews } from '../run-views.service.js';
import { RunsRepository } from '../store/runs.repository.js';

/** What agents are doing on subjects. The number of statements does not grow with the work. */
@Injectable()
export class WorkOverview {
  constructor(
    private readonly database: Database,
    private readonly subjects: Subjects,
    private readonly access: ConversationAccess,
    private readonly threads: ConversationsRepository,
    private readonly runs: RunsRepository,
    private readonly runViews: RunViews,
    private readonly proposals: ProposalsRepository,
    private readonly rights: DecisionRights,
    private readonly views: Inbox,
    private readonly agents: Agents,
  ) {}

  async of(caller: Caller, subject: SubjectReference): Promise<WorkOnSubject> {
    const { actor } = caller;
    const { role } = await this.access.requireMembershipOn(actor, subject, 'reader');
    const tenantId = tenantKey(actor);
    const threadIds = this.threads.idsOn(tenantId, subject.type, [subject.id]);
    const { threads, active, unsettled } = await this.database.read({
      threads: this.threads.readOn(tenantId, subject.type, [subject.id]),
      active: this.runs.readActiveIn(threadIds),
      unsettled: this.proposals.readUnsettledIn(threadIds),
    });
    const available = this.agents.all.filter(
      (agent) => worksOn(agent.run, subject) && !refusalByState(agent),
    );
    const agentIds = await this.visibleOf(actor, [
      ...available.map(({ id }) => id),
      ...threads.map(({ agentId }) => agentId),
    ]);
    const proposals = await this.views.show(caller, unsettled);
    const runs = await this.runViews.show(tenantId, active);
    const agents = agentIds.map((agentId) => {
      const conversationId = threads.find((thread) => thread.agentId === agentId)?.id ?? null;
      const activeId = active.find((run) => run.conversationId === conversationId)?.id;
      return {
        agentId,
        haltedAgent: this.runViews.haltedAgent(agentId),
        conversationId,
        activeRun: runs.find(({ id }) => id === activeId) ?? null,
        proposals: proposals.filter((proposal) => proposal.agentId === agentId),
      };
    });
    return { role, agents };
  }

  /** In the order given, without those on which the actor has no role. */
  async summarize(
    actor: Actor,
    type: string,
    subjectIds: readonly string[],
  ): Promise<WorkSummary[]> {
    if (!this.subjects.hasType(type))
      throw new AssistantError('assistant-subject-not-found', {
        message: 'There is no such type of subject.',
      });
    const standings = await this.subjects.standingsOf(actor, type, subjectIds);
    const ids = [...new Set(subjectIds)].filter((id) => standings.has(id));
    const tenantId = tenantKey(actor);
    const { threads, active, pending } = await this.database.read({
      threads: this.threads.readOn(tenantId, type, ids),
      active: this.runs.readActiveIn(this.threads.idsOn(tenantId, type, ids)),
      pending: this.proposals.readPendingOn(tenantId, type, ids),
    });
    const subjectIdOf = new Map(threads.map(({ id, subjectId }) => [id, subjectId]));
    const busyAgentIds = active.map(({ agentId }) => agentId);
    const visible = await this.visibleOf(actor, busyAgentIds);
    const judged = await this.rights.judgeAll(actor, pending);
    return ids.map((subjectId) => {
      const open = judged.filter(({ proposal }) =>
        subjectsOfProposal(proposal).some((each) => each?.type === type && each.id === subjectId),
      );
      const runs = active.filter(
        (run) => subjectIdOf.get(run.conversationId) === subjectId && visible.includes(run.agentId),
      );
      const isPaused =
        runs.length > 0 &&
        runs.every(
          (run) => run.status === 'queued' && this.agents.get(run.agentId)?.state === 'paused',
        );
      return {
        subjectId,
        openProposals: open.length,
        decidable: open.filter(({ obstacle }) => obstacle === null).length,
        runActive: runs.length > 0,
        ...(isPaused && { isPaused }),
      };
    });
  }

  private visibleOf(actor: Actor, agentIds: string[]): Promise<string[]> {
    return thoseThat(agentIds, (id) => this.agents.maySee(actor, id));
  }
}
