import pg from 'pg';
import type { OpenTransaction } from '../../../platform/index.js';
import type { Change } from '../../../wire.js';

/** Every value as PostgreSQL writes it in JSON, and as text, so that no number loses digits. */
export type Values = Record<string, string | null>;

export type Key = (string | null)[];

export interface Version {
  /** Its `ctid`, which differs for each version of a row. */
  place: string;
  /** The id of the transaction that has locked, replaced or deleted it. */
  endedBy: string;
  values: Values;
}

export type Counts = Record<Change['action'], number>;

export interface Table {
  /** Quoted, with its schema. */
  relation: string;
  /** These three are those of the whole table, if this is a partition. */
  root: string;
  schema: string;
  name: string;
  isOnSearchPath: boolean;
  bytes: number;
  mayRead: boolean;
  mayLock: boolean;
  hasRowSecurity: boolean;
  columns: { name: string; type: string; isKey: boolean; leadsIndex: boolean }[];
}

/** Makes a text a part of a statement. */
export type Given = (text: string) => string;
export type Filter = (given: Given) => string;

/** A longer value is known by its start and its hash. */
export const MAX_VALUE_CHARS = 65_536;

const CURSOR = 'nest_assistant_earlier';

const AS_XID8 = (xid: string): string =>
  `greatest(pg_current_xact_id()::text::bigint - age(${xid}), 0)::text::xid8`;

/**
 * Of a version that this transaction can see, only its own have a writer that has not committed. A frozen
 * row keeps an id that may seem to lie far ahead, and asking for the status of such an id is an error.
 */
const IS_OWN = (xid: string): string => `
  CASE WHEN age(${xid}) NOT BETWEEN -1000000 AND 0 THEN false
    WHEN ${AS_XID8(xid)} >= pg_snapshot_xmax(pg_current_snapshot()) THEN true
    ELSE pg_xact_status(${AS_XID8(xid)}) = 'in progress' END`;

const VERSION = `t.ctid::text AS place, t.xmax::text AS "endedBy", (
  SELECT json_object_agg(key, CASE WHEN length(value) > ${MAX_VALUE_CHARS}
    THEN left(value, ${MAX_VALUE_CHARS}) || '…' || encode(sha256(convert_to(value, 'UTF8')), 'hex')
    ELSE value END)
  FROM jsonb_each_text(to_jsonb(t.*))) AS values`;

const asJson = (select: string): string =>
  `SELECT coalesce(json_agg(found), '[]')::text AS json FROM (${select}) found`;

export function keyOf({ columns }: Table, values: Values): Key {
  return columns.filter(({ isKey }) => isKey).map(({ name }) => values[name] ?? null);
}

function keyColumnsOf({ columns }: Table): string {
  const names = columns.filter(({ isKey }) => isKey).map(({ name }) => pg.escapeIdentifier(name));
  return names.map((name) => `t.${name}`).join(', ');
}

export function withKeys(table: Table, keys: readonly Key[]): Filter {
  const parts = table.columns
    .filter(({ isKey }) => isKey)
    .map(({ type }, at) => `(wanted ->> ${at})::${type}`);
  return (given) => `(${keyColumnsOf(table)}) IN (
    SELECT ${parts.join(', ')} FROM json_array_elements(${given(JSON.stringify(keys))}::json) wanted)`;
}

/** Reads the host's tables in one of its transactions: as they are, and as they were at `mark`. */
export class TableReader {
  private readonly tables = new Map<string, Table | undefined>();

  constructor(private readonly open: OpenTransaction) {}

  /** To be called first: `age` counts from the transaction's id only if it has one by then. */
  async begin(): Promise<void> {
    const [setting] = await this.read<{ isCounting: boolean }>(
      () => `SELECT pg_current_xact_id(), current_setting('track_counts')::boolean AS "isCounting"`,
    );
    if (!setting?.isCounting)
      throw new Error("A rehearsal needs PostgreSQL's setting track_counts, which is off.");
  }

