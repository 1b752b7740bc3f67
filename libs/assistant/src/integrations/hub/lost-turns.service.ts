import { Injectable } from '@nestjs/common';
import { TurnCloser } from '../../engine/index.js';
import { Lifecycle, sparseLog } from '../../platform/index.js';
import { HubServer } from './sockets/hub-server.service.js';

const FIRST_WAIT_MS = 3000;
const SHORTEST_WAIT_MS = 1000;

/**
 * Someone who only listens makes no request that would find the turn of a dead node or a silent page, and
 * maintenance comes too late for them. So a node with sockets looks whenever the time of one could be up.
 */
@Injectable()
export class LostTurns {
  private readonly logFailure = sparseLog('Looking for lost turns');
  private timer?: NodeJS.Timeout;
  private looking?: Promise<void>;

  constructor(
    private readonly server: HubServer,
    private readonly closer: TurnCloser,
    private readonly lifecycle: Lifecycle,
  ) {
    server.io.on('connection', () => this.lookIn(FIRST_WAIT_MS));
    lifecycle.on('drain', () => {
      clearTimeout(this.timer);
      return this.looking;
    });
  }

  private lookIn(waitMs: number): void {
    if (this.lifecycle.closing.aborted) return;
    this.timer ??= setTimeout(() => {
      this.looking = this.look();
    }, waitMs).unref();
  }

  private async look(): Promise<void> {
    const waitMs = await this.closer.closeLost().catch((error: unknown) => {
      this.logFailure(error);
      return FIRST_WAIT_MS;
    });
    this.timer = undefined;
    if (this.server.io.sockets.sockets.size > 0) this.lookIn(Math.max(waitMs, SHORTEST_WAIT_MS));
  }
}
