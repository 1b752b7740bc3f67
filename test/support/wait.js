import { setTimeout as sleep } from 'node:timers/promises';

/** Tries `check` until it stops throwing, and gives its value. The limit only bounds a failure. */
export async function eventually(check, limitMs = 30_000) {
  const deadline = Date.now() + limitMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(20);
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
