// The inverted index. A put only adds its document and a row of `knowledge_changes`, so puts share no
// row. Batches of those become segments, in which a term's documents are packed into one value.
import { Injectable } from '@nestjs/common';
import {
  allRows,
  below,
  Database,
  type Expression,
  expression,
  fromNow,
  json,
  list,
  oneOf,
  type Query,
  query,
} from '../../platform/index.js';
import { ENTRY_BYTES, LENGTH_STEPS, type Term, type Totals } from '../search/bm25.js';
import { WANTED } from './documents.repository.js';
import { NO_STEMMING, stemOf } from './stems.js';
import {
  ChangeEntity,
  CHANGES,
  DOCUMENTS,
  EMBEDDINGS,
  PostingEntity,
  POSTINGS,
  type Reach,
  SegmentEntity,
  SEGMENTS,
  type Shelf,
  shelvesIn,
  VECTORS,
} from './tables.js';

export interface ShelfState {
  /** The oldest versions that are in no segment. */
  waiting: { key: number; size: number }[];
  segments: { id: number; size: number; documents: number; removed: number }[];
}

/** Of a row with `key` and `length`. */
function entryFor(places: Expression<string>): Expression<Buffer> {
  return expression`int4send(key) || int2send((
    least(length(${places}), 127) * 256 + round(ln(length + 1) * ${LENGTH_STEPS}::float8))::smallint)`;
}

/** The concatenation unpacks a long document's terms once, and not for each use. */
const INDEXED = WANTED.select(['key', 'length', 'size'], {
  terms: expression`${DOCUMENTS.c.terms} || '{}'`,
});

@Injectable()
export class WordIndexRepository {
  constructor(private readonly database: Database) {
    database.register(ChangeEntity, SegmentEntity, PostingEntity);
  }

  async languages(): Promise<string[]> {
    const stemmers = await this.database.rows(query<{ language: string }>`
      SELECT left(dictname, -5) AS language FROM pg_ts_dict
      WHERE right(dictname, 5) = '_stem' AND dictnamespace = 'pg_catalog'::regnamespace ORDER BY 1`);
    return [...stemmers.map(({ language }) => language), NO_STEMMING];
  }

  /**
   * The stems of `weights` that some document has. The rarest come with their entries, until
   * `maxEntries` are read, or up to three times as many if even the rarest is common. Only shelves
   * within reach count, so no tenant's words move another's order.
   */
  async lookUp(
    reach: Reach,
    weights: Record<string, number>,
    languages: readonly string[],
    maxEntries: number,
  ): Promise<Totals & { terms: Term[]; waitingSize: number }> {
    const stems = list(languages.map((language) => stemOf(expression`word`, language)));
    const waiting = CHANGES.where({ ...shelvesIn(reach), isRemoval: false }).select(['key']);
    const postings = POSTINGS.where({
      segmentId: expression<number>`segments.id`,
      term: expression<string>`ANY (asked_terms.terms)`,
    });
    type Row = Totals & { waitingSize: number } & (Term | Record<keyof Term, null>);
    const rows = await this.database.rows(query<Row>`
      WITH asked AS (
        SELECT term, sum(weight::float8) AS weight
        FROM json_each_text(${json(weights)}) words (word, weight),
          LATERAL (SELECT DISTINCT unnest(ARRAY[${stems}]) AS term) stems
        WHERE term IS NOT NULL GROUP BY term
      ), asked_terms AS MATERIALIZED (
        SELECT array_agg(term) AS terms FROM asked
      ), segments AS (
        ${SEGMENTS.where(shelvesIn(reach)).select(['id', 'documents', 'length'])}
      ), waiting AS (
        SELECT found.* FROM unnest(ARRAY(${waiting})) wanted (key), LATERAL (${INDEXED}) found
      ), found AS (
        SELECT term, entries
        FROM asked_terms, segments, LATERAL (${postings.select(['term', 'entries'])} OFFSET 0) packed
        UNION ALL
        SELECT term, string_agg(${entryFor(expression`waiting.terms ->> term`)}, '')
        FROM waiting, asked_terms, unnest(asked_terms.terms) term
        WHERE waiting.terms ? term GROUP BY term
      ), counted AS (
        SELECT term, (sum(length(entries)) / ${ENTRY_BYTES}::integer)::integer AS frequency
        FROM found GROUP BY term
      ), chosen AS (
        SELECT term, frequency, row_number() OVER rarest = 1 OR sum(frequency) OVER rarest <= greatest(
          ${maxEntries}::float8, 3 * least(min(frequency) OVER rarest, ${maxEntries}::float8)) AS is_read
        FROM counted WINDOW rarest AS (ORDER BY frequency, term)
      ), terms AS (
        SELECT term, min(frequency) AS frequency, min(weight) AS weight,
          encode(string_agg(entries, '') FILTER (WHERE is_read), 'hex') AS entries
        FROM chosen JOIN asked USING (term) JOIN found USING (term) GROUP BY term
      ), totals AS (
        SELECT coalesce(sum(documents), 0)::integer AS documents, coalesce(sum(length), 0) AS length,
          coalesce(sum(size), 0)::float8 AS waiting_size
        FROM (SELECT documents, length, 0 AS size FROM segments
          UNION ALL SELECT 1, length, size FROM waiting) parts
      )
      SELECT * FROM totals LEFT JOIN terms ON true ORDER BY frequency, term`);
    const { documents = 0, length = 0, waitingSize = 0 } = rows[0] ?? {};
    return { documents, length, waitingSize, terms: rows.filter((row) => row.term !== null) };
  }

