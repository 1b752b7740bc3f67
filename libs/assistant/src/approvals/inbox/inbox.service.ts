import { Injectable } from '@nestjs/common';
import { ConversationAccess, Viewer } from '../../conversations/index.js';
import { policyNamesIn, ROLES, Subjects } from '../../governance/index.js';
import { AssistantError, type Caller, Database } from '../../platform/index.js';
import { policiesOf, type ToolCall, ToolCatalog } from '../../tools/index.js';
import type { InboxQuery, Page, PageQuery, Proposal, ProposalInput } from '../../wire.js';
import { toProposal } from '../approval-views.js';
import type { ActorFacts } from '../rights/actor-facts.js';
import { Approvers } from '../rights/approvers.service.js';
import { DecisionRights } from '../rights/decision-rights.service.js';
import { awaitsReader } from '../rights/decision-rules.js';
import { InboxRepository, type Reach } from '../store/inbox.repository.js';
import { type FoundProposal, ProposalsRepository } from '../store/proposals.repository.js';
import { isPersonal } from '../store/tables.js';
import { Stories } from '../story/stories.service.js';
import { EditForms } from './edit-forms.service.js';
import { ProposalDeadlines } from './proposal-deadlines.service.js';

/** Proposals as someone may read them. */
@Injectable()
export class Inbox {
  constructor(
    private readonly database: Database,
    private readonly repository: InboxRepository,
    private readonly proposals: ProposalsRepository,
    private readonly approvers: Approvers,
    private readonly rights: DecisionRights,
    private readonly subjects: Subjects,
    private readonly deadlines: ProposalDeadlines,
    private readonly access: ConversationAccess,
    private readonly catalog: ToolCatalog,
    private readonly stories: Stories,
    private readonly forms: EditForms,
  ) {}

  async list(caller: Caller, query: InboxQuery & Required<PageQuery>): Promise<Page<Proposal>> {
    const { actor } = caller;
    const facts = this.rights.factsAbout(actor);
    if (query.status === 'decided') return this.listDecided(caller, query, facts);
    const { candidates } = await this.database.read({
      candidates: this.repository.readCandidates(actor, query, await this.reachOf(facts, query)),
    });
    const ids = (await this.rights.judgeAll(actor, candidates, facts))
      .filter((judgement) =>
        query.status === 'execution-unknown' ? judgement.refusal === null : awaitsReader(judgement),
      )
      .map(({ proposal }) => proposal.id);
    const { page, itemsPerPage } = query;
    const onPage = ids.slice((page - 1) * itemsPerPage, page * itemsPerPage);
    return { items: await this.getAll(caller, onPage, facts), total: ids.length };
  }

  async get(caller: Caller, id: string): Promise<Proposal> {
    return (await this.read(caller, id)).shown;
  }

  async inputOf(caller: Caller, id: string): Promise<ProposalInput> {
    const { proposal, call, shown } = await this.read(caller, id);
    // An approver need not pass the tool's policy, but an editor must.
    const isEditable =
      shown.canDecide &&
      shown.arguments !== null &&
      proposal.steps === null &&
      proposal.undoOf === null &&
      (await this.access.toolSightOf(caller.actor))(proposal.toolId);
    const tool = isEditable ? this.catalog.get(proposal.toolId) : undefined;
    if (tool === undefined) return { schema: null };
    const afterEdit = await this.approvers.afterEditBy(caller.actor.id, proposal);
    const fields = await this.forms.fieldsOf(caller, tool, proposal, call);
    return { schema: tool.offer.parameters, fields, afterEdit };
  }

  async ofThread(caller: Caller, id: string, page: Required<PageQuery>): Promise<Page<Proposal>> {
    await this.access.requireThread(caller.actor, id);
    const { items, total } = await this.database.read(this.proposals.pageOfThread(id, page));
    return { items: await this.show(caller, items), total };
  }

  /** Leaves out those that do not exist for the reader. */
  async show(
    caller: Caller,
    proposals: FoundProposal[],
    facts = this.rights.factsAbout(caller.actor),
  ): Promise<Proposal[]> {
    const { actor, locale } = caller;
    const judged = await this.rights.judgeAll(actor, proposals, facts);
    const visible = judged.map(({ proposal }) => proposal);
    const stale = await this.staleAmong(visible, facts);
    const needsSight = judged.some(
      ({ proposal, refusal }) =>
        (refusal !== null && !isPersonal(proposal)) || proposal.status === 'execution-failed',
    );
    const maySeeTool = needsSight ? await this.access.toolSightOf(actor) : () => true;
    const untold = judged.map((judgement) => {
      const { proposal, refusal, role } = judgement;
      const whole = { ...toProposal(judgement, actor, locale), isStale: stale.has(proposal) };
      // Whoever has to decide it sees what they decide.
      const shown =
        refusal === null || isPersonal(proposal)
          ? whole
          : new Viewer(true, maySeeTool, role === 'approver').approval(whole);
      const seesResults =
        needsSight && (proposal.steps ?? [proposal]).every(({ toolId }) => maySeeTool(toolId));
      return { proposal, shown, seesResults };
    });
    return this.stories.tell(caller, untold);
  }

