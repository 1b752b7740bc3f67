import { Injectable } from '@nestjs/common';
import { RAISE_STAMP } from '../../agents/configuration/configuration.repository.js';
import type { ContextVersionEntity } from '../../agents/configuration/context-version.entity.js';
import { Audit } from '../../audit/audit.service.js';
import { sha256 } from '../../core/hash.js';
import { Database } from '../../core/storage/database.service.js';
import { sql } from '../../core/storage/sql.js';
import type { ContextChange } from '../../core/wire.js';
import type { Author } from '../shared/author.js';

@Injectable()
export class ContextRepository {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
  ) {}

  versions(): Promise<ContextVersionEntity[]> {
    return this.database.rows(sql`SELECT * FROM nhai.context_versions ORDER BY version DESC`);
  }

  /** Two saves at once both find the version that they expect, and the key lets one through. */
  add(
    author: Author,
    { text, expectedVersion }: ContextChange,
  ): Promise<ContextVersionEntity | undefined> {
    const guard = sql`
      INSERT INTO nhai.context_versions (version, text, saved_by, saved_at)
      SELECT coalesce(max(version), 0) + 1, ${text}, ${author.actorId}, now()
      FROM nhai.context_versions HAVING coalesce(max(version), 0) = ${expectedVersion}
      ON CONFLICT DO NOTHING RETURNING *`;
    const details = { contextVersion: expectedVersion + 1, contextHash: sha256(text) };
    return this.database.commit(guard, [
      RAISE_STAMP,
      this.audit.event('AdminContextChanged', author.originFor(null), details),
    ]);
  }
}
