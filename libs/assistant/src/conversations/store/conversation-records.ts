import { Injectable } from '@nestjs/common';
import {
  type ActorKey,
  type AgentMove,
  among,
  type AreaRecords,
  CONVERSATIONS_PER_BATCH,
  deleteUnlocked,
  ERASED,
  type ErasurePart,
  exportOf,
  type ExportSource,
  type Finds,
  type FoundIds,
  RecordRegistry,
  type SubjectKey,
  unionOf,
  untilNoneLeft,
} from '../../governance/index.js';
import {
  anyOf,
  below,
  condition,
  type Condition,
  containing,
  Database,
  DomainEvents,
  expression,
  type Expression,
  json,
  not,
  oneOf,
  query,
  type Query,
  type Write,
} from '../../platform/index.js';
import { CONVERSATIONS, type MessageContent, MESSAGES, SUMMARIES } from './tables.js';

const { c } = CONVERSATIONS;
const { content } = MESSAGES.c;
const ERASED_PARTS = expression`${json([{ type: 'text', text: ERASED }])}::jsonb`;

export const FIRST_TEXT = expression<string>`(${content} -> 'parts' -> 0 ->> 'text')`;

function withParts(parts: Expression<unknown>): Expression<MessageContent> {
  return expression`jsonb_set(${content}::jsonb - 'timeZone', '{parts}', ${parts})::json`;
}

/** Whether a message is the input of a run that this actor asked for. */
export function isWrittenFor(actorId: string): Condition {
  return condition`coalesce((${content} -> 'writtenFor')::jsonb ? ${actorId}, false)`;
}

export function replaceText(which: Condition, text: Expression<string>): Query {
  const parts = expression`jsonb_build_array(jsonb_build_object('type', 'text', 'text', ${text}))`;
  return MESSAGES.where({}, which)
    .update({ content: withParts(parts) })
    .alone();
}

/** Only their text and its sources go, so that their calls on other subjects stay in view. */
export function eraseAnswers(messageIds: Query): Query {
  const parts = expression`coalesce((
    SELECT jsonb_agg(part ORDER BY place)
    FROM jsonb_array_elements(${content}::jsonb -> 'parts') WITH ORDINALITY AS parts (part, place)
    WHERE part ->> 'type' NOT IN ('text', 'source')), '[]') || ${ERASED_PARTS}`;
  return MESSAGES.where({ id: among(messageIds) })
    .update({ content: withParts(parts) })
    .alone();
}

export function eraseMemories(threadIds: Query, which: Condition): Query {
  const threads = CONVERSATIONS.where({ id: among(threadIds) }, which);
  return threads.update({ memory: null, memoryUpdatedAt: null }).alone();
}

/** A turn that read their history before this cannot begin, and reads it again. */
export function countErasure(conversationIds: string[]): Query {
  const erasures = expression<number>`${c.erasures} + 1`;
  return CONVERSATIONS.where({ id: oneOf(conversationIds) })
    .update({ erasures })
    .alone();
}

/** The actor's own messages in threads, and the answers to them. */
function isTheirsInThread({ actorId }: ActorKey, ids: FoundIds): Condition {
  return MESSAGES.matches(
    { conversationId: oneOf(ids('threads')) },
    anyOf(
      MESSAGES.matches({ authorActorId: actorId }),
      MESSAGES.matches({ role: 'user' }, isWrittenFor(actorId)),
      MESSAGES.matches({ role: 'assistant', turnId: among(ids('workInThreads')) }),
    ),
  );
}

@Injectable()
export class ConversationRecords implements AreaRecords {
  readonly expire: AreaRecords['expire'] = {
    conversationDays: (cutoff) => {
      const kept = this.registry.collect((area) => area.keepsConversation?.(c.id, cutoff));
      const old = CONVERSATIONS.where({ updatedAt: below(cutoff) }, ...kept.map(not));
      return deleteUnlocked(CONVERSATIONS, old.orderBy('updatedAt').limit(CONVERSATIONS_PER_BATCH));
    },
  };

  constructor(
    private readonly registry: RecordRegistry,
    private readonly database: Database,
    private readonly events: DomainEvents,
  ) {
    registry.add(this);
  }

