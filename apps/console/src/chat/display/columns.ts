import { isRecord } from '../approval/argument-shape';

/** A table with more cells than this for each value would be mostly empty. */
const MAX_CELLS_PER_VALUE = 10;

/** Every key of a list of records, in the order in which they first appear. Other lists have none. */
export function columnsOf(items: unknown[]): string[] {
  if (!items.every(isRecord)) return [];
  const keys = items.flatMap(Object.keys);
  const columns = [...new Set(keys)];
  return columns.length * items.length > keys.length * MAX_CELLS_PER_VALUE ? [] : columns;
}
