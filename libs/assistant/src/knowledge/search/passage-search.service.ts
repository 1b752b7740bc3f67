import { Injectable } from '@nestjs/common';
import type { SourcePart } from '../../wire.js';
import { MeaningSearch } from '../embeddings/meaning-search.service.js';
import { DocumentsRepository } from '../store/documents.repository.js';
import type { Hit, Search } from './search.js';
import { WordSearch } from './word-search.service.js';

export const MAX_RESULTS = 50;

/** The usual constant of reciprocal rank fusion. It keeps one first place from outweighing two good ones. */
const FUSION_OFFSET = 60;

export type FoundPassage = Omit<SourcePart, 'type' | 'number'>;

@Injectable()
export class PassageSearch {
  constructor(
    private readonly words: WordSearch,
    private readonly meaning: MeaningSearch,
    private readonly documents: DocumentsRepository,
  ) {}

  /** The best passage of each of the best documents, and then up to `furtherPassages` others of theirs. */
  async find(search: Search, furtherPassages = 0): Promise<FoundPassage[]> {
    const hits = await this.rank(search);
    if (hits.length === 0) return [];
    const best = hits.map(({ key, passages }) => ({ key, place: passages[0]?.place ?? 1 }));
    const further = hits
      .flatMap(({ key, passages }) => passages.slice(1).map((passage) => ({ key, ...passage })))
      .sort((a, b) => b.score - a.score)
      .slice(0, furtherPassages);
    const found = await this.documents.passagesAt([...best, ...further]);
    return found.map(({ collection, id, title, text, link }) => ({
      collection,
      documentId: id,
      title: title || id,
      text: text.trim(),
      link,
    }));
  }

  private async rank(search: Search): Promise<Hit[]> {
    if (!this.meaning.isOn) return this.words.rank(search);
    const deep = { ...search, limit: MAX_RESULTS };
    const rankings = await Promise.all([this.words.rank(deep), this.meaning.rank(deep)]);
    return fuse(rankings).slice(0, search.limit);
  }
}

/** A document's first passage is that of the ranking which puts it highest. */
function fuse(rankings: Hit[][]): Hit[] {
  const fused = new Map<number, Hit & { score: number }>();
  const placings = rankings.flatMap((hits) => hits.map((hit, rank) => ({ ...hit, rank })));
  for (const { key, passages, rank } of placings.sort((a, b) => a.rank - b.rank)) {
    const known = fused.get(key) ?? { key, passages: [], score: 0 };
    const shown = new Set(known.passages.map(({ place }) => place));
    fused.set(key, {
      key,
      passages: [...known.passages, ...passages.filter(({ place }) => !shown.has(place))],
      score: known.score + 1 / (FUSION_OFFSET + rank + 1),
    });
  }
  return [...fused.values()].sort((a, b) => b.score - a.score);
}
