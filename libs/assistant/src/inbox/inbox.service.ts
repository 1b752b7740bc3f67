import { Injectable } from '@nestjs/common';
import { DecisionRights } from '../approvals/decision-rights.service.js';
import { ProposalLists } from '../approvals/proposal-lists.repository.js';
import { ProposalViews } from '../approvals/proposal-views.service.js';
import type { Caller } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { Database } from '../core/storage/database.service.js';
import type { InboxQuery, Page, PageQuery, Proposal, ProposalInput } from '../core/wire.js';
import { ConversationAccess } from '../threads/conversation-access.service.js';
import { ToolCatalog } from '../tools/catalog/tool-catalog.service.js';
import { ProposalDeadlines } from './proposal-deadlines.service.js';

/** Each is judged live, so a list looks at no more than these, soonest expiry first. */
const MAX_CANDIDATES = 5000;

/** Proposals as someone may read them. */
@Injectable()
export class Inbox {
  constructor(
    private readonly database: Database,
    private readonly lists: ProposalLists,
    private readonly rights: DecisionRights,
    private readonly views: ProposalViews,
    private readonly deadlines: ProposalDeadlines,
    private readonly access: ConversationAccess,
    private readonly catalog: ToolCatalog,
  ) {}

  async list(caller: Caller, query: InboxQuery & Required<PageQuery>): Promise<Page<Proposal>> {
    const { actor } = caller;
    const { candidates } = await this.database.read({
      candidates: this.lists.readCandidates(actor, query, MAX_CANDIDATES),
    });
    const ids = (await this.rights.judgeAll(actor, candidates))
      .filter(
        ({ refusal, obstacle }) =>
          (query.status === 'execution-unknown' ? refusal : obstacle) === null,
      )
      .map(({ proposal }) => proposal.id);
    const { page, itemsPerPage } = query;
    const { items } = await this.database.read({
      items: this.lists.readByIds(ids.slice((page - 1) * itemsPerPage, page * itemsPerPage)),
    });
    return { items: await this.views.show(caller, items), total: ids.length };
  }

  async get(caller: Caller, id: string): Promise<Proposal> {
    const { proposal } = await this.deadlines.readCurrent(id);
    const [shown] = await this.views.show(caller, [proposal]);
    if (shown === undefined) throw new AssistantError('assistant-approval-not-found');
    return shown;
  }

  async inputOf(caller: Caller, id: string): Promise<ProposalInput> {
    const proposal = await this.get(caller, id);
    const isEditable = proposal.canDecide && proposal.arguments !== null;
    const tool = isEditable ? this.catalog.get(proposal.toolId) : undefined;
    return { schema: tool?.offer.parameters ?? null };
  }

  async ofThread(caller: Caller, id: string, page: Required<PageQuery>): Promise<Page<Proposal>> {
    await this.access.requireThread(caller.actor, id);
    const { items, total } = await this.database.read(this.lists.pageOfThread(id, page));
    return { items: await this.views.show(caller, items), total };
  }
}
