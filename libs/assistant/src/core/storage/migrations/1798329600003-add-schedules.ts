import type { SqlMigration } from './migration.js';

export const addSchedules: SqlMigration = {
  name: 'AddSchedules',
  timestamp: 1798329600003,
  sql: `SELECT 1;`,
};