  /**
   * What `pg_stat_xact_user_tables` shows, without its joins. It may include earlier transactions of
   * the connection, so only a difference means anything.
   */
  counts(): Promise<(Counts & { relation: string; isRebuilt: boolean })[]> {
    return this.read(
      () => `SELECT * FROM (
        SELECT format('%s.%I', relnamespace::regnamespace, relname) AS relation,
          pg_stat_get_xact_tuples_inserted(oid) AS "create",
          pg_stat_get_xact_tuples_updated(oid) AS "update",
          pg_stat_get_xact_tuples_deleted(oid) AS "delete", ${IS_OWN('xmin')} AS "isRebuilt"
        FROM pg_class WHERE relkind = 'r' AND relpersistence <> 't' AND oid >= 16384) tables
      WHERE "create" + "update" + "delete" > 0 OR "isRebuilt" ORDER BY relation`,
    );
  }

  async describe(relation: string): Promise<Table | undefined> {
    if (this.tables.has(relation)) return this.tables.get(relation);
    const [table] = await this.read<Table>(
      (given) => `
      SELECT format('%s.%I', c.relnamespace::regnamespace, c.relname) AS relation,
        format('%I.%I', n.nspname, r.relname) AS root, n.nspname AS schema, r.relname AS name,
        pg_table_is_visible(r.oid) AS "isOnSearchPath", pg_relation_size(c.oid) AS bytes,
        has_schema_privilege(c.relnamespace, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
          AND has_table_privilege(r.oid, 'SELECT') AS "mayRead",
        has_any_column_privilege(r.oid, 'UPDATE') AS "mayLock",
        row_security_active(c.oid) AS "hasRowSecurity",
        (SELECT coalesce(json_agg(json_build_object(
            'name', attname, 'type', format_type(atttypid, atttypmod),
            'isKey', EXISTS (SELECT FROM pg_constraint
              WHERE conrelid = c.oid AND contype = 'p' AND attnum = ANY (conkey)),
            'leadsIndex', EXISTS (SELECT FROM pg_index
              WHERE indrelid = c.oid AND indkey[0] = attnum AND indisvalid AND indpred IS NULL
                AND pg_index_column_has_property(indexrelid, 1, 'orderable'))
          ) ORDER BY attname), '[]')
          FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns
      FROM (SELECT parse_ident(${given(relation)}) AS parts) wanted
      JOIN pg_namespace own ON own.nspname = parts[1]::name
      JOIN pg_class c ON c.relnamespace = own.oid AND c.relname = parts[2]::name
      JOIN pg_class r ON r.oid = coalesce(pg_partition_root(c.oid), c.oid)
      JOIN pg_namespace n ON n.oid = r.relnamespace`,
    );
    this.tables.set(relation, table);
    return table;
  }

  /** With `lock`, in the order of their keys, so that two transactions do not wait for each other. */
  rows(table: Table, keys: readonly Key[], lock = false): Promise<Version[]> {
    const locking = lock && table.mayLock ? 'FOR NO KEY UPDATE OF t' : '';
    return this.read(
      (given) => `SELECT ${VERSION} FROM ${table.root} t WHERE ${withKeys(table, keys)(given)}
        ORDER BY ${keyColumnsOf(table)} ${locking}`,
    );
  }

  /** The rows whose columns `names` have one of these lists of values. */
  rowsWith(table: Table, names: readonly string[], wanted: readonly Key[]): Promise<Version[]> {
    const columns = names.flatMap((name) => table.columns.filter((each) => each.name === name));
    const keyed = { ...table, columns: columns.map((each) => ({ ...each, isKey: true })) };
    return this.rows(keyed, wanted);
  }

