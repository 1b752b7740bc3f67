import { Injectable } from '@nestjs/common';
import {
  ALWAYS,
  condition,
  Database,
  list,
  name,
  NO_CONDITION,
  query,
  type Query,
  sql,
  type Write,
} from '../../platform/index.js';
import type {
  AgentMove,
  AreaRecords,
  ExportSource,
  Finds,
  FoundIds,
  Redaction,
  Removal,
} from '../privacy/area-records.js';
import type { ExportedRecord } from '../privacy/exported-record.js';
import { alongside, unionOf, untilNoneLeft } from './record-queries.js';

/** A fixed order of the writes is a fixed order of their locks, however the areas were registered. */
const MOVE_ORDER =
  'conversations turns runs toolCalls proposals replays consultations dailyBudgets pendingTriggers receipts memories'.split(
    ' ',
  );

const ROWS_PER_PAGE = 50;

/** Where each area says what it exports, erases and retains. It makes statements of those parts, and runs them. */
@Injectable()
export class RecordRegistry {
  private readonly areas: AreaRecords[] = [];

  constructor(private readonly database: Database) {}

  add(area: AreaRecords): void {
    this.areas.push(area);
  }

  /** The answers of all the areas that have one. */
  collect<Item>(ask: (area: AreaRecords) => Item | Item[] | undefined): Item[] {
    return this.areas.flatMap((area) => ask(area) ?? []);
  }

  idsFoundBy(find: (area: AreaRecords, ids: FoundIds) => Finds | undefined): FoundIds {
    const ids: FoundIds = (set) => unionOf(...this.collect((area) => find(area, ids)?.[set]?.()));
    return ids;
  }

  moveAgent(move: AgentMove): Write[] {
    return this.areas
      .flatMap((area) => Object.entries(area.moveAgent?.(move) ?? {}))
      .sort(([a], [b]) => MOVE_ORDER.indexOf(a) - MOVE_ORDER.indexOf(b))
      .map(([, write]) => write);
  }

  /** Holds one page at a time, and no connection while its reader is busy. */
  async *read({ type, from, where, columns, key }: ExportSource): AsyncGenerator<ExportedRecord> {
    // As text, because a `Date` would lose the microseconds.
    const keyAsText = list(key.map((column) => sql`${column}::text`));
    for (let isLater = ALWAYS; ;) {
      const page = await this.database.rows(query<{ pageKey: string[] }>`
        SELECT ${columns}, ARRAY[${keyAsText}] AS page_key FROM ${from}
        WHERE (${where}) AND ${isLater} ORDER BY ${list(key)} LIMIT ${ROWS_PER_PAGE}`);
      for (const { pageKey, ...data } of page) {
        yield { type, data: JSON.parse(JSON.stringify(data)) as ExportedRecord['data'] };
        isLater = condition`(${list(key)}) > (${list(pageKey)})`;
      }
      if (page.length < ROWS_PER_PAGE) return;
    }
  }

  /** Takes words out in one statement with the copies that were made of them. */
  redact(parts: Redaction[]): Promise<Removal[]> {
    const removals = parts.flatMap((part) => Object.entries(part.removals ?? {}));
    const places = removals.map(
      ([key]) => sql`SELECT conversation_id, created_at FROM ${name(key)}`,
    );
    const removed = query<Removal>`SELECT conversation_id, since FROM removed`;
    const entries = [
      ...removals.map(([key, removal]) => sql`${name(key)} AS (${removal})`),
      sql`removed AS (
        SELECT conversation_id, min(created_at) AS since
        FROM (${list(places, ' UNION ALL ')}) words GROUP BY conversation_id)`,
      ...alongside([
        ...parts.flatMap((part) => part.copies ?? []),
        ...this.collect((area) => area.withRemovedWords?.(removed)),
      ]),
    ];
    return this.database.rows(
      query<Removal>`WITH ${list(entries)} SELECT conversation_id, since::text FROM removed`,
    );
  }

  async commit(writes: Write[]): Promise<void> {
    await this.database.commit(NO_CONDITION, writes);
  }

  deleteInBatches(batch: Query, signal: AbortSignal): Promise<void> {
    return untilNoneLeft(() => this.database.rows(batch), signal);
  }
}
