const RETRIES = 2;
const FIRST_DELAY_MS = 400;
/** Somebody is waiting for the answer: past this, the fallback or an honest failure is better. */
const LONGEST_WAIT_MS = 20_000;

/** How long to wait after this many failures, or `undefined` when it is time to give up. */
export function retryDelayMs(failures: number, retryAfterMs?: number): number | undefined {
  if (failures > RETRIES || (retryAfterMs ?? 0) > LONGEST_WAIT_MS) return undefined;
  const backoffMs = FIRST_DELAY_MS * 2 ** (failures - 1);
  const jitterMs = (Math.random() * backoffMs) / 2;
  return Math.ceil((retryAfterMs ?? backoffMs) + jitterMs);
}
