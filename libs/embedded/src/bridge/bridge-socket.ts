import { Duplex } from 'node:stream';
import { Connection } from './connection.js';
import { decode, Frontend, type Message } from './protocol.js';
import type { SharedSession } from './shared-session.js';
import { decodeStartup, NO_SSL, WELCOME } from './startup.js';

export interface SessionSource {
  /** Every call is matched by one `release`, even if it rejects. */
  acquire(): Promise<SharedSession>;
  release(): Promise<void>;
}

/** After one of these a client waits for an answer. */
const ENDS_REQUEST = new Set<string>([Frontend.query, Frontend.sync, Frontend.flush]);

/** What `pg` takes for a socket to a server. It greets the client and cuts its bytes into requests. */
export class BridgeSocket extends Duplex {
  private acquired = false;
  private session?: SharedSession;
  private connection?: Connection;
  private unread: Buffer = Buffer.alloc(0);
  private request: Message[] = [];

  constructor(private readonly source: SessionSource) {
    super();
  }

  connect(): this {
    this.acquired = true;
    this.source.acquire().then(
      (session) => {
        this.session = session;
        if (!this.destroyed) this.emit('connect');
      },
      (error: unknown) => this.destroy(error as Error),
    );
    return this;
  }

  // `pg` and its pool call these on every socket.
  readonly setNoDelay = (): this => this;
  readonly setKeepAlive = (): this => this;
  readonly ref = (): this => this;
  readonly unref = (): this => this;

  override _read(): void {
    // Answers are pushed as they come: they are in memory already, so holding back saves nothing.
  }

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error) => void): void {
    if (!this.session) {
      done(new Error('The socket was written to before it had connected.'));
      return;
    }
    this.unread = this.unread.length > 0 ? Buffer.concat([this.unread, chunk]) : chunk;
    if (this.connection) this.readRequests(this.session, this.connection);
    else this.readStartup(this.session);
    done();
  }

  override _final(done: () => void): void {
    done();
    this.destroy();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (this.connection) this.session?.leave(this.connection);
    const released = this.acquired ? this.source.release() : Promise.resolve();
    released.then(() => {
      done(error);
    }, done);
  }

  private readStartup(session: SharedSession): void {
    const decoded = decodeStartup(this.unread);
    if (!decoded) return;
    this.unread = decoded.rest;

    switch (decoded.packet.kind) {
      case 'start':
        this.connection = new Connection(this, decoded.packet.searchPath);
        session.join(this.connection);
        this.push(WELCOME);
        break;
      case 'ssl':
        this.push(NO_SSL);
        break;
      case 'unsupported':
        this.destroy();
    }
  }

  private readRequests(session: SharedSession, connection: Connection): void {
    const { messages, rest } = decode(this.unread);
    this.unread = rest;
    for (const next of messages) {
      if (next.type === Frontend.terminate) {
        this.destroy();
        return;
      }
      this.request.push(next);
      if (ENDS_REQUEST.has(next.type)) session.submit(connection, this.request.splice(0));
    }
  }
}
