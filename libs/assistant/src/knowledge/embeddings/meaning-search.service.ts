import { Injectable } from '@nestjs/common';
import { cleanText, cut, isBlank, sparseLog, withDeadline } from '../../platform/index.js';
import { type Hit, reachOf, type Search } from '../search/search.js';
import { DocumentsRepository } from '../store/documents.repository.js';
import { VectorsRepository } from '../store/vectors.repository.js';
import { EmbeddingProvider } from './embedding-provider.service.js';

const QUERY_TIMEOUT_MS = 2000;
/** Providers refuse a long text. The search by words has all of it. */
const MAX_EMBEDDED_CHARS = 2000;

/** Ranks documents by how near their passages are to a query in meaning. */
@Injectable()
export class MeaningSearch {
  private readonly logFailure = sparseLog('Embedding a query');

  constructor(
    private readonly provider: EmbeddingProvider,
    private readonly vectors: VectorsRepository,
    private readonly documents: DocumentsRepository,
  ) {}

  get isOn(): boolean {
    return this.provider.isOn;
  }

  /** Nothing if the provider fails or is slow, so that the words decide alone. */
  async rank(search: Search): Promise<Hit[]> {
    if (isBlank(search.query)) return [];
    const embedded = await withDeadline(QUERY_TIMEOUT_MS, () => this.embed(search.query)).catch(
      this.logFailure,
    );
    if (!embedded) return [];
    const reach = reachOf(search);
    const subjects = await search.sight(await this.documents.subjectsIn(reach));
    const nearest = await this.vectors.nearest(embedded, reach, subjects, search.limit);
    return nearest.map(({ key, place }) => ({
      key,
      passages: [{ place, score: Number.MAX_VALUE }],
    }));
  }

  private async embed(query: string): Promise<{ modelId: string; vector: number[] }> {
    const model = await this.provider.model();
    const text = cut(cleanText(query), MAX_EMBEDDED_CHARS);
    return { modelId: model.id, vector: await this.provider.embedQuery(text, model) };
  }
}
