import type { SqlMigration } from './migration.js';

export const addReplacing: SqlMigration = {
  name: 'AddReplacing',
  timestamp: 1798761600008,
  sql: `
ALTER TABLE nhai.messages ADD replaced_at timestamptz, ADD kept_call_ids uuid[];
ALTER TABLE nhai.turns ADD lease_expires_at timestamptz;
`,
};
