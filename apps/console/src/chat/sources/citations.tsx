import type { ReactNode } from 'react';
import { Citation } from './sources';

/** As the server reads them: `[1]` and `[1, 2]`, also in wide brackets. */
const CITATION = /([[【]\d{1,3}(?:[,;] ?\d{1,3})*[\]】](?!\())/;

/** Plain text, with a `Citation` for each citation of one of `numbers`. */
export function withCitations(text: string, numbers: number[]): ReactNode[] {
  if (numbers.length === 0) return [text];
  const isKnown = (piece: string) => numbers.includes(parseInt(piece));
  const cite = (piece: string) => <Citation number={Number(piece)} />;

  function readCitation(citation: string): ReactNode[] {
    const cited = citation.match(/\d+/g) ?? [];
    if (cited.every(isKnown)) return cited.map(cite);
    return citation.split(/(\d+)/).map((piece) => (isKnown(piece) ? cite(piece) : piece));
  }

  return text.split(CITATION).flatMap((piece, index) => (index % 2 ? readCitation(piece) : piece));
}
