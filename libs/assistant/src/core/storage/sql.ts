/** SQL text with its values kept apart. A value that is itself `Sql` is spliced in as text. */
export class Sql {
  constructor(
    readonly strings: readonly string[],
    readonly values: readonly unknown[],
  ) {}
}

/** Tables are written as `nhai.<table>`; the configured schema is put in when it is rendered. */
export function sql(strings: TemplateStringsArray, ...values: unknown[]): Sql {
  return new Sql(strings, values);
}

/** Only for names that stand in the library's own source. */
function name(text: string): Sql {
  return new Sql([text], []);
}

function list(items: readonly unknown[]): Sql {
  return new Sql(['', ...items.slice(1).map(() => ', '), ''], items);
}

/** The `json` type keeps the text as it is, and with that the order of keys. */
export function json(value: unknown): Sql {
  return sql`${value === null ? null : JSON.stringify(value)}::text::json`;
}

export function fromNow(milliseconds: number): Sql {
  return sql`(now() + ${milliseconds}::float8 * interval '1 millisecond')`;
}

/** A `text[]`, also on a driver that sends typed parameters. */
export function textArray(items: readonly string[]): Sql {
  return sql`ARRAY(SELECT json_array_elements_text(${json(items)}))`;
}

/** `column` with those of `items` that it lacks. */
export function withItems(column: Sql, items: readonly string[]): Sql {
  return sql`${column} || ARRAY(SELECT unnest(${textArray(items)}) EXCEPT SELECT unnest(${column}))`;
}

export function paging({ page, itemsPerPage }: { page: number; itemsPerPage: number }): Sql {
  return sql`LIMIT ${itemsPerPage} OFFSET ${(page - 1) * itemsPerPage}`;
}

export const ALWAYS = sql`true`;

/** True in a `Write` when the guard of its transition took effect. */
export const GUARD_HELD = sql`EXISTS (SELECT FROM guard)`;

/** A statement that follows a guard. It must read `FROM guard` or test `GUARD_HELD`. */
export type Write = Sql & { afterCommit?: (at: Date) => void };

/** `effect` runs once the write has committed, and not if its guard failed. It must not throw. */
export function announcing(write: Write, effect: (at: Date) => void): Write {
  const afterCommit = (at: Date): void => {
    write.afterCommit?.(at);
    effect(at);
  };
  return Object.assign(new Sql(write.strings, write.values), { afterCommit });
}

export function announce(writes: readonly Write[], at: Date): void {
  for (const write of writes) write.afterCommit?.(at);
}

/**
 * One atomic statement. `guard` states what must still be true and returns a row if it is; the
 * writes happen with it or not at all. This lets modules that each know only their own tables
 * commit together, in one round trip and without holding a connection for a transaction.
 */
export function transition(guard: Sql, writes: readonly Write[]): Sql {
  const followers = writes.map((write, index) => sql`${name(`write_${index}`)} AS (${write})`);
  // PostgreSQL runs them last to first; this way audit events are numbered in the order given.
  followers.reverse();
  return sql`WITH ${list([sql`guard AS (${guard})`, ...followers])} SELECT *, now() AS committed_at FROM guard`;
}

/** `row` has camelCase keys, as the table's entity has. */
export function insertWhere(table: string, row: object, condition: Sql): Sql {
  const columns = name(Object.keys(row).map(toSnakeCase).join(', '));
  const values = list(Object.values(row).map((value: unknown) => value ?? null));
  return sql`INSERT INTO nhai.${name(table)} (${columns}) SELECT ${values} WHERE ${condition}`;
}

/** A query with the meaning of its rows. `Database.read` runs several on one snapshot. */
export interface Read<Result> {
  query: Sql;
  interpret: (rows: never[]) => Result;
}

export function allRows<Row>(query: Sql): Read<Row[]> {
  return { query, interpret: (rows) => rows };
}

export function firstRow<Row>(query: Sql): Read<Row | undefined> {
  return { query, interpret: (rows) => rows[0] };
}

export function mapRead<From, To>(read: Read<From>, map: (result: From) => To): Read<To> {
  return { query: read.query, interpret: (rows) => map(read.interpret(rows)) };
}

/** `source` starts with `FROM`. */
export function countOf(source: Sql): Read<number> {
  return mapRead(
    firstRow<{ count: number }>(sql`SELECT count(*) ${source}`),
    (row) => row?.count ?? 0,
  );
}

export function together(reads: readonly Read<unknown>[]): Sql {
  const columns = reads.map(({ query }) => sql`(SELECT json_agg(found) FROM (${query}) found)`);
  return sql`SELECT json_build_array(${list(columns)}) AS results`;
}

export function render(statement: Sql): { text: string; parameters: unknown[] } {
  const parameters: unknown[] = [];
  const textOf = ({ strings, values }: Sql): string =>
    values.reduce<string>((text, value, index) => {
      const piece = value instanceof Sql ? textOf(value) : `$${parameters.push(value)}`;
      return text + piece + (strings[index + 1] ?? '');
    }, strings[0] ?? '');
  return { text: textOf(statement), parameters };
}

export function toSnakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

export function inSchema(text: string, schema: string): string {
  return schema === 'nhai' ? text : text.replaceAll('nhai.', `"${schema}".`);
}
