import type { SqlMigration } from './migration.js';

export const addDisplays: SqlMigration = {
  name: 'AddDisplays',
  timestamp: 1798761600011,
  sql: `
ALTER TABLE nhai.tool_calls ADD display text;
`,
};
