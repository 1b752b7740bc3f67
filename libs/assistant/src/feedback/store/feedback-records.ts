import { Injectable } from '@nestjs/common';
import { PROPOSALS_VIEW as PROPOSALS } from '../../approvals/index.js';
import { CONVERSATIONS_VIEW as CONVERSATIONS } from '../../conversations/index.js';
import {
  type ActorKey,
  type AgentMove,
  type AreaRecords,
  CONVERSATIONS_PER_BATCH,
  deleteUnlocked,
  type ErasurePart,
  exportOf,
  type ExportSource,
  RecordRegistry,
  type SubjectKey,
} from '../../governance/index.js';
import { below, type Condition, discardQueued, query, type Write } from '../../platform/index.js';
import { FEEDBACK, RATINGS, REPLAYS } from './tables.js';

function isRatingOf({ tenantId, actorId }: ActorKey): Condition {
  const conversation = CONVERSATIONS.where({ id: RATINGS.c.conversationId, tenantId });
  return RATINGS.matches({ actorId }, conversation.exists());
}

/** Feedback is deleted with its proposal and a rating with its conversation, which also says whose tenant it is. */
@Injectable()
export class FeedbackRecords implements AreaRecords {
  readonly expire: AreaRecords['expire'] = {
    conversationDays: (cutoff) => {
      const old = REPLAYS.where({ createdAt: below(cutoff), dueAt: null });
      return deleteUnlocked(REPLAYS, old.orderBy('createdAt').limit(CONVERSATIONS_PER_BATCH));
    },
  };

  constructor(registry: RecordRegistry) {
    registry.add(this);
  }

  exportActor(actor: ActorKey): ExportSource[] {
    const proposal = PROPOSALS.where({ id: FEEDBACK.c.approvalId, tenantId: actor.tenantId });
    return [
      exportOf('feedback', FEEDBACK, {
        where: FEEDBACK.matches({ actorId: actor.actorId }, proposal.exists()),
        columns: ['approvalId', 'category', 'text', 'givenAt'],
        key: ['approvalId'],
      }),
      exportOf('rating', RATINGS, {
        where: isRatingOf(actor),
        columns: ['conversationId', 'messageId', 'value', 'text', 'givenAt'],
        key: ['conversationId', 'messageId'],
      }),
      exportOf('replay', REPLAYS, {
        where: REPLAYS.matches(actor),
        columns: ['id', 'agentId', 'instructions', 'createdAt'],
        key: ['id'],
      }),
    ];
  }

  eraseActor(actor: ActorKey): ErasurePart {
    const { tenantId, actorId } = actor;
    const given = query<{ conversationId: string | null; createdAt: Date }>`
      DELETE FROM ${FEEDBACK} USING ${PROPOSALS}
      WHERE ${FEEDBACK.matches({ actorId, approvalId: PROPOSALS.c.id }, PROPOSALS.matches({ tenantId }))}
      RETURNING ${PROPOSALS.columns(['conversationId', 'createdAt'])}`;
    return {
      words: { removals: { given } },
      writes: [
        RATINGS.where({}, isRatingOf(actor)).delete().asWrite(),
        REPLAYS.where(actor).delete().asWrite(),
        discardQueued('feedback', { tenantId, actorId }),
      ],
    };
  }

  eraseSubject({ tenantId, type, id }: SubjectKey): ErasurePart {
    return { writes: [discardQueued('feedback', { tenantId, subjectType: type, subjectId: id })] };
  }

  moveAgent({ from, to, applies }: AgentMove): Record<string, Write> {
    return { replays: REPLAYS.where({ agentId: from }, applies).update({ agentId: to }).asWrite() };
  }
}
