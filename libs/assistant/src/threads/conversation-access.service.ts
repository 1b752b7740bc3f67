import { Injectable } from '@nestjs/common';
import type { Agent } from '../agents/agent.js';
import { Agents } from '../agents/agents.service.js';
import { worksOn } from '../agents/run/works-on.js';
import { type ConversationEntity, found, subjectOf } from '../conversations/conversation.entity.js';
import { ConversationsRepository } from '../conversations/conversations.repository.js';
import { type Actor, tenantKey } from '../core/actor.js';
import { AssistantError } from '../core/assistant-error.js';
import { Database } from '../core/storage/database.service.js';
import type { RefusalCode, Role, TurnEvent } from '../core/wire.js';
import { isAtLeast, type ResolvedSubject, type SubjectReference } from '../subjects/subject.js';
import { Subjects } from '../subjects/subjects.service.js';
import { ToolCatalog } from '../tools/catalog/tool-catalog.service.js';
import { ToolOffers } from '../tools/catalog/tool-offers.service.js';
import { Lookout } from './lookout.js';
import { Viewer } from './viewer.js';

/** Someone's place in a thread. */
export interface Seat extends ResolvedSubject {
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
  ): Promise<{ conversation: ConversationEntity; seat?: Seat }> {
    const read = await this.database.read({
      conversation: this.conversations.readReachable(id, actor),
    });
    const conversation = found(read.conversation);
    return { conversation, seat: await this.requireSeat(actor, conversation, needed) };
  }

  /** For someone who may read it. */
  async requireThread(actor: Actor, id: string): Promise<ConversationEntity> {
    const { conversation, seat } = await this.require(actor, id, 'reader');
    return found(seat && conversation);
  }

  /** `conversation` was read with `readReachable`, so a chat is the actor's own and has no seat. */
  async requireSeat(
    actor: Actor,
    conversation: ConversationEntity,
    needed: Role,
    notFound: RefusalCode = 'assistant-conversation-not-found',
  ): Promise<Seat | undefined> {
    if (conversation.kind === 'chat') return undefined;
    const seat = await this.seatIn(actor, conversation);
    if (seat === undefined) throw new AssistantError(notFound);
    return expectRole(seat, needed);
  }

  async requireSeatOn(actor: Actor, subject: SubjectReference, needed: Role): Promise<Seat> {
    const seat = await this.seatOn(actor, subject);
    if (seat === undefined) throw new AssistantError('assistant-subject-not-found');
    return expectRole(seat, needed);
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
    return (await this.seatIn(actor, thread)) !== undefined;
  }

  async viewerOf(actor: Actor, conversationId: string): Promise<Viewer> {
    return this.viewerAt(actor, (await this.require(actor, conversationId, 'reader')).seat);
  }

  /** For the stream of a turn that the actor has started or resumed. It ends if they lose access. */
  relayTo(
    actor: Actor,
    conversation: ConversationEntity,
    emit: (event: TurnEvent) => void,
  ): (event: TurnEvent, toolId?: string) => void {
    const lookout = new Lookout<TurnEvent>(
      { isThread: conversation.kind === 'thread' },
      async () => this.viewerAt(actor, await this.requireSeat(actor, conversation, 'reader')),
      emit,
      (error) => {
        const refusal =
          error instanceof AssistantError ? error : new AssistantError('assistant-internal-error');
        emit({ type: 'error', data: refusal.toBody() });
      },
    );
    return (event, toolId) => lookout.add({ event, toolId });
  }

  async viewerAt(actor: Actor, seat: Seat | undefined): Promise<Viewer> {
    return seat
      ? new Viewer(true, await this.toolSightOf(actor), seat.role === 'approver')
      : Viewer.OWNER;
  }

  /** A tool that is gone has no policy left to pass. */
  async toolSightOf(actor: Actor): Promise<(toolId: string) => boolean> {
    const permitted = await this.offers.permitted(this.catalog.tools, actor);
    return (toolId) =>
      this.catalog.get(toolId)?.isOwn === true || permitted.some(({ id }) => id === toolId);
  }

  private async seatIn(actor: Actor, thread: ConversationEntity): Promise<Seat | undefined> {
    const maySee =
      thread.tenantId === tenantKey(actor) && (await this.agents.maySee(actor, thread.agentId));
    return maySee ? this.seatOn(actor, subjectOf(thread)) : undefined;
  }

  private async seatOn(actor: Actor, { type, id }: SubjectReference): Promise<Seat | undefined> {
    const standing = (await this.subjects.standingsOf(actor, type, [id])).get(id);
    return standing && { type, ...standing };
  }
}

function expectRole(seat: Seat, needed: Role): Seat {
  if (isAtLeast(seat.role, needed)) return seat;
  throw new AssistantError('assistant-subject-access-denied');
}
