import { Injectable } from '@nestjs/common';
import { among } from '../../governance/index.js';
import {
  Database,
  expression,
  type Expression,
  firstRow,
  mapRead,
  type Query,
  type Read,
  type Write,
} from '../../platform/index.js';
import { type ConversationEntity, CONVERSATIONS, SUMMARIES, SummaryEntity } from './tables.js';

const FIELDS = ['windowStart', 'text', 'coversBefore', 'failures', 'retryAt'] as const;

export type Summary = Pick<SummaryEntity, (typeof FIELDS)[number]>;

/** Of a conversation that has not outgrown the model's window. */
const NONE: Summary = { windowStart: 0, text: null, coversBefore: 0, failures: 0, retryAt: 0 };

/** What is left of a summary once the messages from `place` on are replaced. One that covers any of them is made anew. */
export function rewound(summary: Summary, place: number): Summary {
  const { coversBefore, windowStart } = summary;
  if (coversBefore > place) return NONE;
  return windowStart > place ? { ...summary, windowStart: coversBefore } : summary;
}

/** Only an edit moves a window back. */
function laterStart(start: number): Expression<number> {
  return expression`greatest(${SUMMARIES.c.windowStart}, ${start})`;
}

/** They are made again from the messages that remain. */
export function eraseSummaries(conversationIds: Query): Query {
  return SUMMARIES.where({ conversationId: among(conversationIds) })
    .delete()
    .alone();
}

@Injectable()
export class SummariesRepository {
  constructor(private readonly database: Database) {
    database.register(SummaryEntity);
  }

  read(conversationId: string): Read<Summary> {
    const found = firstRow(SUMMARIES.where({ conversationId }).select(FIELDS));
    return mapRead(found, (summary) => summary ?? NONE);
  }

  /** The place of the first message that the summary does not cover. */
  coveredBefore(conversationId: string): Expression<number> {
    return expression`coalesce(${SUMMARIES.where({ conversationId }).value('coversBefore')}, 0)`;
  }

  async moveWindow(conversationId: string, windowStart: number): Promise<void> {
    const exists = CONVERSATIONS.where({ id: conversationId }).lockFor('KEY SHARE').exists();
    const move = SUMMARIES.insert({ ...NONE, conversationId, windowStart }, exists).onConflict(
      ['conversationId'],
      { windowStart: laterStart(windowStart) },
    );
    await this.database.rows(move.alone());
  }

  /** Stores what `rewound` gives. As an upsert it also finds a summary that was stored after its statement began. */
  rewind(conversationId: string, place: number): Write {
    const { text, coversBefore, windowStart, failures, retryAt } = SUMMARIES.c;
    const unlessCovered = <Value>(value: Expression<Value>, none: Value): Expression<Value> =>
      expression`CASE WHEN ${coversBefore} > ${place} THEN ${none} ELSE ${value} END`;
    const start = expression<number>`CASE WHEN ${windowStart} > ${place} THEN ${coversBefore} ELSE ${windowStart} END`;
    return SUMMARIES.insert({ ...NONE, conversationId })
      .onConflict(['conversationId'], {
        text: unlessCovered(text, NONE.text),
        coversBefore: unlessCovered(coversBefore, 0),
        windowStart: unlessCovered(start, 0),
        failures: unlessCovered(failures, 0),
        retryAt: unlessCovered(retryAt, 0),
      })
      .asWrite();
  }

  /**
   * False if words were edited or erased from the conversation since it was read, or another node has replaced
   * `earlier`. The lock makes an erasure wait, so that it finds this row and deletes it.
   */
  async replace(
    { id, erasures }: Pick<ConversationEntity, 'id' | 'erasures'>,
    earlier: Summary,
    summary: Summary,
  ): Promise<boolean> {
    const isUnerased = CONVERSATIONS.where({ id, erasures }).lockFor('SHARE').exists();
    const { coversBefore } = earlier;
    const windowStart = laterStart(summary.windowStart);
    // One that builds on an earlier summary must not bring that back after an erasure has deleted it.
    const replacement =
      coversBefore > 0
        ? SUMMARIES.where({ conversationId: id, coversBefore }, isUnerased).update({
            ...summary,
            windowStart,
          })
        : SUMMARIES.insert({ conversationId: id, ...summary }, isUnerased).onConflict(
            ['conversationId'],
            { ...summary, windowStart },
            SUMMARIES.matches({ coversBefore }),
          );
    return (await this.database.commit(replacement.asGuard(), [])) !== undefined;
  }
}
