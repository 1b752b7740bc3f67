import type { SqlMigration } from './migration.js';

export const addKnowledge: SqlMigration = {
  name: 'AddKnowledge',
  timestamp: 1798761600005,
  sql: `
SELECT;
`,
};
