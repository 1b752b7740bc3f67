import { Injectable } from '@nestjs/common';
import { Audit, originOf } from '../audit/audit.service.js';
import type { Caller } from '../core/actor.js';
import { Database } from '../core/storage/database.service.js';
import { sql } from '../core/storage/sql.js';
import { FeedbackReports } from './feedback-reports.repository.js';
import type { ExportQueryDto } from './feedback.dto.js';
import type { Selection } from './proposal-selection.js';

@Injectable()
export class FeedbackExports {
  constructor(
    private readonly database: Database,
    private readonly reports: FeedbackReports,
    private readonly audit: Audit,
  ) {}

  /** It is on record before the first line is read. */
  async open(
    caller: Caller,
    selection: Selection,
    query: ExportQueryDto,
  ): Promise<AsyncIterable<string>> {
    await this.database.commit(sql`SELECT`, [
      this.audit.event('AdminAgentFeedbackExported', originOf(caller, selection.agentId), {}),
    ]);
    return this.reports.lines(selection, query);
  }
}
