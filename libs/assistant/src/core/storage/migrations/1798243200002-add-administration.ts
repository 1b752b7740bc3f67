import type { SqlMigration } from './migration.js';

export const addAdministration: SqlMigration = {
  name: 'AddAdministration',
  timestamp: 1798243200002,
  sql: `
SELECT;
`,
};