  /** The versions that this transaction has written, other than those at `known`. */
  written(table: Table, filter: Filter, known: string[], limit: number): Promise<Version[]> {
    return this.read(
      (given) => `SELECT ${VERSION} FROM (
          SELECT ctid AS place FROM ONLY ${table.relation} t
          WHERE ${filter(given)} AND ${IS_OWN('t.xmin')}
            AND ctid NOT IN (SELECT json_array_elements_text(${given(JSON.stringify(known))}::json)::tid)
          LIMIT ${limit}) own
        JOIN ONLY ${table.relation} t ON t.ctid = own.place ORDER BY ${keyColumnsOf(table)}`,
    );
  }

  /**
   * A cursor goes on seeing the data as it was when it was declared, and so does a query that
   * `query_to_xml` runs for it. That gives earlier values of any table without a rollback, so no
   * handler has to run twice, and without a trigger or a function in the host's database.
   */
  async mark(): Promise<void> {
    await this.open.query(`DECLARE ${CURSOR} NO SCROLL CURSOR FOR
      SELECT query_to_xml(current_setting('nest_assistant.query', true), false, true, '')::text AS xml
      FROM (SELECT generate_series(1, 1000000)) turns`);
  }

  async unmark(): Promise<void> {
    await this.open.query(`CLOSE ${CURSOR}`);
  }

  earlier(table: Table, keys: readonly Key[]): Promise<Version[]> {
    const filter = withKeys(table, keys)(pg.escapeLiteral);
    return this.readEarlier(`SELECT ${VERSION} FROM ONLY ${table.relation} t WHERE ${filter}`);
  }

  /** The versions from before the mark that anyone has since replaced or deleted. */
  async ended(table: Table, filter: Filter, limit: number): Promise<Version[]> {
    const touched = `FROM ONLY ${table.relation} t WHERE t.xmax <> '0'::xid`;
    // A row that was once locked keeps its `xmax`, and is still there.
    await this.read(
      (given) => `SELECT length(set_config('nest_assistant.present',
        (SELECT coalesce(array_agg(ctid), '{}')::text ${touched} AND ${filter(given)}), true))`,
    );
    return this.readEarlier(`SELECT ${VERSION} FROM (
        SELECT ctid AS place ${touched} AND ${filter(pg.escapeLiteral)}
        EXCEPT SELECT unnest(current_setting('nest_assistant.present')::tid[]) LIMIT ${limit}) gone
      JOIN ONLY ${table.relation} t ON t.ctid = gone.place ORDER BY ${keyColumnsOf(table)}`);
  }

  /** Those of these transactions that have committed, and so are not this one. */
  async committedAmong(ids: string[]): Promise<Set<string>> {
    const found = await this.read<{ id: string }>(
      (given) => `SELECT id FROM json_array_elements_text(${given(JSON.stringify(ids))}::json) id
        WHERE CASE WHEN ${AS_XID8('id::xid')} < pg_snapshot_xmax(pg_current_snapshot())
          THEN pg_xact_status(${AS_XID8('id::xid')}) = 'committed' END`,
    );
    return new Set(found.map(({ id }) => id));
  }

  /** Only texts go in and come out, which every database library passes on unchanged. */
  private async read<Row>(select: (given: Given) => string): Promise<Row[]> {
    const parameters: string[] = [];
    const text = asJson(select((value) => `$${parameters.push(value)}::text`));
    const [{ json }] = (await this.open.query(text, parameters)) as [{ json: string }];
    return JSON.parse(json) as Row[];
  }

  private async readEarlier(select: string): Promise<Version[]> {
    // In Base64 there is nothing for XML to escape.
    const encoded = `SELECT encode(convert_to(json, 'UTF8'), 'base64') AS data FROM (${asJson(select)}) whole`;
    await this.open.query("SELECT length(set_config('nest_assistant.query', $1, true))", [encoded]);
    const [{ xml }] = (await this.open.query(`FETCH 1 FROM ${CURSOR}`)) as [{ xml: string }];
    const data = xml.slice(xml.indexOf('<data>') + '<data>'.length, xml.indexOf('</data>'));
    return JSON.parse(Buffer.from(data, 'base64').toString()) as Version[];
  }
}
