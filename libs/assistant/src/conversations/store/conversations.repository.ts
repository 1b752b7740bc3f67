import { Injectable } from '@nestjs/common';
import { Audit, type Origin, originOf } from '../../governance/index.js';
import {
  type Actor,
  allRows,
  ALWAYS,
  announcing,
  anyOf,
  type Caller,
  condition,
  type Condition,
  Database,
  DomainEvents,
  expression,
  type Expression,
  type Filter,
  firstRow,
  type Guard,
  not,
  NOW,
  oneOf,
  type Query,
  type Read,
  Selection,
  tenantKey,
  type Values,
  withItems,
  type Write,
} from '../../platform/index.js';
import type { ConversationStatus, Message } from '../../wire.js';
import { idOfSeed, type ThreadSeed } from '../conversation.js';
import { ConversationEntity, CONVERSATIONS, MESSAGES, type TurnKind } from './tables.js';

const { c, excluded } = CONVERSATIONS;

/** A chat exists for its owner, within their tenant, and for no one else. */
function ownedBy(actor: Actor): Filter<ConversationEntity> {
  return { kind: 'chat', tenantId: tenantKey(actor), ownerId: actor.id, archivedAt: null };
}

/** Enough of a conversation to know who hears of a change to it. */
type Addressed = Pick<ConversationEntity, 'id' | 'tenantId' | 'ownerId'>;

interface TurnInConversation {
  id: string;
  kind: TurnKind;
  conversationId: string;
  tenantId: string;
  actorId: string;
}

interface TurnStart {
  lastSequence: number;
  agentVersion: number;
  title: string;
  bringsFiles: boolean;
  /** Of an edit. `outdatedTitle` was made from the message that it replaces. */
  edit?: { outdatedTitle?: string };
}

/** What a message with files makes of its conversation. */
export const WITH_FILES = { hasFiles: true, hasOutsideText: true };

interface ThreadChange {
  addsMessage: boolean;
  participantIds: string[];
  hasOutsideText: boolean;
  hasFiles?: boolean;
}

function rowOf(seed: ThreadSeed, change: ThreadChange): Values<ConversationEntity> {
  const { tenantId, agent, about } = seed;
  return {
    id: idOfSeed(seed),
    kind: 'thread',
    tenantId,
    agentId: agent.id,
    agentVersion: agent.version,
    subjectType: about.type,
    subjectId: about.subject.id,
    title: about.subject.displayName,
    participantIds: change.participantIds,
    lastSequence: Number(change.addsMessage),
    hasOutsideText: change.hasOutsideText,
    hasFiles: change.hasFiles ?? false,
    hasApplicationData: false,
    createdAt: NOW,
    updatedAt: NOW,
  };
}

function threadsOn(tenantId: string, type: string, ids: string[]): Selection<ConversationEntity> {
  return CONVERSATIONS.where({
    kind: 'thread',
    tenantId,
    subjectType: type,
    subjectId: oneOf(ids),
  });
}

