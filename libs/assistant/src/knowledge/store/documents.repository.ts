import { Injectable } from '@nestjs/common';
import { Audit, type Origin, type SubjectReference } from '../../governance/index.js';
import {
  allRows,
  ALWAYS,
  anyOf,
  type Condition,
  condition,
  Database,
  expression,
  type Guard,
  guardOf,
  HostTransactions,
  json,
  not,
  NOW,
  otherThan,
  type Query,
  query,
  Tenancy,
  textArray,
  type Write,
} from '../../platform/index.js';
import type { PageQuery } from '../../wire.js';
import { placesOfWords } from '../words.js';
import { stemOf } from './stems.js';
import {
  DocumentEntity,
  DOCUMENTS,
  documentsIn,
  findableIn,
  type Reach,
  type Shelf,
} from './tables.js';

/** So that a batch of a given size also has a bounded number of documents. */
export const MIN_SIZE = 100;

const { c } = DOCUMENTS;

const WANTED_KEY = expression<number>`wanted.key`;

/** For a lateral join. The limit has each document looked up by its key, whatever the statistics say. */
export const WANTED = DOCUMENTS.where({ key: WANTED_KEY }).limit(1);

export interface Address extends Shelf {
  id: string;
}

export interface NewDocument extends Address {
  title: string;
  link: string | null;
  hash: string;
  language: string;
  /** `undefined` keeps the one that it has. */
  subject?: SubjectReference | null;
  isTenantUnknown?: boolean;
}

const SUMMARY = [
  'id',
  'tenantId',
  'title',
  'link',
  'subjectType',
  'subjectId',
  'updatedAt',
] as const;
export type Summary = Pick<DocumentEntity, (typeof SUMMARY)[number]>;
export type Labelled = Pick<DocumentEntity, 'key' | 'subjectType' | 'subjectId'>;
export type Match = Pick<DocumentEntity, 'key' | 'length' | 'terms'>;
export type StoredPassage = Pick<DocumentEntity, 'collection' | 'id' | 'title' | 'link'> & {
  text: string;
};

/** Where a change commits, and whom the audit names for it. The host's own changes are not audited. */
export interface Commit {
  tx?: unknown;
  origin?: Origin;
}

/** Holds for a document without a subject, and for one on any of these. */
export function isOnAnyOf(subjects: readonly SubjectReference[]): Condition {
  const names = subjects.map(({ type, id }) => `${type}/${id}`);
  return anyOf(
    DOCUMENTS.matches({ subjectId: null }),
    condition`${c.subjectType} || '/' || ${c.subjectId} = ANY (${names}::text[])`,
  );
}

/** One row, with the columns that follow from a document's words. */
function analysed(words: Record<string, string>, language: string): Query {
  return query`
    SELECT coalesce(jsonb_object_agg(term, places), '{}') AS terms,
      coalesce(sum(length(places)), 0) AS length, greatest(count(*), ${MIN_SIZE}::integer) AS size
    FROM (
      SELECT ${stemOf(expression`word`, language)} AS term, string_agg(places, '') AS places
      FROM json_each_text(${json(words)}) words (word, places) GROUP BY 1
    ) stems WHERE term IS NOT NULL`;
}

function isStored(document: NewDocument): Condition {
  const { collection, tenantId, id, hash, language, subject } = document;
  const about = subject !== undefined && {
    subjectType: subject?.type ?? null,
    subjectId: subject?.id ?? null,
    isTenantUnknown: document.isTenantUnknown ?? false,
  };
  return DOCUMENTS.where({ collection, tenantId, id, hash, language, ...about }).exists();
}

@Injectable()
export class DocumentsRepository {
  constructor(
    private readonly database: Database,
    private readonly transactions: HostTransactions,
    private readonly tenancy: Tenancy,
    private readonly audit: Audit,
  ) {
    database.register(DocumentEntity);
  }

  has(document: NewDocument): Promise<boolean> {
    return this.database.holds(isStored(document));
  }

  /** False if it was stored just so already. */
  put(
    document: NewDocument,
    { passages, words }: { passages: string[]; words: Record<string, string> },
    commit: Commit,
  ): Promise<boolean> {
    const { collection, tenantId, id, title, link, hash, language, subject } = document;
    const replaced = [
      ...(['key', 'title', 'link', 'hash', 'language', 'updatedAt', 'passages'] as const),
      ...(['terms', 'length', 'size'] as const),
      ...(subject === undefined ? [] : (['subjectType', 'subjectId', 'isTenantUnknown'] as const)),
    ].map((column) => [column, DOCUMENTS.excluded[column]] as const);
    const upsert = query<object>`
      INSERT INTO ${DOCUMENTS} (collection, tenant_id, id, title, link, subject_type, subject_id,
        is_tenant_unknown, hash, language, updated_at, passages, terms, length, size)
      SELECT ${collection}::text, ${tenantId}::text, ${id}::text, ${title}::text, ${link}::text,
        ${subject?.type ?? null}::text, ${subject?.id ?? null}::text,
        ${document.isTenantUnknown ?? false}::boolean, ${hash}::text,
        ${language}::text, ${NOW}, ${textArray(passages)}, terms, length, size
      FROM (${analysed(words, language)}) analysed WHERE ${not(isStored(document))}
      ON CONFLICT (collection, tenant_id, id)
        DO UPDATE SET ${DOCUMENTS.assignments(Object.fromEntries(replaced))}
      RETURNING key`;
    return this.commit(guardOf(upsert), 'AdminDocumentSaved', document, commit);
  }

  remove(address: Address, commit: Commit): Promise<boolean> {
    const deletion = DOCUMENTS.where(address).delete().asGuard();
    return this.commit(deletion, 'AdminDocumentRemoved', address, commit);
  }

