import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { DELTA, ECHO } from './sample-projects.repository.js';

const DAYS = 10;

/** The demo's one write to a table of the assistant's, whose API has no way to act in the past. */
@Injectable()
export class SampleUsageRepository {
  constructor(private readonly dataSource: DataSource) {}

  /** Dates each agent's turns in these chats and on the sample projects back, in their order. */
  async spreadOverDays(chatIds: string[]): Promise<void> {
    await this.dataSource.query(
      `UPDATE nhai.turns SET started_at = started_at - age, ended_at = ended_at - age
      FROM (
        SELECT turn.id, interval '1 day' *
          (ntile($3::int) OVER (PARTITION BY turn.agent_id ORDER BY turn.started_at DESC) - 1) AS age
        FROM nhai.turns turn JOIN nhai.conversations chat ON chat.id = turn.conversation_id
        WHERE turn.ended_at IS NOT NULL AND (chat.id = ANY($1) OR chat.subject_id = ANY($2))
      ) sample
      WHERE turns.id = sample.id`,
      [chatIds, [DELTA.id, ECHO.id], DAYS],
    );
  }
}
