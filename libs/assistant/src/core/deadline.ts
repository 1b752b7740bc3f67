export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
}

/**
 * Rejects with a `TimeoutError` after `timeoutMs`, or with the reason of `outer`, whether or not
 * `work` heeds the signal that it is given.
 */
export async function withDeadline<T>(
  timeoutMs: number,
  work: (signal: AbortSignal) => T | Promise<T>,
  outer?: AbortSignal,
): Promise<T> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  let giveUp!: (reason: unknown) => void;
  const givenUp = new Promise<never>((_resolve, reject) => {
    giveUp = (reason) => {
      reject(reason);
      controller.abort(reason);
    };
  });
  const followOuter = (): void => {
    giveUp(outer?.reason);
  };
  const timer = setTimeout(() => {
    giveUp(new TimeoutError(`No answer within ${timeoutMs} ms.`));
  }, timeoutMs);
  outer?.addEventListener('abort', followOuter);
  try {
    return await Promise.race([givenUp, work(controller.signal)]);
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', followOuter);
  }
}