  /** Asked in the host's transaction, if there is one, so that no second connection is taken. */
  hostHasTenants(tx: unknown): Promise<boolean> {
    if (tx === undefined) return this.tenancy.hasTenants();
    const asking = guardOf(query<object>`SELECT WHERE ${this.tenancy.condition}`);
    return this.transactions.commitIn(tx, asking, []);
  }

  /** The tenant's own, or else the shared one. */
  async find({ collection, tenantId, id }: Address): Promise<Summary | undefined> {
    const reached = DOCUMENTS.where({
      ...documentsIn({ collections: [collection], tenantId }),
      id,
    });
    return (await this.database.rows(reached.orderBy('-tenantId').select(SUMMARY)))[0];
  }

  /** Nothing if it has moved to another subject since `summary` was read. */
  async textOf(collection: string, summary: Summary): Promise<string | undefined> {
    const { tenantId, id, subjectType, subjectId } = summary;
    const same = DOCUMENTS.where({ collection, tenantId, id, subjectType, subjectId });
    return (await this.database.rows(same.select(['passages'])))[0]?.passages.join('');
  }

  list(
    reach: Reach,
    subjects: readonly SubjectReference[],
    { search, ...page }: Required<PageQuery> & { search: string },
  ): Promise<{ items: Summary[]; total: number }> {
    const has = (column: unknown): Condition =>
      condition`strpos(lower(${column}), lower(${search}::text)) > 0`;
    const isWanted = search === '' ? ALWAYS : anyOf(has(c.title), has(c.id));
    const found = DOCUMENTS.where(documentsIn(reach), isOnAnyOf(subjects), isWanted);
    const ordered = found.orderBy(expression`lower(${c.title})`, 'id', 'tenantId');
    return this.database.read({
      items: allRows(ordered.page(page).select(SUMMARY)),
      total: found.count(),
    });
  }

  async count(reach: Reach, subjects: readonly SubjectReference[]): Promise<number> {
    const total = DOCUMENTS.where(documentsIn(reach), isOnAnyOf(subjects)).count();
    return (await this.database.read({ total })).total;
  }

  subjectsIn(reach: Reach): Promise<SubjectReference[]> {
    return this.database.rows(query<SubjectReference>`
      SELECT DISTINCT ${c.subjectType} AS type, ${c.subjectId} AS id FROM ${DOCUMENTS}
      WHERE ${DOCUMENTS.matches(documentsIn(reach))} AND ${c.subjectId} IS NOT NULL`);
  }

  /** Those that still exist and are within reach, in the order given. */
  subjectsOf(keys: readonly number[], reach: Reach): Promise<Labelled[]> {
    const findable = DOCUMENTS.where({ key: WANTED_KEY, ...findableIn(reach) }).limit(1);
    return this.database.rows(query<Labelled>`
      SELECT found.* FROM unnest(${keys}::integer[]) WITH ORDINALITY wanted (key, rank),
        LATERAL (${findable.select(['key', 'subjectType', 'subjectId'])}) found
      ORDER BY rank`);
  }

  /** Each with those of its terms that were asked for. */
  matchesOf(keys: readonly number[], terms: readonly string[]): Promise<Match[]> {
    // The concatenation unpacks a long document's terms once, and not for each look-up.
    const whole = { terms: expression<Match['terms']>`${c.terms} || '{}'` };
    return this.database.rows(query<Match>`
      SELECT found.key, length, (
        SELECT coalesce(json_object_agg(term, terms -> term), '{}')
        FROM unnest(${terms}::text[]) term WHERE terms ? term
      ) AS terms
      FROM unnest(${keys}::integer[]) wanted (key),
        LATERAL (${WANTED.select(['key', 'length'], whole)}) found`);
  }

  /** Those that still exist, in the order given. */
  passagesAt(wanted: readonly { key: number; place: number }[]): Promise<StoredPassage[]> {
    const text = expression<string>`${c.passages}[wanted.place]`;
    return this.database.rows(query<StoredPassage>`
      SELECT found.*
      FROM unnest(${wanted.map(({ key }) => key)}::integer[], ${wanted.map(({ place }) => place)}::integer[])
          WITH ORDINALITY wanted (key, place, rank),
        LATERAL (${WANTED.select(['collection', 'id', 'title', 'link'], { text })}) found
      ORDER BY rank`);
  }

  async keysInOtherLanguage(collection: string, language: string): Promise<number[]> {
    const others = DOCUMENTS.where({ collection, language: otherThan(language) });
    return (await this.database.rows(others.select(['key']))).map(({ key }) => key);
  }

  async stemAgain(key: number, language: string): Promise<void> {
    const [document] = await this.database.rows(
      DOCUMENTS.where({ key }).select(['title', 'passages']),
    );
    if (document === undefined) return;
    const words = await placesOfWords(document.title, document.passages);
    await this.database.rows(query`
      UPDATE ${DOCUMENTS} SET key = DEFAULT, language = ${language}::text,
        (terms, length, size) = (${analysed(words, language)})
      WHERE ${DOCUMENTS.matches({ key })}`);
  }

  private async commit(
    guard: Guard,
    type: 'AdminDocumentSaved' | 'AdminDocumentRemoved',
    { collection, id: documentId }: Address,
    { tx, origin }: Commit,
  ): Promise<boolean> {
    const writes: Write[] = origin
      ? [this.audit.event(type, origin, { collection, documentId })]
      : [];
    if (tx !== undefined) return this.transactions.commitIn(tx, guard, writes);
    return (await this.database.commit(guard, writes)) !== undefined;
  }
}
