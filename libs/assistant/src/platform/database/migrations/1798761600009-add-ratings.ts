import type { SqlMigration } from './migration.js';

export const addRatings: SqlMigration = {
  name: 'AddRatings',
  timestamp: 1798761600009,
  sql: `
CREATE TABLE nhai.ratings (
  conversation_id uuid NOT NULL REFERENCES nhai.conversations ON DELETE CASCADE,
  actor_id text NOT NULL,
  message_id uuid NOT NULL,
  agent_version integer NOT NULL,
  division_id text,
  value text NOT NULL,
  text text,
  given_at timestamptz NOT NULL,
  PRIMARY KEY (conversation_id, actor_id, message_id)
);
CREATE INDEX ratings_of_actor ON nhai.ratings (actor_id);
CREATE INDEX ratings_by_age ON nhai.ratings (given_at);
`,
};
