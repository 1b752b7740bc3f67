import { setTimeout as sleep } from 'node:timers/promises';

/** Tries `check` until it stops throwing, and gives its value. The limit only bounds a failure. */
export async function eventually(check, limitMs = 30_000) {
  const start = Date.now();
  for (;;) {
    try {
      return await check();
    } catch (error) {
      const waitedMs = Date.now() - start;
      if (waitedMs > limitMs) throw error;
      // Ever more seldom, so that a long wait leaves the processor to what it waits for.
      await sleep(Math.min(20 + waitedMs / 20, 100));
    }
  }
}

/** A promise that the test resolves, to hold a model or a tool at a chosen point. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

export const never = () => new Promise(() => undefined);
