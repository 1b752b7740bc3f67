import type { SqlMigration } from './migration.js';

export const addCallImages: SqlMigration = {
  name: 'AddCallImages',
  timestamp: 1798761600007,
  sql: `
ALTER TABLE nhai.tool_calls ADD images json;
`,
};
