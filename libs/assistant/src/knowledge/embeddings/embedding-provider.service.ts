import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Database, Lifecycle, StartupProblems, withDeadline } from '../../platform/index.js';
import { Collections, type EmbeddingModel } from '../collections.service.js';
import { VectorsRepository } from '../store/vectors.repository.js';

const EMBEDDING_TIMEOUT_MS = 60_000;

const SAMPLE = 'How do I change the address on an invoice that was sent last week?';
/** A provider does not give exactly the same numbers twice, while two models share next to nothing. */
const MAX_DRIFT = 0.1;

const PROBLEMS = {
  absent:
    'needs the extension pgvector, which this PostgreSQL server does not have. Install it there, or leave embeddings out to search by words only',
  available:
    'needs the extension pgvector in this database. Have an administrator run: CREATE EXTENSION vector;',
};

const vectorsSchema = z.array(z.array(z.float32()).min(1).max(16_000));

/** Its name is all that a log shows of it. */
class UnusableEmbeddingsError extends Error {
  override readonly name = 'UnusableEmbeddingsError';
}

/** Vectors can be compared only with those of the same model. */
export interface Model {
  id: string;
  dimensions: number;
}

/** The host's embedding model. Each call has a deadline, and its answer is checked. */
@Injectable()
export class EmbeddingProvider {
  private readonly embeddings?: EmbeddingModel;
  private known?: Promise<Model>;

  constructor(
    collections: Collections,
    private readonly vectors: VectorsRepository,
    private readonly database: Database,
    private readonly problems: StartupProblems,
    private readonly lifecycle: Lifecycle,
  ) {
    this.embeddings = collections.embeddings;
    if (this.isOn) lifecycle.on('load', () => database.isOpen && this.requireExtension());
  }

  get isOn(): boolean {
    return this.embeddings !== undefined;
  }

  /** Found by what it makes of a fixed sentence, since a name does not show a change of dimensions or deployment. */
  model(): Promise<Model> {
    return (this.known ??= this.identify().catch((error: unknown) => {
      this.known = undefined;
      throw error;
    }));
  }

  async embedQuery(text: string, model?: Model): Promise<number[]> {
    const ask = async (): Promise<unknown> => [await this.embeddings?.embedQuery(text)];
    const [vector = []] = await this.checked(ask, 1, model);
    return vector;
  }

  embedPassages(texts: string[], model: Model): Promise<number[][]> {
    return this.checked(() => this.embeddings?.embedDocuments(texts), texts.length, model);
  }

  private async checked(ask: () => unknown, count: number, model?: Model): Promise<number[][]> {
    const answer = await withDeadline(EMBEDDING_TIMEOUT_MS, ask, this.lifecycle.closing);
    const vectors = vectorsSchema.safeParse(answer).data;
    if (vectors?.length !== count) throw new UnusableEmbeddingsError();
    if (model && vectors.some(({ length }) => length !== model.dimensions)) {
      // The provider has put another model behind the same name.
      this.known = undefined;
      throw new UnusableEmbeddingsError();
    }
    // PostgreSQL refuses a number that is too small for its four bytes.
    return vectors.map((vector) => vector.map(Math.fround));
  }

  private async identify(): Promise<Model> {
    const sample = await this.embedQuery(SAMPLE);
    const name = typeof this.embeddings?.model === 'string' ? this.embeddings.model : '';
    // It reads again after adding, so that two nodes which start together settle on the older row.
    for (;;) {
      const same = (await this.vectors.modelsNamed(name)).find((one) =>
        isAlike(one.sample, sample),
      );
      if (same) return { id: same.id, dimensions: sample.length };
      await this.vectors.addModel({ id: randomUUID(), name, sample });
    }
  }

  private async requireExtension(): Promise<void> {
    let state = await this.vectors.findExtension();
    if (state === 'available' && this.database.storage?.runMigrations) {
      // The role may lack the right, or another node may be first. The second look tells which.
      await this.vectors.createExtension().catch(() => undefined);
      state = await this.vectors.findExtension();
    }
    if (state !== 'installed') this.problems.add('knowledge.embeddings', PROBLEMS[state]);
  }
}

function isAlike(one: number[], other: number[]): boolean {
  const drift = Math.hypot(...one.map((value, at) => value - (other[at] ?? 0)));
  return one.length === other.length && drift <= MAX_DRIFT * Math.hypot(...one);
}
