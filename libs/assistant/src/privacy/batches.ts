/** A conversation takes all its messages and calls with it, so a batch has fewer of them. */
export const CONVERSATIONS_PER_BATCH = 20;
export const ROWS_PER_BATCH = 500;

/** Repeats `deleteBatch`, which gives the rows that it deleted, until it finds none. */
export async function untilNoneLeft(
  deleteBatch: () => Promise<unknown[]>,
  signal?: AbortSignal,
): Promise<void> {
  while (!signal?.aborted && (await deleteBatch()).length > 0);
}
