// Okapi BM25 over whole documents, so that the way a text is split has no say in their order.
import { countsByPlace } from '../words.js';
import { Scores } from './scores.js';

const K1 = 1.2;
const B = 0.75;

/** An entry has a document's key in four bytes, the term's count in one, and the document's length in one. */
export const ENTRY_BYTES = 6;
/** The length is stored as this many times its logarithm, which is right to within 3%. */
export const LENGTH_STEPS = 16;

export interface Totals {
  documents: number;
  length: number;
}

export interface Term {
  term: string;
  /** In the query. */
  weight: number;
  /** How many documents have it. */
  frequency: number;
  /** In hexadecimal. `null` for a term that is too common to read them all. */
  entries: string | null;
}

/** Scores documents and passages for one query. */
export class Bm25 {
  private readonly weights = new Map<string, number>();
  private readonly meanLength: number;

  constructor(
    private readonly terms: readonly Term[],
    { documents, length }: Totals,
  ) {
    this.meanLength = length / documents;
    for (const { term, weight, frequency } of terms) {
      const rarity = Math.log(1 + (documents - frequency + 0.5) / (frequency + 0.5));
      this.weights.set(term, weight * rarity);
    }
  }

  /** The keys of the documents that have any term whose entries were read, best first by those terms. */
  candidates(): Iterator<number, void> {
    const read = this.terms.filter(({ entries }) => entries !== null);
    const scores = new Scores(read.reduce((sum, { frequency }) => sum + frequency, 0));
    const dampings = Float64Array.from({ length: 256 }, (_, steps) =>
      this.dampingAt(Math.expm1(steps / LENGTH_STEPS)),
    );
    for (const { term, entries } of read) {
      const weight = this.weights.get(term) ?? 0;
      const bytes = Buffer.from(entries ?? '', 'hex');
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      for (let at = 0; at < bytes.length; at += ENTRY_BYTES) {
        const count = view.getUint8(at + 4);
        const damping = dampings[view.getUint8(at + 5)] ?? K1;
        scores.add(view.getInt32(at), (weight * count) / (count + damping));
      }
    }
    return scores.bestFirst();
  }

  /** Exact, and by all terms. */
  scoreOf({ terms, length }: { terms: Record<string, string>; length: number }): number {
    const damping = this.dampingAt(length);
    return Object.entries(terms).reduce(
      (sum, [term, places]) => sum + this.gain(term, places.length, damping),
      0,
    );
  }

  /** A document's passages that have any term, best first. They are about equally long, so length does not count. */
  passagesOf(terms: Record<string, string>): { place: number; score: number }[] {
    const scores = new Map<number, number>();
    for (const [term, places] of Object.entries(terms)) {
      for (const [place, count] of countsByPlace(places))
        if (place > 0) scores.set(place, (scores.get(place) ?? 0) + this.gain(term, count, K1));
    }
    return [...scores]
      .map(([place, score]) => ({ place, score }))
      .sort((a, b) => b.score - a.score || a.place - b.place);
  }

  private gain(term: string, count: number, damping: number): number {
    return ((this.weights.get(term) ?? 0) * count) / (count + damping);
  }

  private dampingAt(length: number): number {
    return K1 * (1 - B + (B * length) / this.meanLength);
  }
}
