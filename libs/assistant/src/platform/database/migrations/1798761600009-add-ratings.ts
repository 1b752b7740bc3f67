import type { SqlMigration } from './migration.js';

export const addRatings: SqlMigration = {
  name: 'AddRatings',
  timestamp: 1798761600009,
  sql: `
SELECT 1;
`,
};
