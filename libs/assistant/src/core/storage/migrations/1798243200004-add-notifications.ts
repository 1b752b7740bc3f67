import type { SqlMigration } from './migration.js';

export const addNotifications: SqlMigration = {
  name: 'AddNotifications',
  timestamp: 1798243200004,
  sql: `
SELECT;
`,
};
