import type { SqlMigration } from './migration.js';

export const addTriggers: SqlMigration = {
  name: 'AddTriggers',
  timestamp: 1798329600002,
  sql: `SELECT 1;`,
};
