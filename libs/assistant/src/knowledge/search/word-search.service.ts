import { Injectable } from '@nestjs/common';
import { IndexKeeper } from '../documents/index-keeper.service.js';
import { DocumentsRepository } from '../store/documents.repository.js';
import { WordIndexRepository } from '../store/word-index.repository.js';
import { weightsOfWords } from '../words.js';
import { Bm25 } from './bm25.js';
import { type Hit, reachOf, type Search } from './search.js';
import { thoseInSight } from './sight.js';

/** Bounds a search's work. The commonest words of a query then only order what its rarer words have found. */
const MAX_ENTRIES = 40_000;

/** How many more documents than were asked for get an exact score, when some words' entries were not read. */
const RUNNERS_UP = 100;

const MAX_BATCH = 5000;

/** Ranks documents by the words of a query. */
@Injectable()
export class WordSearch {
  constructor(
    private readonly index: WordIndexRepository,
    private readonly documents: DocumentsRepository,
    private readonly keeper: IndexKeeper,
  ) {}

  async rank(search: Search, maxEntries = MAX_ENTRIES): Promise<Hit[]> {
    const { collections, query, limit } = search;
    const reach = reachOf(search);
    const languages = [...new Set(collections.map(({ language }) => language))];
    const found = await this.index.lookUp(reach, weightsOfWords(query), languages, maxEntries);
    this.keeper.noteWaiting(reach, found.waitingSize);
    const bm25 = new Bm25(found.terms, found);
    const isPartial = found.terms.some(({ entries }) => entries === null);
    const wanted = isPartial ? limit + RUNNERS_UP : 2 * limit;
    const keys = await this.firstInSight(bm25.candidates(), search, wanted);
    if (isPartial && keys.length < limit) return this.rank(search, Infinity);
    if (keys.length === 0) return [];

    const terms = found.terms.map(({ term }) => term);
    return (await this.documents.matchesOf(keys, terms))
      .map((match) => ({ ...match, score: bm25.scoreOf(match) }))
      .sort((a, b) => b.score - a.score || a.key - b.key)
      .slice(0, limit)
      .map(({ key, terms }) => ({ key, passages: bm25.passagesOf(terms) }));
  }

  /** Goes down the ranking in growing batches, until enough are in sight or it ends. */
  private async firstInSight(
    ranking: Iterator<number, void>,
    search: Search,
    most: number,
  ): Promise<number[]> {
    let keys: number[] = [];
    for (let size = most; keys.length < search.limit; size = Math.min(size * 3, MAX_BATCH)) {
      const batch = take(ranking, size);
      if (batch.length === 0) break;
      const reached = await this.documents.subjectsOf(batch, reachOf(search));
      const seen = await thoseInSight(search.sight, reached);
      keys = keys.concat(seen.map(({ key }) => key));
    }
    return keys.slice(0, most);
  }
}

function take(source: Iterator<number, void>, count: number): number[] {
  const taken: number[] = [];
  while (taken.length < count) {
    const next = source.next();
    if (next.done) break;
    taken.push(next.value);
  }
  return taken;
}
