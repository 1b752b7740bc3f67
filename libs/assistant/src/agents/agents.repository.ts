import { Injectable } from '@nestjs/common';
import { Audit, systemOrigin } from '../audit/audit.service.js';
import { Database } from '../core/storage/database.service.js';
import { json, sql } from '../core/storage/sql.js';
import { AgentEntity, AgentVersionEntity } from './agent.entity.js';
import type { CodeAgent } from './agent.js';

@Injectable()
export class AgentsRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {
    database.register(AgentEntity, AgentVersionEntity);
  }

  findAll(): Promise<AgentEntity[]> {
    return this.database.withEntities((manager) => manager.find(AgentEntity));
  }

  /** Changes nothing if the same is already recorded, or something newer is. */
  async record({ id, codeVersion, settings }: CodeAgent): Promise<void> {
    const guard = sql`
      INSERT INTO nhai.agents AS agent (id, source, version, code_version, code_definition, updated_at)
      VALUES (${id}, 'code', 1, ${codeVersion}, ${json(settings)}, now())
      ON CONFLICT (id) DO UPDATE
      SET version = agent.version + 1, code_version = excluded.code_version,
        code_definition = excluded.code_definition, updated_at = now()
      WHERE agent.code_version < excluded.code_version
        OR (agent.code_version = excluded.code_version AND agent.code_definition <> excluded.code_definition)
      RETURNING id, version, code_definition`;
    await this.database.commit(guard, [
      sql`INSERT INTO nhai.agent_versions (agent_id, version, definition, saved_at)
        SELECT id, version, code_definition, now() FROM guard`,
      this.audit.event(
        'AgentRecorded',
        systemOrigin('', id),
        {},
        sql`SELECT version AS "agentVersion" FROM guard`,
      ),
    ]);
  }
}
