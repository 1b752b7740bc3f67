import type { Sql } from '../../core/storage/sql.js';

/** What an erasure takes, as queries for ids. */
export interface Scope {
  tenantId: string;
  conversations: Sql;
  consultations: Sql;
  calls: Sql;
  /** The turns and runs that must not go on, besides those that have made one of `calls`. */
  work: Sql;
}