@Injectable()
export class ConversationsRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly events: DomainEvents,
  ) {
    database.register(ConversationEntity);
  }

  /** The actor's chat, or a thread of their tenant, on which their role has yet to be checked. */
  readReachable(id: string, actor: Actor): Read<ConversationEntity | undefined> {
    const isReachable = anyOf(
      CONVERSATIONS.matches(ownedBy(actor)),
      CONVERSATIONS.matches({ kind: 'thread', tenantId: tenantKey(actor) }),
    );
    return firstRow(CONVERSATIONS.where({ id }, isReachable).select());
  }

  /** For the application itself, whoever owns it. */
  readAny(id: string): Read<ConversationEntity | undefined> {
    return firstRow(CONVERSATIONS.where({ id, archivedAt: null }).select());
  }

  /** The actor's chats. `isWanted` may use the columns of `CONVERSATIONS_VIEW`. */
  owned(actor: Actor, isWanted = ALWAYS): Selection<ConversationEntity> {
    return CONVERSATIONS.where(ownedBy(actor), isWanted);
  }

  readOn(
    tenantId: string,
    type: string,
    ids: string[],
  ): Read<Pick<ConversationEntity, 'id' | 'agentId' | 'subjectId'>[]> {
    return allRows(threadsOn(tenantId, type, ids).select(['id', 'agentId', 'subjectId']));
  }

  idsOn(tenantId: string, type: string, ids: string[]): Query<{ id: string }> {
    return threadsOn(tenantId, type, ids).select(['id']);
  }

  /** `undefined` if there is already one with this id. */
  async createChat(
    caller: Caller,
    id: string,
    agent: { id: string; version: number },
    title: string | null,
  ): Promise<ConversationEntity | undefined> {
    const insertion = CONVERSATIONS.insert({
      id,
      kind: 'chat',
      tenantId: tenantKey(caller.actor),
      ownerId: caller.actor.id,
      agentId: agent.id,
      agentVersion: agent.version,
      title,
      hasApplicationData: false,
      createdAt: NOW,
      updatedAt: NOW,
    });
    return this.database.commit(insertion.unlessTaken().asGuard('*'), [
      this.audit.event('ConversationCreated', originOf(caller, agent.id), { conversationId: id }),
    ]);
  }

  async rename(caller: Caller, { id, agentId }: ConversationEntity, title: string): Promise<void> {
    const own = CONVERSATIONS.where({ id, ...ownedBy(caller.actor) });
    await this.database.commit(own.update({ title }).asGuard(), [
      this.audit.event('ConversationRenamed', originOf(caller, agentId), { conversationId: id }),
    ]);
  }

  async archive(caller: Caller, { id, agentId }: ConversationEntity): Promise<void> {
    const own = CONVERSATIONS.where({ id, ...ownedBy(caller.actor) });
    await this.database.commit(own.update({ archivedAt: NOW }).asGuard(), [
      this.audit.event('ConversationDeleted', originOf(caller, agentId), { conversationId: id }),
    ]);
  }

  /** Does nothing if the thread exists. */
  async create(seed: ThreadSeed, origin: Origin, mayCreate = ALWAYS): Promise<void> {
    const row = rowOf(seed, { addsMessage: false, participantIds: [], hasOutsideText: false });
    await this.database.commit(CONVERSATIONS.insert(row, mayCreate).unlessTaken().asGuard(), [
      this.audit.event('ConversationCreated', origin, { conversationId: idOfSeed(seed) }),
    ]);
  }

  /** Makes or changes the thread for an input, and gives the place of its last message. */
  receive(
    seed: ThreadSeed,
    change: ThreadChange,
    mayReceive: Condition,
  ): Guard<{ sequence: number; isNew: boolean }> {
    // PostgreSQL leaves `xmax` at 0 in a row that an upsert has inserted.
    const isNew = condition`xmax = 0`;
    return CONVERSATIONS.insert(rowOf(seed, change), mayReceive)
      .onConflict(['id'], {
        lastSequence: expression`${c.lastSequence} + ${excluded.lastSequence}`,
        hasOutsideText: condition`${c.hasOutsideText} OR ${excluded.hasOutsideText}`,
        hasFiles: condition`${c.hasFiles} OR ${excluded.hasFiles}`,
        participantIds: withItems(c.participantIds, change.participantIds),
        title: excluded.title,
        updatedAt: NOW,
      })
      .asGuard([], { sequence: c.lastSequence, isNew });
  }

  /** Gives the place of a run's answer. */
  reserveAnswer(
    id: string,
    agentVersion: number,
    mayBegin: Condition,
  ): Guard<{ sequence: number }> {
    return CONVERSATIONS.where({ id }, mayBegin)
      .update({ lastSequence: expression`${c.lastSequence} + 1`, agentVersion, updatedAt: NOW })
      .asGuard([], { sequence: c.lastSequence });
  }

  /** Nothing has been added or erased since it was read. Its lock makes a delete wait. */
  isUnchanged({ id, lastSequence, erasures }: ConversationEntity): Condition {
    return CONVERSATIONS.where({ id, lastSequence, erasures, archivedAt: null })
      .lockFor('NO KEY UPDATE')
      .exists();
  }

  /** For the start of a turn. `title` counts only for a chat that has none yet, or an outdated one. */
  advance(turn: TurnInConversation, { title, bringsFiles, edit, ...change }: TurnStart): Write {
    const needsTitle = condition`${c.title} IS NULL OR ${c.title} = ${edit?.outdatedTitle ?? null}`;
    // It keeps out a summary that is being made of the replaced words.
    const erasures = edit && expression<number>`${c.erasures} + 1`;
    const ofItsKind: Values<ConversationEntity> =
      turn.kind === 'thread'
        ? { participantIds: withItems(c.participantIds, [turn.actorId]) }
        : {
            title: expression`CASE WHEN ${needsTitle} THEN ${title} ELSE ${c.title} END`,
          };
    return this.touch(turn, 'running', {
      ...change,
      erasures,
      ...ofItsKind,
      ...(bringsFiles && WITH_FILES),
    });
  }

  /** Goes with every transition that gives the conversation a new status, and announces it afterwards. */
  touch(
    { id, kind, conversationId, tenantId, actorId }: TurnInConversation,
    status: ConversationStatus,
    alsoSet: Values<ConversationEntity> = {},
  ): Write {
    const touched = CONVERSATIONS.where({ id: conversationId, archivedAt: null });
    const audience = { tenantId, ownerId: kind === 'chat' ? actorId : null };
    return announcing(touched.update({ updatedAt: NOW, ...alsoSet }).asWrite(), (at) => {
      this.announceChange({ id: conversationId, ...audience }, status, at);
      if (kind === 'run')
        this.events.publish('workChanged', { conversationId, reason: 'run', runId: id });
    });
  }

  /** Gives the place of a new message, and passes `status` on as it is at that moment. */
  takeSequence(
    id: string,
    isOutsideText: boolean,
    mayTake: Condition,
    status: Expression<ConversationStatus>,
  ): Guard<{ sequence: number; status: ConversationStatus }> {
    return CONVERSATIONS.where({ id, archivedAt: null }, mayTake)
      .update({
        lastSequence: expression`${c.lastSequence} + 1`,
        hasOutsideText: condition`${c.hasOutsideText} OR ${isOutsideText}`,
        updatedAt: NOW,
      })
      .asGuard([], { sequence: c.lastSequence, status });
  }

  markOutsideText(id: string): Write {
    return this.markContents(id, { outsideText: true, applicationData: false });
  }

  /** A mark is never taken away, and a row that already has these marks is not written. */
  markContents(id: string, marks: { outsideText: boolean; applicationData: boolean }): Write {
    const { outsideText, applicationData } = marks;
    const lacksMark = condition`${c.hasOutsideText} < ${outsideText} OR ${c.hasApplicationData} < ${applicationData}`;
    return CONVERSATIONS.where({ id }, lacksMark)
      .update({
        hasOutsideText: condition`${c.hasOutsideText} OR ${outsideText}`,
        hasApplicationData: condition`${c.hasApplicationData} OR ${applicationData}`,
      })
      .asWrite();
  }

  async keepFoundTools(id: string, toolIds: readonly string[], mayKeep: Condition): Promise<void> {
    const conversation = CONVERSATIONS.where({ id }, mayKeep);
    await this.database.rows(conversation.update({ foundToolIds: [...toolIds] }).alone());
  }

  /** People's files count. A hand-off or a request is another agent's text, which may quote whatever that agent has read. */
  async holdsApplicationData(id: string): Promise<boolean> {
    const fromAgents = MESSAGES.where(
      { conversationId: id, authorKind: 'trigger' },
      condition`split_part(${MESSAGES.c.content} ->> 'sender', ':', 1) IN ('hand-off', 'request')`,
    );
    const unmarked = CONVERSATIONS.where(
      { id, hasApplicationData: false, hasFiles: false },
      not(fromAgents.exists()),
    );
    return !(await this.database.holds(unmarked.exists()));
  }

  announceChange({ id, tenantId, ownerId }: Addressed, status: ConversationStatus, at: Date): void {
    const change = { conversationId: id, status, updatedAt: at.toISOString() };
    this.events.publish('conversationChanged', { ...change, audience: { tenantId, ownerId } });
  }

  announceRemoval({ id, tenantId, ownerId }: Addressed): void {
    const audience = { tenantId, ownerId };
    this.events.publish('conversationRemoved', { conversationId: id, audience });
  }

  announceMessage(conversationId: string, data: Message): void {
    const event = { conversationId, sequence: 0, type: 'message.added', data } as const;
    this.events.publish('conversationEvent', { event, turnId: null });
  }
}
