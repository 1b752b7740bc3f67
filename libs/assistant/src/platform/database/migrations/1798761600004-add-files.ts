import type { SqlMigration } from './migration.js';

export const addFiles: SqlMigration = {
  name: 'AddFiles',
  timestamp: 1798761600004,
  sql: `
ALTER TABLE nhai.conversations ADD has_files boolean NOT NULL DEFAULT false;
`,
};
