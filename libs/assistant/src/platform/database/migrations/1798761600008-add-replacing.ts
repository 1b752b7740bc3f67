import type { SqlMigration } from './migration.js';

export const addReplacing: SqlMigration = {
  name: 'AddReplacing',
  timestamp: 1798761600008,
  sql: `
SELECT 1;
`,
};
