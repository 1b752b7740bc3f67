import { Injectable } from '@nestjs/common';
import { type Agent, Agents, worksOn } from '../../agents/index.js';
import {
  isAtLeast,
  type ResolvedSubject,
  type SubjectReference,
  Subjects,
} from '../../governance/index.js';
import { type Actor, AssistantError, Database, tenantKey } from '../../platform/index.js';
import { ToolCatalog, ToolOffers } from '../../tools/index.js';
import type { RefusalCode, Role, TurnEvent } from '../../wire.js';
import { found, subjectOf } from '../conversation.js';
import { ConversationsRepository } from '../store/conversations.repository.js';
import type { ConversationEntity } from '../store/tables.js';
import { SEARCH_TOOL_ID } from './mandates.service.js';
import { Viewer, ViewerRelay } from './viewer.js';

/** A thread's subject, and someone's role on it. */
export interface Membership extends ResolvedSubject {
  role: Role;
}

/** Who may read and write where. For a thread the subject's resolver decides, on every request. */
@Injectable()
export class ConversationAccess {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly subjects: Subjects,
    private readonly agents: Agents,
    private readonly catalog: ToolCatalog,
    private readonly offers: ToolOffers,
  ) {}

  async require(
    actor: Actor,
    id: string,
    needed: Role,
  ): Promise<{ conversation: ConversationEntity; membership?: Membership }> {
    const read = await this.database.read({ row: this.conversations.readReachable(id, actor) });
    const conversation = found(read.row);
    return { conversation, membership: await this.requireMembership(actor, conversation, needed) };
  }

  /** Refuses a chat, and a thread that the actor may not read. */
  async requireThread(actor: Actor, id: string): Promise<ConversationEntity> {
    const { conversation, membership } = await this.require(actor, id, 'reader');
    return found(membership && conversation);
  }

  /** `conversation` was read with `readReachable`, so a chat is the actor's own and has no membership. */
  async requireMembership(
    actor: Actor,
    conversation: ConversationEntity,
    needed: Role,
    notFound: RefusalCode = 'assistant-conversation-not-found',
  ): Promise<Membership | undefined> {
    if (conversation.kind === 'chat') return undefined;
    return expectRole(await this.membershipIn(actor, conversation), needed, notFound);
  }

  /** The agent that will answer, if the actor may write in the conversation and the agent is on. */
  async requireWriter(
    actor: Actor,
    conversation: ConversationEntity,
  ): Promise<{ agent: Agent; membership?: Membership }> {
    const membership = await this.requireMembership(actor, conversation, 'participant');
    const agent = await (membership
      ? this.requireWorker(actor, conversation.agentId, subjectOf(conversation))
      : this.agents.require(actor, conversation.agentId));
    this.agents.expectWorking(agent);
    return { agent, membership };
  }

  async requireMembershipOn(
    actor: Actor,
    subject: SubjectReference,
    needed: Role,
  ): Promise<Membership> {
    const membership = await this.membershipOn(actor, subject);
    return expectRole(membership, needed, 'assistant-subject-not-found');
  }

  /** The agent, if the actor may put it to work on this subject now. */
  async requireWorker(actor: Actor, agentId: string, subject: SubjectReference): Promise<Agent> {
    const agent = await this.agents.require(actor, agentId);
    if (!worksOn(agent.run, subject)) throw new AssistantError('assistant-agent-does-not-work-on');
    if (!(await this.agents.mayRun(actor, agent)))
      throw new AssistantError('assistant-agent-forbidden');
    this.agents.expectWorking(agent);
    return agent;
  }

  async maySee(actor: Actor, thread: ConversationEntity): Promise<boolean> {
    return (await this.membershipIn(actor, thread)) !== undefined;
  }

  async viewerOf(actor: Actor, conversationId: string): Promise<Viewer> {
    return this.viewerAt(actor, (await this.require(actor, conversationId, 'reader')).membership);
  }

  /** For the stream of a turn that the actor has started or resumed. It ends if they lose access. */
  relayTo(
    actor: Actor,
    conversation: ConversationEntity,
    emit: (event: TurnEvent) => void,
  ): (event: TurnEvent, toolId?: string) => void {
    const viewerRelay = new ViewerRelay<TurnEvent>(
      { isThread: conversation.kind === 'thread' },
      async () => this.viewerAt(actor, await this.requireMembership(actor, conversation, 'reader')),
      emit,
      (error) => {
        const refusal =
          error instanceof AssistantError ? error : new AssistantError('assistant-internal-error');
        emit({ type: 'error', data: refusal.toBody() });
      },
    );
    return (event, toolId) => viewerRelay.add({ event, toolId });
  }

  async viewerAt(actor: Actor, membership: Membership | undefined): Promise<Viewer> {
    return membership
      ? new Viewer(true, await this.toolSightOf(actor), membership.role === 'approver', actor.id)
      : Viewer.OWNER;
  }

  /** Tells whose arguments and results the actor may see. Those of a tool that is gone are hidden. */
  async toolSightOf(actor: Actor): Promise<(toolId: string) => boolean> {
    const { tools } = this.catalog;
    const permitted = await this.offers.permitted(tools, actor);
    return (toolId) =>
      // A search may have been made with someone else's rights, and its result describes their tools.
      toolId === SEARCH_TOOL_ID
        ? permitted.length === tools.length
        : this.catalog.get(toolId)?.isOwn === true || permitted.some(({ id }) => id === toolId);
  }

  private async membershipIn(
    actor: Actor,
    thread: ConversationEntity,
  ): Promise<Membership | undefined> {
    const maySee =
      thread.tenantId === tenantKey(actor) && (await this.agents.maySee(actor, thread.agentId));
    return maySee ? this.membershipOn(actor, subjectOf(thread)) : undefined;
  }

  private async membershipOn(
    actor: Actor,
    { type, id }: SubjectReference,
  ): Promise<Membership | undefined> {
    const standing = (await this.subjects.standingsOf(actor, type, [id])).get(id);
    return standing && { type, ...standing };
  }
}

function expectRole(
  membership: Membership | undefined,
  needed: Role,
  notFound: RefusalCode,
): Membership {
  if (membership === undefined) throw new AssistantError(notFound);
  if (isAtLeast(membership.role, needed)) return membership;
  throw new AssistantError('assistant-subject-access-denied');
}
