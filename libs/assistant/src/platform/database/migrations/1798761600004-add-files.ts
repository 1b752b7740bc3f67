import type { SqlMigration } from './migration.js';

export const addFiles: SqlMigration = {
  name: 'AddFiles',
  timestamp: 1798761600004,
  sql: `
ALTER TABLE nhai.conversations ADD has_files boolean NOT NULL DEFAULT false;

CREATE TABLE nhai.files (
  id uuid PRIMARY KEY,
  conversation_id uuid NOT NULL REFERENCES nhai.conversations ON DELETE CASCADE,
  tenant_id text NOT NULL,
  actor_id text,
  call_id uuid REFERENCES nhai.tool_calls ON DELETE CASCADE,
  status text NOT NULL,
  slot integer,
  name text NOT NULL,
  media_type text NOT NULL,
  size integer NOT NULL,
  shape json,
  is_with_host boolean NOT NULL,
  created_at timestamptz NOT NULL
);
CREATE INDEX files_by_conversation ON nhai.files (conversation_id, created_at);
CREATE INDEX files_by_actor ON nhai.files (tenant_id, actor_id);
CREATE INDEX files_by_call ON nhai.files (call_id) WHERE call_id IS NOT NULL;
CREATE INDEX files_not_sent ON nhai.files (created_at) WHERE status IN ('arriving', 'unsent');
CREATE UNIQUE INDEX files_one_in_a_slot ON nhai.files (tenant_id, actor_id, slot) WHERE slot IS NOT NULL;

CREATE TABLE nhai.file_bytes (
  file_id uuid NOT NULL REFERENCES nhai.files ON DELETE CASCADE,
  start integer NOT NULL,
  piece bytea NOT NULL,
  PRIMARY KEY (file_id, start)
);
ALTER TABLE nhai.file_bytes ALTER piece SET STORAGE EXTERNAL;

CREATE TABLE nhai.file_texts (
  file_id uuid NOT NULL REFERENCES nhai.files ON DELETE CASCADE,
  start integer NOT NULL,
  piece text NOT NULL,
  PRIMARY KEY (file_id, start)
);

CREATE TABLE nhai.file_keys (
  id uuid PRIMARY KEY,
  file_id uuid REFERENCES nhai.files ON DELETE SET NULL,
  tenant_id text NOT NULL,
  written_at timestamptz NOT NULL
);
CREATE INDEX file_keys_by_file ON nhai.file_keys (file_id);
`,
};
