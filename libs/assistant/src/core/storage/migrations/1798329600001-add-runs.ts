import type { SqlMigration } from './migration.js';

export const addRuns: SqlMigration = {
  name: 'AddRuns',
  timestamp: 1798329600001,
  sql: `
CREATE TABLE nhai.subject_members (
  tenant_id text NOT NULL,
  subject_type text NOT NULL,
  subject_id text NOT NULL,
  actor_id text NOT NULL,
  role text NOT NULL,
  PRIMARY KEY (tenant_id, subject_type, subject_id, actor_id)
);
CREATE INDEX subject_members_by_actor ON nhai.subject_members (tenant_id, actor_id);
`,
};
