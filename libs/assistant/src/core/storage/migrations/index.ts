import { createChat } from './1798156800000-create-chat.js';
import type { SqlMigration } from './migration.js';

export const MIGRATIONS: readonly SqlMigration[] = [createChat];
