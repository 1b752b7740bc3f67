import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  type ConversationEntity,
  CONVERSATIONS_VIEW as CONVERSATIONS,
  IS_CURRENT,
  MESSAGES_VIEW as MESSAGES,
} from '../../conversations/index.js';
import { TURNS_VIEW as TURNS } from '../../engine/index.js';
import { Audit, originOf, visibleTo, within } from '../../governance/index.js';
import {
  type Actor,
  allOf,
  allRows,
  type Caller,
  Clock,
  Database,
  ifGiven,
  query,
  type Read,
  type Write,
} from '../../platform/index.js';
import type { FeedbackSummary, Rating, RatingFeedback } from '../../wire.js';
import { FeedbackOutbox } from './feedback-outbox.js';
import type { Selection } from './proposal-selection.js';
import { inScope, scopeKeyOf } from './scope.js';
import { RatingEntity, RATINGS } from './tables.js';

export type OwnRating = Pick<RatingEntity, 'messageId' | 'value' | 'text'>;

/** An answer that someone may rate. */
export interface Answer extends Pick<RatingEntity, 'messageId' | 'agentVersion' | 'divisionId'> {
  conversation: ConversationEntity;
}

/** For the statement that reads the conversation, which must be one that the actor may read. */
export function readOwnRatings(actor: Actor, conversationId: string): Read<OwnRating[]> {
  const own = RATINGS.where({ conversationId, actorId: actor.id });
  return allRows(own.select(['messageId', 'value', 'text']));
}

@Injectable()
export class RatingsRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    private readonly outbox: FeedbackOutbox,
    private readonly clock: Clock,
  ) {
    database.register(RatingEntity);
  }

  /** The agent's version that wrote this message. Nothing unless it is a current answer in that conversation. */
  async findVersionBehind(conversationId: string, messageId: string): Promise<number | undefined> {
    const answer = MESSAGES.where({ id: messageId, conversationId, role: 'assistant' }, IS_CURRENT);
    const [turn] = await this.database.rows(
      TURNS.where({ id: answer.value('turnId') }).select(['agentVersion']),
    );
    return turn?.agentVersion;
  }

  /** Replaces what the same person said before. False if the conversation has just been deleted. */
  async put(caller: Caller, answer: Answer, rating: Rating): Promise<boolean> {
    const { conversation, ...about } = answer;
    const said = { ...rating, givenAt: this.clock.now() };
    const row = { conversationId: conversation.id, actorId: caller.actor.id, ...about, ...said };
    const isThere = CONVERSATIONS.where({ id: conversation.id }).lockFor('KEY SHARE').exists();
    const upsert = RATINGS.insert(row, isThere).onConflict(
      ['conversationId', 'actorId', 'messageId'],
      said,
    );
    const saved = await this.database.commit(upsert.asGuard(), this.report(caller, answer, said));
    return saved !== undefined;
  }

  /** Tells no one if there was no rating. */
  async remove(caller: Caller, answer: Answer): Promise<void> {
    const { conversation, messageId } = answer;
    const own = RATINGS.where({
      conversationId: conversation.id,
      actorId: caller.actor.id,
      messageId,
    });
    const said = { value: null, text: null, givenAt: this.clock.now() };
    await this.database.commit(own.delete().asGuard(), this.report(caller, answer, said));
  }

  count(selection: Selection): Promise<FeedbackSummary['ratings']> {
    const { reader, agentId, period, scopeKey, agentVersion } = selection;
    const { c } = RATINGS;
    const isSelected = allOf(
      CONVERSATIONS.matches({ agentId }),
      RATINGS.matches({ agentVersion: ifGiven(agentVersion) }),
      visibleTo(reader),
      within(c.givenAt, period),
      inScope(scopeKey, { tenantId: CONVERSATIONS.c.tenantId, divisionId: c.divisionId }),
    );
    return this.database.rows(query<FeedbackSummary['ratings'][number]>`
      SELECT ${c.agentVersion},
        count(*) FILTER (WHERE ${c.value} = 'up')::int AS up,
        count(*) FILTER (WHERE ${c.value} = 'down')::int AS down,
        count(DISTINCT (${CONVERSATIONS.c.tenantId}, ${c.actorId}))::int AS people
      FROM ${RATINGS} JOIN ${CONVERSATIONS} ON ${CONVERSATIONS.c.id} = ${c.conversationId}
      WHERE ${isSelected} GROUP BY 1 ORDER BY 1`);
  }

  /** The audit says that someone rated. What they thought goes only to the feedback sinks. */
  private report(
    caller: Caller,
    { conversation, messageId, agentVersion, divisionId }: Answer,
    { value, text, givenAt }: Pick<RatingFeedback, 'value' | 'text'> & { givenAt: Date },
  ): Write[] {
    const { id: conversationId, tenantId, agentId, subjectType, subjectId } = conversation;
    const { actor } = caller;
    const details = { conversationId, messageId, agentVersion };
    const feedback: RatingFeedback = {
      ...details,
      id: randomUUID(),
      value,
      text,
      at: givenAt.toISOString(),
      actorId: actor.id,
      actorName: actor.name ?? actor.id,
      tenantId: tenantId || null,
      scopeKey: scopeKeyOf(tenantId, divisionId),
      agentId,
      subjectType,
      subjectId,
      // A sink that keeps one record for each `approvalId` and `actorId` then keeps one for each answer.
      approvalId: messageId,
      toolId: 'assistant.answer',
      category: 'other',
    };
    const type = value === null ? 'RatingRemoved' : 'AnswerRated';
    return [
      this.audit.event(type, originOf(caller, agentId), details),
      ...this.outbox.send(feedback),
    ];
  }
}
