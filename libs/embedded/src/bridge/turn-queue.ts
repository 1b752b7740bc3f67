import { setImmediate as nextTurnOfEventLoop } from 'node:timers/promises';

const LONG_WAIT_MS = 10_000;

interface Turn<Owner> {
  owner: Owner;
  /** Never rejects. On `keep`, no other owner gets a turn until this one answers `release`. */
  take: () => Promise<'keep' | 'release'>;
}

/** Gives turns one at a time, in order of arrival, except that a holder goes first until it lets go. */
export class TurnQueue<Owner> {
  private waiting: Turn<Owner>[] = [];
  private holder?: Owner;
  private running?: Promise<void>;
  private longWait?: NodeJS.Timeout;

  constructor(private readonly onLongWait: () => void) {}

  add(owner: Owner, take: Turn<Owner>['take']): void {
    this.waiting.push({ owner, take });
    this.running ??= this.run();
  }

  cancel(owner: Owner): void {
    this.waiting = this.waiting.filter((turn) => turn.owner !== owner);
  }

  /** Resolves when every turn that can be taken has been. */
  async settled(): Promise<void> {
    await this.running;
  }

  private async run(): Promise<void> {
    for (;;) {
      // PGlite computes synchronously, so without this a loop of queries would starve all I/O.
      await nextTurnOfEventLoop();
      const turn = this.removeNext();
      if (!turn) break;
      clearTimeout(this.longWait);
      this.longWait = undefined;
      this.holder = (await turn.take()) === 'keep' ? turn.owner : undefined;
    }
    if (this.waiting.length > 0) {
      this.longWait ??= setTimeout(this.onLongWait, LONG_WAIT_MS);
    }
    this.running = undefined;
  }

  private removeNext(): Turn<Owner> | undefined {
    const index = this.waiting.findIndex(({ owner }) => owner === (this.holder ?? owner));
    return index < 0 ? undefined : this.waiting.splice(index, 1)[0];
  }
}
