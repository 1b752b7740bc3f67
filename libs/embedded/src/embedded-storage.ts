import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { BridgeSocket } from './bridge/bridge-socket.js';
import { SessionSupplier } from './session-supplier.js';

/** A `storage` option whose database runs inside this process. */
export interface EmbeddedStorage {
  /** Names no real server, so a client that leaves out `stream` fails instead of reaching one. */
  readonly url: string;
  readonly runMigrations: true;
  /** One connection, for `pg`'s `stream` option. The first one starts the database. */
  readonly stream: () => Duplex;
  /** Starts the database. Rejects if the directory is in use. */
  open(): Promise<void>;
  /** Stops the database now or, while connections are open, when the last one ends. */
  close(): Promise<void>;
}

/**
 * PostgreSQL in this process, on PGlite, for development and tests. The data stays in `directory`,
 * or in memory without one. Connections take turns: while one is in a transaction, the others wait.
 *
 * @example
 * const storage = embeddedStorage('.data');
 * AssistantModule.forRoot({ storage, ...otherOptions });
 * // The host's own tables can live in the same database.
 * TypeOrmModule.forRoot({ type: 'postgres', url: storage.url, extra: { stream: storage.stream } });
 */
export function embeddedStorage(directory?: string): EmbeddedStorage {
  if (directory === '') {
    throw new Error('embeddedStorage needs a directory, or no argument to keep data in memory.');
  }
  const supplier = new SessionSupplier(directory && resolve(directory));
  return {
    url: 'postgres://postgres@embedded.invalid/postgres',
    runMigrations: true,
    stream: () => new BridgeSocket(supplier),
    open: () => supplier.open(),
    close: () => supplier.close(),
  };
}
