import { hashJson, isRecord } from '../../../platform/index.js';
import type { Key, Table, TableReader, Values } from './table-reader.js';
import { ACTIONS, byKey, type TableWrites, type WrittenRow } from './write-watch.js';

/** A time this near to the present was read from a clock. */
const CLOCK_TOLERANCE_MS = 5 * 60_000;

/** Some columns of some rows, and a hash of their values. A stored format. */
export type Cells = { table: string; keys: Key[]; columns: string[]; digest: string };

/** What a rehearsed call is bound to. A stored format. */
export type RowBinding = {
  /** What it overwrites or deletes, with the values from before the transaction. */
  cells: Cells[];
  /** How many rows it writes, by action and table. */
  counts: Record<string, number>;
};

/** The columns of a table whose values never count. */
export type Bookkeeping = (table: Table) => ReadonlySet<string>;

export function cellsIn(binding: unknown): Cells[] {
  return isRecord(binding) && Array.isArray(binding.cells) ? (binding.cells as Cells[]) : [];
}

/** A name for each single value that the binding covers. */
export function namesOfCells(binding: unknown): string[] {
  return cellsIn(binding).flatMap(({ table, keys, columns }) =>
    keys.flatMap((key) => columns.map((column) => JSON.stringify([table, key, column]))),
  );
}

/** What a rehearsed call writes, whatever the values. Nothing for any other call. */
export function rowsIn(binding: unknown): object | undefined {
  return isRecord(binding) && 'counts' in binding
    ? { counts: binding.counts, cells: namesOfCells(binding).sort() }
    : undefined;
}

/**
 * For a step that was rehearsed without the `earlier` ones. It may write less than it has shown, and
 * besides only to rows that those have written.
 */
export function staysWithin(
  real: RowBinding,
  shown: unknown,
  earlier: readonly RowBinding[],
): boolean {
  const rowsOf = ({ table, keys }: Cells): string[] =>
    keys.map((key) => JSON.stringify([table, key]));
  const written = new Set(earlier.flatMap(({ cells }) => cells.flatMap(rowsOf)));
  const named = new Set(namesOfCells(shown));
  const elsewhere = real.cells.map((cells) => ({
    ...cells,
    keys: cells.keys.filter((key) => !written.has(JSON.stringify([cells.table, key]))),
  }));
  const allowed = (name: string): number => {
    const table = name.slice(name.indexOf(' ') + 1);
    const ofEarlier = earlier.flatMap(({ counts }) =>
      ACTIONS.map((action) => counts[`${action} ${table}`] ?? 0),
    );
    const own = (shown as RowBinding).counts[name] ?? 0;
    return name.startsWith('create ') ? own : ofEarlier.reduce((sum, count) => sum + count, own);
  };
  return (
    namesOfCells({ cells: elsewhere }).every((name) => named.has(name)) &&
    Object.entries(real.counts).every(([name, count]) => count <= allowed(name))
  );
}

export function bindingOf(writes: readonly TableWrites[], bookkeeping: Bookkeeping): RowBinding {
  const counts: RowBinding['counts'] = {};
  for (const { table, rows, unseen } of writes)
    for (const action of ACTIONS) {
      const count = rows.filter((row) => row.action === action).length + unseen[action];
      const name = `${action} ${table.root}`;
      if (count > 0) counts[name] = (counts[name] ?? 0) + count;
    }
  // A row that this transaction has created has no earlier values, and may get another key each time.
  const existing = writes.map((each) => ({
    ...each,
    rows: each.rows.filter(({ history }) => history.first),
  }));
  return { counts, cells: cellsOf(existing, bookkeeping, 'first') };
}

/** The values that the writes have left, once all the steps have run. */
export function cellsLeftBy(writes: readonly TableWrites[], bookkeeping: Bookkeeping): Cells[] {
  return cellsOf(writes, bookkeeping, 'last');
}

/** Whether all have the values that they had. With `lock` they keep them until the transaction ends. */
export async function areUnchanged(
  reader: TableReader,
  all: readonly Cells[],
  lock: boolean,
): Promise<boolean> {
  for (const name of [...new Set(all.map(({ table }) => table))].sort()) {
    const table = await reader.describe(name);
    if (table === undefined) return false;
    const groups = all.filter((cells) => cells.table === name);
    const wanted = groups.flatMap(({ keys }) => keys);
    const found = byKey(table, await reader.rows(table, wanted, lock));
    for (const { keys, columns, digest } of groups) {
      const rows = keys.map((key) => found.get(JSON.stringify(key))?.values);
      if (digestOf(rows, columns) !== digest) return false;
    }
  }
  return true;
}

function cellsOf(
  writes: readonly TableWrites[],
  bookkeeping: Bookkeeping,
  when: keyof WrittenRow['history'],
): Cells[] {
  const groups = new Map<string, { table: string; columns: string[]; rows: WrittenRow[] }>();
  for (const { table, rows } of writes) {
    const ignored = bookkeeping(table);
    for (const row of rows) {
      const columns = columnsThatCount(table, row).filter((name) => !ignored.has(name));
      const id = JSON.stringify([table.root, columns]);
      const group = groups.get(id) ?? { table: table.root, columns, rows: [] };
      group.rows.push(row);
      groups.set(id, group);
    }
  }
  return [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, { table, columns, rows }]) => {
      const values = rows.map(({ history }) => history[when]);
      return {
        table,
        columns,
        keys: rows.map(({ key }) => key),
        digest: digestOf(values, columns),
      };
    });
}

/** A time stamp that is only renewed is left out, as any change to the row may renew it. */
function columnsThatCount({ columns }: Table, { before, after }: WrittenRow): string[] {
  const counts = ({ name, type }: Table['columns'][number]): boolean => {
    if (before?.[name] === after?.[name]) return false;
    const time = type.startsWith('timestamp') ? Date.parse(after?.[name] ?? '') : NaN;
    return before?.[name] === null || !(Math.abs(time - Date.now()) < CLOCK_TOLERANCE_MS);
  };
  return columns.filter(counts).map(({ name }) => name);
}

function digestOf(rows: (Values | undefined)[], columns: string[]): string {
  return hashJson(
    rows.map((values) => (values ? columns.map((name) => values[name] ?? null) : null)),
  );
}
