import type { SqlMigration } from './migration.js';

export const addPageActions: SqlMigration = {
  name: 'AddPageActions',
  timestamp: 1798761600010,
  sql: `
SELECT 1;
`,
};