  /** In the order of `ids`. Leaves out those that do not exist for the reader. */
  async getAll(caller: Caller, ids: string[], facts?: ActorFacts): Promise<Proposal[]> {
    const { items } = await this.database.read({ items: this.proposals.readByIds(ids) });
    items.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
    return this.show(caller, items, facts);
  }

  /** The snapshot of the roles finds and counts them, and each one on the page is then judged. */
  private async listDecided(
    caller: Caller,
    query: InboxQuery & Required<PageQuery>,
    facts: ActorFacts,
  ): Promise<Page<Proposal>> {
    const reach = await this.reachOf(facts, query);
    const { found } = await this.database.read({
      found: this.repository.readSettled(caller.actor, query, reach),
    });
    const { ids = [], total = 0 } = found ?? {};
    const items = await this.getAll(caller, ids, facts);
    return { items, total: total - ids.length + items.length };
  }

  private async read(
    caller: Caller,
    id: string,
  ): Promise<{ proposal: FoundProposal; call: ToolCall; shown: Proposal }> {
    const { proposal, call } = await this.deadlines.readCurrent(id);
    const [shown] = await this.show(caller, [proposal]);
    if (shown === undefined) throw new AssistantError('assistant-approval-not-found');
    return { proposal, call, shown };
  }

  private async reachOf(facts: ActorFacts, query: InboxQuery): Promise<Reach> {
    const { audiences, unsure } = await this.database.read({
      audiences: this.repository.readAudiences(facts.actor, query),
      unsure: this.repository.readUnsureSubjects(facts.actor, query),
    });
    await facts.learnPolicies(audiences.flatMap(({ policy }) => policyNamesIn(policy)));
    await facts.learnAgents(audiences.flatMap((each) => (isPersonal(each) ? [] : each.agentId)));

    const byRole: Reach['byRole'] = { reader: [], participant: [], approver: [] };
    const byPolicy: string[] = [];
    const visible: string[] = [];
    for (const audience of audiences) {
      const { key, policy, agentId } = audience;
      if (!isPersonal(audience) && !facts.sees(agentId)) continue;
      visible.push(key);
      const isAdmitted = policyNamesIn(policy).some((name) => facts.passes(name));
      const needed = ROLES.find(
        (role) =>
          isAdmitted || policy.approvers.some((rule) => 'role' in rule && rule.role === role),
      );
      if (isAdmitted) byPolicy.push(key);
      if (needed) byRole[needed].push(key);
    }

    const needsRoles = query.status === 'decided' || ROLES.some((role) => byRole[role].length > 0);
    if (needsRoles) await facts.learnSubjects(unsure);
    const standings = unsure.flatMap((subject) => {
      const role = facts.standingOn(subject)?.role;
      return role ? { ...subject, role } : [];
    });
    const tools = audiences.length > 0 ? this.catalog.tools : [];
    await facts.learnPolicies(tools.flatMap(policiesOf));
    const forbiddenToolIds = tools
      .filter((tool) => !policiesOf(tool).every((name) => facts.passes(name)))
      .map(({ id }) => id);
    const isOfOneSubject = Boolean(query.subjectType && query.subjectId);
    return { byRole, byPolicy, visible, standings, isOfOneSubject, forbiddenToolIds };
  }

  /** The pending ones that an approval would close as `stale`. The execution looks again. */
  private async staleAmong(
    proposals: FoundProposal[],
    facts: ActorFacts,
  ): Promise<Set<FoundProposal>> {
    const pending = proposals.filter(
      ({ status, hasExpired }) => status === 'pending' && !hasExpired,
    );
    const stale = new Set(
      pending.filter(
        ({ toolId, toolVersion, preview, steps }) =>
          (toolVersion !== null && (this.catalog.get(toolId)?.version ?? 0) > toolVersion) ||
          (steps ?? [{ preview }]).some((step) => step.preview?.isOutdated),
      ),
    );
    const bound = pending
      .filter(({ policy }) => policy.requireUnchangedSubject)
      .flatMap((proposal) =>
        (proposal.steps ?? [proposal]).flatMap(({ target }) =>
          target?.version === undefined ? [] : { proposal, target },
        ),
      );
    await facts.learnSubjects(bound.map(({ target }) => target));
    for (const { proposal, target } of bound) {
      // Someone may approve for the whole application, and have no role on what the call names.
      const subject =
        facts.standingOn(target)?.subject ??
        (await this.subjects.load(target, facts.actor.tenantId));
      if (subject?.version !== target.version) stale.add(proposal);
    }
    return stale;
  }
}