  findActor({ tenantId, actorId }: ActorKey): Finds {
    const chats = CONVERSATIONS.where({ kind: 'chat', tenantId, ownerId: actorId });
    const threads = CONVERSATIONS.where({
      kind: 'thread',
      tenantId,
      participantIds: containing(actorId),
    });
    return { conversations: () => [chats.select(['id'])], threads: () => [threads.select(['id'])] };
  }

  findSubject({ tenantId, type: subjectType, id: subjectId }: SubjectKey): Finds {
    const threads = CONVERSATIONS.where({ kind: 'thread', tenantId, subjectType, subjectId });
    return { conversations: () => [threads.select(['id'])] };
  }

  exportActor(actor: ActorKey, ids: FoundIds): ExportSource[] {
    const messages = (where: Condition): ExportSource =>
      exportOf('message', MESSAGES, {
        where,
        columns: ['id', 'conversationId', 'sequence', 'role', 'createdAt', 'replacedAt'],
        computed: {
          parts: expression`${content} -> 'parts'`,
          title: expression`${content} -> 'title'`,
          sender: expression`${content} -> 'sender'`,
          link: expression`${content} -> 'link'`,
        },
        key: ['conversationId', 'sequence'],
      });
    const summary = SUMMARIES.where({ conversationId: c.id }).value('text');
    return [
      exportOf('conversation', CONVERSATIONS, {
        where: CONVERSATIONS.matches({ id: among(unionOf(ids('conversations'), ids('threads'))) }),
        columns: ['id', 'kind', 'agentId', 'subjectType', 'subjectId', 'createdAt'],
        computed: {
          title: expression`CASE ${c.kind} WHEN 'chat' THEN ${c.title} END`,
          summary: expression`CASE ${c.kind} WHEN 'chat' THEN ${summary} END`,
          foundToolIds: expression`CASE ${c.kind} WHEN 'chat' THEN ${c.foundToolIds} END`,
          deletedAt: c.archivedAt,
        },
        key: ['id'],
      }),
      messages(MESSAGES.matches({ conversationId: oneOf(ids('conversations')) })),
      messages(isTheirsInThread(actor, ids)),
    ];
  }

  /** A message in a thread keeps its place, so that the thread around it still reads in order. */
  eraseActor(actor: ActorKey, ids: FoundIds): ErasurePart {
    const hasWords = condition`(${content} -> 'parts')::jsonb <> ${ERASED_PARTS}`;
    const blanked = MESSAGES.where({}, isTheirsInThread(actor, ids), hasWords)
      .update({ content: withParts(ERASED_PARTS), clientMessageId: null })
      .alone(['conversationId', 'createdAt']);
    const participantIds = expression<
      string[]
    >`array_remove(${c.participantIds}, ${actor.actorId})`;
    const threads = CONVERSATIONS.where({ id: among(ids('threads')) });
    return {
      words: { removals: { blanked } },
      steps: { deleteConversations: () => this.delete(actor.tenantId, ids) },
      // The tools that were found there hint at what the person asked.
      writes: [threads.update({ participantIds, foundToolIds: null }).asWrite()],
    };
  }

  eraseSubject({ tenantId }: SubjectKey, ids: FoundIds): ErasurePart {
    return { steps: { deleteConversations: () => this.delete(tenantId, ids) } };
  }

  moveAgent({ from, to, applies }: AgentMove): Record<string, Write> {
    return {
      conversations: CONVERSATIONS.where({ agentId: from }, applies)
        .update({ agentId: to })
        .asWrite(),
    };
  }

  private delete(tenantId: string, ids: FoundIds): Promise<void> {
    const batch = query`(${ids('conversations')}) LIMIT ${CONVERSATIONS_PER_BATCH}`;
    const deletion = CONVERSATIONS.where({ id: oneOf(batch) })
      .delete()
      .alone(['id', 'ownerId']);
    return untilNoneLeft(async () => {
      const deleted = await this.database.rows(deletion);
      for (const { id, ownerId } of deleted.filter((each) => each.ownerId !== null)) {
        const audience = { tenantId, ownerId };
        this.events.publish('conversationRemoved', { conversationId: id, audience });
      }
      return deleted;
    });
  }
}
