import type { SqlMigration } from './migration.js';

export const addEffects: SqlMigration = {
  name: 'AddEffects',
  timestamp: 1798761600002,
  sql: `
ALTER TABLE nhai.tool_calls ADD preview json, ADD plan_id uuid, ADD undo_of uuid;
CREATE INDEX tool_calls_of_plan ON nhai.tool_calls (plan_id) WHERE plan_id IS NOT NULL;

ALTER TABLE nhai.proposals
  ADD preview json, ADD steps json, ADD subjects jsonb, ADD undo_of uuid,
  ADD is_undoable boolean NOT NULL DEFAULT false;
CREATE INDEX proposals_by_subjects ON nhai.proposals USING gin (subjects jsonb_path_ops)
  WHERE subjects IS NOT NULL;
CREATE UNIQUE INDEX proposals_undo_once ON nhai.proposals (undo_of)
  WHERE undo_of IS NOT NULL
    AND status NOT IN ('rejected', 'expired', 'withdrawn', 'superseded', 'stale', 'execution-failed');
`,
};
