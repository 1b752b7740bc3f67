import { randomInt } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Agents, AgentsRepository } from '../../agents/index.js';
import {
  type ConversationEntity,
  ConversationsRepository,
  type FilesToSend,
  MessagesRepository,
  type StoredPart,
  toPlainMessage,
} from '../../conversations/index.js';
import { Audit, originOf } from '../../governance/index.js';
import {
  abbreviate,
  ALWAYS,
  condition,
  Database,
  expression,
  fromNow,
  type Guard,
  guardOf,
  LOST_RACE,
  type LostRace,
  NOW,
  otherThan,
  query,
  Settings,
  toSingleLine,
  type Write,
} from '../../platform/index.js';
import type { Turn } from '../turn.js';
import { type TurnIdentity, TURNS } from './tables.js';
import { LEASE_END } from './turns.repository.js';

const TITLE_CHARS = 60;

interface FirstMessage {
  parts: StoredPart[];
  clientMessageId: string;
  files?: FilesToSend;
}

/** What a retry or an edit takes out of the transcript. */
export interface Replacement {
  /** They commit with the start of the turn. */
  writes: Write[];
  /** The chat's title, if it was made from a message that is replaced. */
  outdatedTitle?: string;
}

/** A message without words is called after its files. */
export function titleOf(parts: StoredPart[]): string {
  const words = parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
  const names = parts.flatMap((part) => (part.type === 'file' ? part.name : [])).join(', ');
  return abbreviate(toSingleLine(words || names), TITLE_CHARS);
}

/**
 * Stores a person's message, an empty answer and the running turn, all or nothing. It holds if the
 * conversation is as it was read and has no open turn, the agent is on, the person has a free slot, and
 * the message's files are still there.
 */
@Injectable()
export class StartTurn {
  constructor(
    private readonly database: Database,
    private readonly conversations: ConversationsRepository,
    private readonly messages: MessagesRepository,
    private readonly agents: Agents,
    private readonly agentRows: AgentsRepository,
    private readonly audit: Audit,
    private readonly settings: Settings,
  ) {}

  /** A retry has no `sent`, since its message is stored already. */
  async commit(
    conversation: ConversationEntity,
    sent: FirstMessage | undefined,
    { identity, driver }: Turn,
    replacement?: Replacement,
  ): Promise<{ outcome: 'started' } | LostRace> {
    const { id: turnId, conversationId, agentId, agentVersion } = identity;
    const files = sent?.files;
    const content = { version: 1, parts: sent?.parts ?? [] } as const;
    const message =
      sent &&
      ({
        id: identity.userMessageId,
        conversationId,
        turnId,
        sequence: conversation.lastSequence + 1,
        role: 'user',
        authorKind: 'person',
        authorActorId: identity.actorId,
        clientMessageId: sent.clientMessageId,
      } as const);
    const answer = {
      id: identity.assistantMessageId,
      conversationId,
      turnId,
      sequence: (message?.sequence ?? conversation.lastSequence) + 1,
      role: 'assistant',
    } as const;
    const change = {
      lastSequence: answer.sequence,
      agentVersion,
      title: titleOf(content.parts),
      bringsFiles: !!files,
      edit: sent && replacement,
    };

    const started = await this.database.commit(this.beginning(identity, conversation, files), [
      this.conversations.advance(identity, change),
      ...(replacement?.writes ?? []),
      ...(files ? [files.markSent] : []),
      ...(message ? [this.messages.insert(message, content)] : []),
      this.messages.insert(answer, { version: 1, parts: [] }),
      this.audit.event('TurnStarted', originOf(driver.caller, agentId), {
        conversationId,
        turnId,
        agentVersion,
        instructions: driver.instructions.record,
      }),
    ]);
    if (started === undefined) {
      // Another node may have turned the agent off. The next attempt then refuses for that reason.
      await this.agents.refresh();
      return LOST_RACE;
    }
    if (message) {
      const shown = toPlainMessage({ ...message, content, createdAt: started.committedAt });
      this.conversations.announceMessage(conversationId, shown);
    }
    return { outcome: 'started' };
  }

  /** The search starts at a random slot, so that simultaneous turns rarely want the same. */
  private beginning(
    turn: TurnIdentity,
    conversation: ConversationEntity,
    files?: FilesToSend,
  ): Guard {
    const { maxConcurrentTurnsPerActor: slots, turnTimeoutMs } = this.settings.limits;
    const { tenantId, actorId } = turn;
    const first = randomInt(slots);
    const taken = TURNS.where({ tenantId, actorId, status: 'running', slot: otherThan(null) });
    const free = query`
      SELECT candidate
      FROM (SELECT generate_series(${first}::bigint, ${first + slots - 1}) % ${slots} AS candidate) slots
      WHERE candidate <> ALL (ARRAY(${taken.select(['slot'])})) LIMIT 1`;
    const insertion = TURNS.insert(
      {
        ...turn,
        status: 'running',
        slot: expression`(SELECT candidate FROM free)`,
        startedAt: NOW,
        deadlineAt: fromNow(turnTimeoutMs),
        leaseExpiresAt: LEASE_END,
      },
      condition`EXISTS (SELECT FROM free)`,
      this.agentRows.isWorking(turn.agentId),
      this.conversations.isUnchanged(conversation),
      files?.areThere ?? ALWAYS,
    );
    return guardOf(query<object>`WITH free AS (${free}) ${insertion.unlessTaken().alone()}`);
  }
}
