import { escapeIdentifier, escapeLiteral } from 'pg';
import type { Connection } from './connection.js';
import { refuseCopyFromClient } from './copy-guard.js';
import {
  Backend,
  channelOf,
  decode,
  encode,
  firstColumn,
  Frontend,
  IDLE,
  message,
  query,
  type Message,
} from './protocol.js';
import { TurnQueue } from './turn-queue.js';

/** A database with a single session, spoken to in the wire protocol. */
export interface Engine {
  exchange(request: Buffer): Promise<Buffer>;
  stop(): Promise<void>;
}

// Sync alone would commit a half-sent batch, and after an error the server reads nothing until Sync.
const ABANDON_TRANSACTION = [query('ROLLBACK'), message(Frontend.sync), query('ROLLBACK')];

/**
 * Lets many connections use the engine's one session. A connection holds it from its first request
 * until the engine reports that it is idle, so transactions never interleave.
 */
export class SharedSession {
  private readonly connections = new Set<Connection>();
  private readonly turns = new TurnQueue<Connection>(warnOfLongWait);
  private searchPathOwner?: Connection;
  private idle = true;
  private mustResubscribe = false;
  private crash?: Error;

  constructor(private readonly engine: Engine) {}

  join(connection: Connection): void {
    this.connections.add(connection);
  }

  submit(connection: Connection, request: Message[]): void {
    this.inTurn(connection, () => this.serve(connection, request));
  }

  leave(connection: Connection): void {
    this.connections.delete(connection);
    this.turns.cancel(connection);
    this.inTurn(connection, async () => {
      if (!this.idle) await this.exchange(ABANDON_TRANSACTION);
      await this.exchange(connection.statements.closeAll());
    });
  }

  async stop(): Promise<void> {
    await this.turns.settled();
    await this.engine.stop();
  }

  private inTurn(connection: Connection, work: () => Promise<void>): void {
    this.turns.add(connection, async () => {
      try {
        if (this.crash) throw this.crash;
        await work();
        if (this.idle && this.mustResubscribe) await this.resubscribe();
        return this.idle ? 'release' : 'keep';
      } catch (cause) {
        // SQL errors are answers. An exception means that the engine itself has exited.
        this.crash ??= new Error('The embedded database crashed. Restart the process.', { cause });
        connection.fail(this.crash);
        return 'release';
      }
    });
  }

  private async serve(connection: Connection, request: Message[]): Promise<void> {
    if (this.searchPathOwner !== connection) await this.swapSearchPath(connection);
    const response = await this.exchange(
      request.map((next) => connection.statements.rename(refuseCopyFromClient(next))),
    );
    if (isCutShort(request, response)) {
      connection.fail(
        new Error('The embedded database gave up on a query that is too deep for it.'),
      );
      return;
    }
    if (connection.subscriptions.follow(request, response)) this.mustResubscribe = true;

    for (const notification of response.filter(isNotification)) this.deliver(notification);
    connection.send(response.filter((next) => !isNotification(next)));
  }

  private deliver(notification: Message): void {
    const channel = channelOf(notification);
    for (const listener of this.connections) {
      if (listener.subscriptions.channels.has(channel)) listener.send([notification]);
    }
  }

  /** Reads the old value back, because its owner may have changed it in any way SQL allows. */
  private async swapSearchPath(next: Connection): Promise<void> {
    const response = await this.exchange([
      query(
        `SHOW search_path;
         SELECT pg_catalog.set_config('search_path', ${escapeLiteral(next.searchPath)}, false)`,
      ),
    ]);
    const shown = response.find(({ type }) => type === Backend.dataRow);
    if (this.searchPathOwner && shown) this.searchPathOwner.searchPath = firstColumn(shown);
    this.searchPathOwner = next;
  }

  /** One connection's `UNLISTEN` ends the session's subscription, which others may still need. */
  private async resubscribe(): Promise<void> {
    this.mustResubscribe = false;
    const commands = [...this.connections]
      .flatMap(({ subscriptions }) => [...subscriptions.channels])
      .map((channel) => `LISTEN ${escapeIdentifier(channel)}`);
    await this.exchange([query(commands.join(';'))]);
  }

  private async exchange(request: readonly Message[]): Promise<Message[]> {
    const { messages } = decode(await this.engine.exchange(encode(request)));
    const last = messages.at(-1);
    this.idle = last?.type === Backend.readyForQuery && last.body.toString() === IDLE;
    return messages;
  }
}

/** When a query overflows the JavaScript stack, PGlite drops it without a word. */
function isCutShort(request: readonly Message[], response: readonly Message[]): boolean {
  return request.at(-1)?.type !== Frontend.flush && response.at(-1)?.type !== Backend.readyForQuery;
}

function isNotification({ type }: Message): boolean {
  return type === Backend.notification;
}

function warnOfLongWait(): void {
  process.emitWarning(
    'Queries on embedded storage are waiting for a transaction that does nothing. It runs one ' +
      'transaction at a time, so code that uses a second connection inside one waits for ever.',
  );
}
