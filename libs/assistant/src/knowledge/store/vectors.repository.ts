import { Injectable } from '@nestjs/common';
import type { SubjectReference } from '../../governance/index.js';
import {
  allOf,
  anyOf,
  atMost,
  Database,
  type Expression,
  expression,
  fromNow,
  json,
  name,
  not,
  NOW,
  oneOf,
  otherThan,
  query,
} from '../../platform/index.js';
import { isOnAnyOf } from './documents.repository.js';
import {
  DOCUMENTS,
  documentsIn,
  EmbeddingEntity,
  EMBEDDINGS,
  ModelEntity,
  MODELS,
  type Reach,
  VectorEntity,
  VECTORS,
} from './tables.js';

export interface PassageToEmbed {
  key: number;
  place: number;
  text: string;
}

@Injectable()
export class VectorsRepository {
  /** Where pgvector is installed, quoted. It need not be on the search path. */
  private schema = name('public');

  constructor(private readonly database: Database) {
    database.register(ModelEntity, EmbeddingEntity, VectorEntity);
  }

  async findExtension(): Promise<'installed' | 'available' | 'absent'> {
    const [found] = await this.database.rows(query<{ schema: string | null }>`
      SELECT (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = name) AS schema
      FROM pg_available_extensions WHERE name = 'vector'`);
    if (!found?.schema) return found ? 'available' : 'absent';
    this.schema = name(found.schema);
    return 'installed';
  }

  async createExtension(): Promise<void> {
    await this.database.rows(query`CREATE EXTENSION IF NOT EXISTS vector`);
  }

  /** Oldest first. */
  modelsNamed(modelName: string): Promise<Pick<ModelEntity, 'id' | 'sample'>[]> {
    const named = MODELS.where({ name: modelName }).orderBy('createdAt', 'id');
    return this.database.rows(named.select(['id', 'sample']));
  }

  async addModel(model: Omit<ModelEntity, 'createdAt'>): Promise<void> {
    await this.database.rows(
      MODELS.insert({ ...model, createdAt: NOW })
        .unlessTaken()
        .alone(),
    );
  }

  /** Takes a lease on documents that lack this model's vectors: with `isRetry` those that were tried, and otherwise the others. */
  async claim(
    modelId: string,
    collections: readonly string[],
    { count, leaseMs, isRetry }: { count: number; leaseMs: number; isRetry: boolean },
  ): Promise<number[]> {
    const begun = { key: DOCUMENTS.c.key, modelId };
    const isWanted = isRetry
      ? EMBEDDINGS.where({ ...begun, dueAt: atMost(NOW) }).exists()
      : not(EMBEDDINGS.where(begun).exists());
    const wanted = DOCUMENTS.where({ collection: oneOf(collections) }, isWanted).limit(count);
    const isFree = anyOf(
      EMBEDDINGS.matches({ modelId: otherThan(modelId) }),
      EMBEDDINGS.matches({ dueAt: atMost(NOW) }),
    );
    const claimed = await this.database.rows(query<{ key: number }>`
      INSERT INTO ${EMBEDDINGS} (key, model_id, attempts, due_at)
      SELECT key, ${modelId}::text, 1, ${fromNow(leaseMs)}
      FROM (${wanted.lockFor('KEY SHARE SKIP LOCKED').select(['key'])}) wanted ORDER BY key
      ON CONFLICT (key) DO UPDATE SET model_id = excluded.model_id, due_at = excluded.due_at,
        attempts = 1 + ${isRetry ? EMBEDDINGS.c.attempts : expression`0`}
      WHERE ${isFree} RETURNING key`);
    return claimed.map(({ key }) => key);
  }

  renew(keys: readonly number[], leaseMs: number): Promise<void> {
    return this.postpone(keys, fromNow(leaseMs));
  }

