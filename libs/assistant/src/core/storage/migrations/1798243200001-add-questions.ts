import type { SqlMigration } from './migration.js';

export const addQuestions: SqlMigration = {
  name: 'AddQuestions',
  timestamp: 1798243200001,
  sql: `
SELECT;
`,
};
