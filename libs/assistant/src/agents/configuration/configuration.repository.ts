import { Injectable } from '@nestjs/common';
import { Database } from '../../core/storage/database.service.js';
import { allRows, firstRow, GUARD_HELD, mapRead, sql, type Write } from '../../core/storage/sql.js';
import type { AgentEntity } from '../agent.entity.js';
import { ConfigurationEntity } from './configuration.entity.js';
import { ContextVersionEntity } from './context-version.entity.js';

/** Everything that can change without a deploy, as it was at one moment. */
export interface Snapshot {
  stamp: number;
  agents: AgentEntity[];
  context: ContextVersionEntity | undefined;
}

/** Goes with every change of configuration. It is how the other nodes find out. */
export const RAISE_STAMP: Write = sql`UPDATE nhai.configuration SET stamp = stamp + 1 WHERE ${GUARD_HELD}`;

const STAMP = sql`SELECT stamp FROM nhai.configuration`;

@Injectable()
export class ConfigurationRepository {
  constructor(private readonly database: Database) {
    database.register(ConfigurationEntity, ContextVersionEntity);
  }

  async stamp(): Promise<number> {
    const [row] = await this.database.rows<{ stamp: number }>(STAMP);
    return row?.stamp ?? 0;
  }

  snapshot(): Promise<Snapshot> {
    return this.database.read({
      stamp: mapRead(firstRow<{ stamp: number }>(STAMP), (row) => row?.stamp ?? 0),
      agents: allRows<AgentEntity>(sql`SELECT * FROM nhai.agents ORDER BY id`),
      context: firstRow<ContextVersionEntity>(
        sql`SELECT * FROM nhai.context_versions ORDER BY version DESC LIMIT 1`,
      ),
    });
  }
}
