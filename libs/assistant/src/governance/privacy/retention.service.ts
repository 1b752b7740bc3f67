import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  type Expression,
  fromNow,
  Lifecycle,
  Maintenance,
  OptionReader,
  type Query,
} from '../../platform/index.js';
import { RecordRegistry } from '../store/record-registry.js';
import type { AreaRecords } from './area-records.js';

export interface RetentionOptions {
  /**
   * After how many days things are deleted. What has no age here is kept.
   *
   * @example
   * retention: { conversationDays: 365, auditDays: 2555, categoryDays: { 'health-data': 30 } }
   */
  retention?: {
    /** For chats and threads, counted from the last thing that happened in them. */
    conversationDays?: number | undefined;
    auditDays?: number | undefined;
    /** For tool calls, by their tool's `retentionCategory`. */
    categoryDays?: Record<string, number | undefined>;
  };
}

const DAY_MS = 24 * 60 * 60_000;
const MAX_DAYS = 36_500;
const NOT_DAYS = `must be a whole number of days, from 1 to ${MAX_DAYS}`;
const days = z.int(NOT_DAYS).min(1, NOT_DAYS).max(MAX_DAYS, NOT_DAYS).optional();

const retentionSchema = z
  .strictObject({
    conversationDays: days,
    auditDays: days,
    categoryDays: z.record(z.string(), days).optional(),
  })
  .optional();

/** Has maintenance delete what is older than the option `retention` allows. */
@Injectable()
export class Retention {
  /** The categories of calls that have an age. */
  readonly categories: string[];

  constructor(
    options: OptionReader,
    private readonly registry: RecordRegistry,
    private readonly maintenance: Maintenance,
    private readonly lifecycle: Lifecycle,
  ) {
    const retention = options.read('retention', retentionSchema) ?? {};
    const { conversationDays, auditDays, categoryDays = {} } = retention;
    this.categories = Object.keys(categoryDays);

    this.schedule('conversations', conversationDays, ({ expire }, cutoff) =>
      expire?.conversationDays?.(cutoff),
    );
    this.schedule('audit events', auditDays, ({ expire }, cutoff) => expire?.auditDays?.(cutoff));
    for (const [category, age] of Object.entries(categoryDays)) {
      this.schedule(`calls of the category "${category}"`, age, ({ expire }, cutoff) =>
        expire?.categoryDays?.(cutoff, category),
      );
    }
  }

  private schedule(
    what: string,
    ageInDays: number | undefined,
    batchOf: (area: AreaRecords, cutoff: Expression<Date>) => Query | undefined,
  ): void {
    if (ageInDays === undefined) return;
    const cutoff = fromNow(-ageInDays * DAY_MS);
    this.maintenance.register(`Deleting old ${what}`, async () => {
      for (const batch of this.registry.collect((area) => batchOf(area, cutoff)))
        await this.registry.deleteInBatches(batch, this.lifecycle.closing);
      await Promise.all(
        this.registry.collect((area) => area.afterExpiry?.(this.lifecycle.closing)),
      );
    });
  }
}
