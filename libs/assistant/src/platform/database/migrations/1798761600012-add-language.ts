import type { SqlMigration } from './migration.js';

export const addLanguage: SqlMigration = {
  name: 'AddLanguage',
  timestamp: 1798761600012,
  sql: `
ALTER TABLE nhai.preferences ADD language text NOT NULL DEFAULT '';
`,
};
