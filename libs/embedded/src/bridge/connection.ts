import type { Readable } from 'node:stream';
import { PreparedStatements } from './prepared-statements.js';
import { encode, type Message } from './protocol.js';
import { Subscriptions } from './subscriptions.js';

/** The state that a server would keep in a session of this client's own. */
export class Connection {
  readonly statements = new PreparedStatements();
  readonly subscriptions = new Subscriptions();

  constructor(
    private readonly socket: Readable,
    public searchPath: string,
  ) {}

  send(messages: readonly Message[]): void {
    if (!this.socket.destroyed) this.socket.push(encode(messages));
  }

  fail(error: Error): void {
    this.socket.destroy(error);
  }
}
