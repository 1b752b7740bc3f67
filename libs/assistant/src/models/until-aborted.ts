/**
 * Waits for `work`, or for `signal` if that comes first, since a model may ignore it. The work gets
 * a signal of its own, so that listeners which an SDK leaves behind do not pile up on the turn's.
 */
export async function untilAborted(
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  if (signal.aborted) return;
  const controller = new AbortController();
  const settled = new Promise<void>((resolve, reject) => {
    const abort = (): void => {
      resolve();
      controller.abort();
    };
    signal.addEventListener('abort', abort);
    void work(controller.signal)
      .then(resolve, reject)
      .finally(() => {
        signal.removeEventListener('abort', abort);
      });
  });
  await settled;
}
