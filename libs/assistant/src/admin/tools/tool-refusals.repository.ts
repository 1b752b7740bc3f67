import { Injectable } from '@nestjs/common';
import { Database } from '../../core/storage/database.service.js';
import { sql } from '../../core/storage/sql.js';
import { ToolRefusalEntity } from './tool-refusal.entity.js';

@Injectable()
export class ToolRefusalsRepository {
  constructor(private readonly database: Database) {
    database.register(ToolRefusalEntity);
  }

  async add(fingerprint: string): Promise<void> {
    await this.database.rows(sql`
      INSERT INTO nhai.tool_refusals (fingerprint, refused_at) VALUES (${fingerprint}, now())
      ON CONFLICT (fingerprint) DO UPDATE SET refused_at = now()`);
  }

  /** When each last happened, by its fingerprint. */
  async findAll(): Promise<Map<string, Date>> {
    const rows = await this.database.rows<{ fingerprint: string; refusedAt: Date }>(
      sql`SELECT * FROM nhai.tool_refusals`,
    );
    return new Map(rows.map(({ fingerprint, refusedAt }) => [fingerprint, refusedAt]));
  }
}
