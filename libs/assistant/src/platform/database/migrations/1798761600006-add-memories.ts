import type { SqlMigration } from './migration.js';

export const addMemories: SqlMigration = {
  name: 'AddMemories',
  timestamp: 1798761600006,
  sql: `
CREATE TABLE nhai.memories (
  id uuid PRIMARY KEY,
  tenant_id text NOT NULL,
  actor_id text NOT NULL,
  agent_id text NOT NULL,
  slot integer NOT NULL,
  text text NOT NULL,
  created_at timestamptz NOT NULL,
  updated_at timestamptz NOT NULL,
  UNIQUE (tenant_id, actor_id, agent_id, slot)
);
CREATE INDEX memories_by_age ON nhai.memories (updated_at);

CREATE TABLE nhai.memory_opt_outs (
  tenant_id text NOT NULL,
  actor_id text NOT NULL,
  PRIMARY KEY (tenant_id, actor_id)
);
`,
};