  /** Those with any change, and whether a removal there has waited for longer than `ageMs`. */
  changedShelves(ageMs: number, tenantId?: string): Promise<(Shelf & { isOverdue: boolean })[]> {
    const isOld = CHANGES.matches({ isRemoval: true, changedAt: below(fromNow(-ageMs)) });
    return this.database.rows(query`
      SELECT collection, tenant_id, bool_or(${isOld}) AS is_overdue FROM ${CHANGES}
      WHERE ${CHANGES.matches(tenantId === undefined ? {} : { tenantId })}
      GROUP BY collection, tenant_id`);
  }

  async stateOf({ collection, tenantId }: Shelf, maxWaiting: number): Promise<ShelfState> {
    const shelf = { collection, tenantId };
    const removals = CHANGES.where({ ...shelf, isRemoval: true });
    const removed = expression<number>`CASE WHEN ${removals.exists()} THEN cardinality(ARRAY(
      SELECT unnest(${SEGMENTS.c.keys}) INTERSECT ${removals.select(['key'])})) ELSE 0 END`;
    const waiting = CHANGES.where({ ...shelf, isRemoval: false }).orderBy('key');
    return this.database.read({
      waiting: allRows(waiting.limit(maxWaiting).select(['key', 'size'])),
      segments: allRows(
        SEGMENTS.where(shelf).orderBy('id').select(['id', 'size', 'documents'], { removed }),
      ),
    });
  }

  /** Makes a segment of versions that were waiting. */
  async pack({ collection, tenantId }: Shelf, keys: readonly number[]): Promise<void> {
    const waiting = { collection, tenantId, isRemoval: false };
    const locked = CHANGES.where({ ...waiting, key: oneOf(keys) })
      .orderBy('key')
      .lockFor('UPDATE');
    const taking = CHANGES.where({ ...waiting, key: oneOf(locked.select(['key'])) }).delete();
    await this.build({ collection, tenantId }, query`taken AS (${taking.alone(['key'])})`);
  }

  /** Puts one segment in the place of these, without the words and vectors of versions that are gone. */
  async merge({ collection, tenantId }: Shelf, ids: readonly number[]): Promise<void> {
    const locked = SEGMENTS.where({ id: oneOf(ids) })
      .orderBy('id')
      .lockFor('UPDATE');
    const old = SEGMENTS.where({ id: oneOf(locked.select(['id'])) }).delete();
    const postings = POSTINGS.where({ segmentId: oneOf(query`SELECT id FROM old`) }).delete();
    await this.build(
      { collection, tenantId },
      query`old AS (${old.alone(['id', 'keys'])}), old_postings AS (${postings.alone()}),
        taken AS (SELECT unnest(keys) AS key FROM old)`,
    );
  }

  /**
   * `taking` ends in a table `taken` of keys. It locks its rows in order, so when two nodes have the
   * same plan one waits and then finds nothing left. A removal that commits meanwhile stays noted.
   */
  private async build(shelf: Shelf, taking: Query): Promise<void> {
    const taken = oneOf<number>(query`SELECT key FROM taken`);
    const removals = CHANGES.where({ ...shelf, isRemoval: true, key: taken }).delete();
    const isGone = { key: oneOf<number>(query`SELECT key FROM removals`) };
    await this.database.rows(query`
      WITH ${taking}, removals AS (${removals.alone(['key'])}),
      embeddings AS (${EMBEDDINGS.where(isGone).delete().alone()}),
      vectors AS (${VECTORS.where(isGone).delete().alone()}),
      documents AS (
        SELECT found.* FROM unnest(ARRAY(TABLE taken)) wanted (key), LATERAL (${INDEXED}) found
      ), segment AS (
        INSERT INTO ${SEGMENTS} (collection, tenant_id, documents, length, size, keys)
        SELECT ${shelf.collection}::text, ${shelf.tenantId}::text, count(*), sum(length), sum(size),
          array_agg(key)
        FROM documents HAVING count(*) > 0 RETURNING id
      )
      INSERT INTO ${POSTINGS} (segment_id, term, entries)
      SELECT (TABLE segment), term COLLATE "C", string_agg(${entryFor(expression`places`)}, '')
      FROM documents, jsonb_each_text(terms) words (term, places) GROUP BY 2 ORDER BY 2`);
  }
}
