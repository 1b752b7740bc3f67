import type { SqlMigration } from './migration.js';

export const addHub: SqlMigration = {
  name: 'AddHub',
  timestamp: 1798243200003,
  sql: `
SELECT;
`,
};
