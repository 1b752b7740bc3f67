import { Injectable } from '@nestjs/common';
import {
  ConversationAccess,
  inTranscript,
  type MessageEntity,
  type Replaced,
} from '../../conversations/index.js';
import { HistoriesRepository, TurnCloser, type TurnDriver } from '../../engine/index.js';
import { originOf } from '../../governance/index.js';
import { type Actor, asId, AssistantError, type Caller } from '../../platform/index.js';
import type { ToolOutcome } from '../../tools/index.js';
import { toMessages } from '../conversation-view.js';
import {
  type Ending,
  type EndingCall,
  ReplacementsRepository,
} from '../store/replacements.repository.js';
import { changesAmong, refusalsFor } from './changes.js';

/** What a retry or an edit is about to do to a conversation. */
export interface Replacing extends Replaced {
  ending: Ending;
  /** The message that is answered again, or edited. */
  message: MessageEntity;
  /** The proposals that would be left waiting where no one sees them. */
  pendingIds: string[];
  refusals: Record<string, ToolOutcome>;
  /** By the id of each change that stays, also from earlier retries and edits: the place of its answer. */
  changePlaces: Map<string, number>;
}

const REFUSALS = {
  retry: 'assistant-nothing-to-retry',
  edit: 'assistant-message-not-replaceable',
} as const;

/** Decides what a retry or an edit takes out of the transcript, and what has to stay. */
@Injectable()
export class Replacements {
  constructor(
    private readonly repository: ReplacementsRepository,
    private readonly access: ConversationAccess,
    private readonly closer: TurnCloser,
    private readonly histories: HistoriesRepository,
  ) {}

  async forRetry(
    actor: Actor,
    conversationId: string,
    expectedMessageId?: string,
  ): Promise<Replacing> {
    const ending = await this.repository.endingOf(actor, conversationId);
    await this.access.requireMembership(actor, ending.conversation, 'participant');
    const { message, open } = ending;
    if (message === undefined) throw new AssistantError(REFUSALS.retry);
    if (open && !open.isOverdue) throw new AssistantError('assistant-conversation-busy');
    const replacing = await this.replacing('retry', actor, ending, message);
    const [answerId] = replacing.messageIds;
    if (answerId === undefined) throw new AssistantError(REFUSALS.retry);
    if (answerId === (expectedMessageId ?? answerId)) return replacing;
    throw new AssistantError(REFUSALS.retry, {
      message: 'That answer is no longer the last one.',
    });
  }

  async forEdit(
    actor: Actor,
    conversationId: string,
    messageId: string,
    clientMessageId: string,
  ): Promise<Replacing> {
    const edit = { messageId: asId(messageId), clientMessageId };
    const ending = await this.repository.endingOf(actor, conversationId, edit);
    await this.access.requireMembership(actor, ending.conversation, 'participant');
    const { message } = ending;
    if (ending.isDuplicate) throw new AssistantError('assistant-message-duplicate');
    if (message === undefined) throw new AssistantError('assistant-message-not-found');
    const refuse = (why: string): never => {
      throw new AssistantError(REFUSALS.edit, { message: why });
    };
    const isOwn = ending.conversation.kind === 'chat' || message.authorActorId === actor.id;
    if (message.role !== 'user' || !isOwn) refuse('You can edit only a message of your own.');
    if (message.replacedAt !== null) refuse('This message has already been replaced.');
    return this.replacing('edit', actor, ending, message);
  }

  /**
   * Withdraws what the replaced turns still wait for. True if there was anything: someone may have
   * approved it at the last moment, so the conversation has to be read again.
   */
  async withdrawPending(caller: Caller, { ending, pendingIds }: Replacing): Promise<boolean> {
    const { conversation, open } = ending;
    const origin = originOf(caller, conversation.agentId);
    if (open) await this.closer.cancel(origin, conversation.id, { turnId: open.id });
    else for (const id of pendingIds) await this.repository.withdraw(id, origin);
    return open !== undefined || pendingIds.length > 0;
  }

  /** What the new turn tells its listeners and its model. */
  async whatToTell(
    replacing: Replacing,
    locale: string,
  ): Promise<Pick<TurnDriver, 'replaced' | 'keptChanges'>> {
    return {
      replaced: await this.announcementOf(replacing, locale),
      keptChanges: await this.histories.findChanges(replacing.changePlaces),
    };
  }

  /** As a fetch of the conversation will show it once the turn has started. */
  private async announcementOf(
    { ending, messageIds, keptCallIds }: Replacing,
    locale: string,
  ): Promise<TurnDriver['replaced']> {
    const keptIds = Object.keys(keptCallIds);
    if (keptIds.length === 0) return { messageIds, kept: [] };
    const records = await this.repository.recordsOf(ending.conversation.id, keptIds);
    const messages = records.messages.map((message) =>
      inTranscript(Object.assign(message, { keptCallIds: keptCallIds[message.id] ?? null })),
    );
    return { messageIds, kept: toMessages({ ...records, messages }, locale) };
  }

  private async replacing(
    kind: keyof typeof REFUSALS,
    actor: Actor,
    ending: Ending,
    message: MessageEntity,
  ): Promise<Replacing> {
    const exchange = ending.messages.filter(
      ({ sequence, role }) => sequence >= message.sequence && role !== 'application',
    );
    if (exchange.some(({ speakerId }) => speakerId !== actor.id)) {
      throw new AssistantError(REFUSALS[kind], {
        message:
          "In a thread you can replace only your own turns, and not once someone else's message or a run is among or after them. Send a new message instead.",
      });
    }
    const replaced = exchange.filter(
      ({ id, keptCallIds }) => keptCallIds === null && (kind === 'edit' || id !== message.id),
    );
    // What earlier retries and edits of this request have left counts too.
    const answers = [...replaced, ...ending.messages.filter(({ keptCallIds }) => keptCallIds)];
    const turnIds = new Set(answers.map(({ turnId }) => turnId));
    const calls = await this.callsOf(ending, turnIds);
    const changes = changesAmong(calls);
    const kept = replaced
      .filter(({ role }) => role === 'assistant')
      .map(({ id, turnId }) => {
        const own = changes.filter((change) => change.turnId === turnId);
        return [id, own.map((change) => change.id)] as const;
      });
    const keptCallIds = Object.fromEntries(kept.filter(([, callIds]) => callIds.length > 0));
    const places = ending.messages.flatMap(({ id, sequence, keptCallIds: earlier }) =>
      (keptCallIds[id] ?? earlier ?? []).map((callId) => [callId, sequence] as const),
    );
    return {
      ending,
      message,
      messageIds: replaced.map(({ id }) => id),
      keptCallIds,
      changePlaces: new Map(places),
      pendingIds: calls.flatMap(({ pendingId }) => pendingId ?? []),
      refusals: refusalsFor(changes),
    };
  }

  /** What a consulted agent has put before others is shown by the consultation's call, so it takes that one's id. */
  private async callsOf(ending: Ending, turnIds: Set<string | null>): Promise<EndingCall[]> {
    const consultations = ending.consultations.filter(({ turnId }) => turnIds.has(turnId));
    const proposed = await this.repository.proposedIn(
      consultations.flatMap(({ namedIds }) => namedIds),
    );
    return [
      ...ending.calls.filter(({ turnId }) => turnIds.has(turnId)),
      ...consultations.flatMap(({ id, turnId, namedIds }) =>
        proposed
          .filter((call) =>
            namedIds.some((named) => named === call.consultationId || named === call.approvalId),
          )
          .map((call) => ({ ...call, id, turnId })),
      ),
    ];
  }
}