  /** The wait doubles with each attempt, from two seconds to about an hour. */
  retryLater(keys: readonly number[]): Promise<void> {
    const seconds = expression`2 ^ least(${EMBEDDINGS.c.attempts}, 12)`;
    return this.postpone(keys, expression`${NOW} + ${seconds} * interval '1 second'`);
  }

  /** Each with its document's title, without which a passage often does not say what it is about. */
  lacking(modelId: string, keys: readonly number[]): Promise<PassageToEmbed[]> {
    const { key, title, passages } = DOCUMENTS.c;
    const stored = VECTORS.where({ key, place: expression<number>`passage.place`, modelId });
    return this.database.rows(query<PassageToEmbed>`
      SELECT ${key}, place::integer, ${title} || chr(10) || passage.text AS text
      FROM ${DOCUMENTS}, unnest(${passages}) WITH ORDINALITY passage (text, place)
      WHERE ${allOf(DOCUMENTS.matches({ key: oneOf(keys) }), not(stored.exists()))}
      ORDER BY 1, 2`);
  }

  /** Leaves out a document that is gone or being changed, whose vectors nothing would delete again. */
  async store(modelId: string, vectors: Omit<VectorEntity, 'modelId'>[]): Promise<void> {
    const documents = DOCUMENTS.where({ key: oneOf(vectors.map(({ key }) => key)) });
    await this.database.rows(query`
      INSERT INTO ${VECTORS} (key, place, model_id, vector)
      SELECT key, place, ${modelId}::text, vector
      FROM json_to_recordset(${json(vectors)}) given (key integer, place integer, vector real[])
      WHERE key = ANY (ARRAY(${documents.lockFor('KEY SHARE SKIP LOCKED').select(['key'])}))
      ON CONFLICT (key, place) DO UPDATE SET model_id = excluded.model_id, vector = excluded.vector`);
  }

  /** Marks those that have a vector for every passage. */
  async finish(modelId: string, keys: readonly number[]): Promise<void> {
    const stored = VECTORS.where({ key: DOCUMENTS.c.key, modelId }).select(['place']);
    const isWhole = expression<boolean>`cardinality(${DOCUMENTS.c.passages}) = cardinality(ARRAY(${stored}))`;
    const whole = DOCUMENTS.where({ key: oneOf(keys) }, isWhole);
    const done = EMBEDDINGS.where({ key: oneOf(whole.select(['key'])), modelId });
    await this.database.rows(done.update({ dueAt: null }).alone());
  }

  /**
   * The documents whose best passage is nearest. It compares with every passage that may be seen: an
   * approximate index picks its candidates before any filter, and would leave few of them.
   */
  nearest(
    { modelId, vector }: Pick<VectorEntity, 'modelId' | 'vector'>,
    reach: Reach,
    subjects: readonly SubjectReference[],
    limit: number,
  ): Promise<{ key: number; place: number }[]> {
    const { schema } = this;
    const distance = expression<number>`${schema}.cosine_distance(
      ${VECTORS.c.vector}::${schema}.vector, ${JSON.stringify(vector)}::${schema}.vector)`;
    const passages = VECTORS.where({ key: DOCUMENTS.c.key, modelId });
    const best = passages.orderBy(expression`distance`, 'place').limit(1);
    return this.database.rows(query`
      SELECT ${DOCUMENTS.c.key}, place
      FROM ${DOCUMENTS}, LATERAL (${best.select(['place'], { distance })}) best
      WHERE ${DOCUMENTS.matches(documentsIn(reach), isOnAnyOf(subjects))} AND distance < 1
      ORDER BY distance, 1 LIMIT ${limit}`);
  }

  private async postpone(keys: readonly number[], dueAt: Expression<Date>): Promise<void> {
    const open = EMBEDDINGS.where({ key: oneOf(keys), dueAt: otherThan(null) });
    const unlocked = oneOf<number>(open.lockFor('UPDATE SKIP LOCKED').select(['key']));
    await this.database.rows(EMBEDDINGS.where({ key: unlocked }).update({ dueAt }).alone());
  }
}
