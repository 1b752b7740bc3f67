import type { SessionSource } from './bridge/bridge-socket.js';
import { SharedSession } from './bridge/shared-session.js';
import { startEngine } from './pglite-engine.js';

/**
 * Starts the database for whoever needs it first, and stops it once it has been closed and has no
 * connections. Nest starts and stops the host's data source and the library in no fixed order.
 */
export class SessionSupplier implements SessionSource {
  private session?: Promise<SharedSession>;
  private stopped: Promise<unknown> = Promise.resolve();
  private connections = 0;
  private closeRequested = false;

  constructor(private readonly directory: string | undefined) {}

  async open(): Promise<void> {
    this.closeRequested = false;
    await this.start();
  }

  async close(): Promise<void> {
    this.closeRequested = true;
    await this.stopIfUnused();
  }

  acquire(): Promise<SharedSession> {
    this.connections++;
    return this.start();
  }

  async release(): Promise<void> {
    this.connections--;
    await this.stopIfUnused();
  }

  private start(): Promise<SharedSession> {
    if (this.session) return this.session;
    const session = this.stopped.then(
      async () => new SharedSession(await startEngine(this.directory)),
    );
    // A refusal is not remembered: the directory may be free at the next attempt.
    session.catch(() => {
      if (this.session === session) this.session = undefined;
    });
    return (this.session = session);
  }

  private async stopIfUnused(): Promise<void> {
    if (!this.closeRequested || this.connections > 0) return;
    const stopping = this.session?.then(
      (session) => session.stop(),
      () => undefined,
    );
    this.session = undefined;
    if (stopping) this.stopped = Promise.allSettled([stopping]);
    await (stopping ?? this.stopped);
  }
}
