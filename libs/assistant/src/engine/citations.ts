// A turn numbers the passages that it retrieves, and its answer cites them by those numbers.
import { z } from 'zod';
import { KNOWLEDGE_TOOL_ID } from '../conversations/index.js';
import type { ToolResultEntry } from '../models/index.js';
import type { Mandate } from '../tools/index.js';
import { sourcePartSchema } from '../wire.js';
import type { Turn } from './turn.js';

const passageSchema = sourcePartSchema.omit({ type: true, number: true });
const resultSchema = z.looseObject({ data: z.looseObject({ passages: z.array(passageSchema) }) });

const CODE = /```[^]*?(?:```|$)|`[^`\n]*`/g;
/** `[1]` and `[1, 2]`, but not the text of a link. Some models write the wide brackets. */
const CITATION = /[[【](\d{1,3}(?:[,;] ?\d{1,3})*)[\]】](?!\()/g;

const CODE_OR_CITATION = new RegExp(`${CODE.source}|${CITATION.source}`, 'g');

/** A search's result with the mark by which to cite each passage. One that is found again keeps its number. */
export function withNumbers(
  turn: Turn,
  entry: ToolResultEntry,
  { offered }: Mandate,
): ToolResultEntry {
  const search = offered.find(({ id }) => id === KNOWLEDGE_TOOL_ID);
  if (search === undefined) return entry;
  const name = turn.lastStep?.calls.find(({ callId }) => callId === entry.callId)?.name;
  if (name !== search.offer.name && name !== search.id) return entry;
  const result = resultSchema.safeParse(JSON.parse(entry.text)).data;
  if (result === undefined) return entry;

  const known = (turn.checkpoint.passages ??= []);
  const passages = result.data.passages.map((passage) => {
    const { collection, documentId, title, text } = passage;
    const at = known.findIndex(
      (each) =>
        each.collection === collection && each.documentId === documentId && each.text === text,
    );
    // A document's own footnotes must not read as marks.
    const cite = `[${at < 0 ? known.push(passage) : at + 1}]`;
    return {
      cite,
      title,
      text: text.replace(CODE_OR_CITATION, (all, list?: string) => (list ? `(${list})` : all)),
    };
  });
  return { ...entry, text: JSON.stringify({ ...result, data: { ...result.data, passages } }) };
}

/** Adds a part for each passage that the answer has cited so far. A number that no passage has stays text. */
export function addCitedSources(turn: Turn): void {
  const { passages } = turn.checkpoint;
  if (passages === undefined) return;
  const marks = turn.answerText.replace(CODE, ' ').matchAll(CITATION);
  for (const number of [...marks].flatMap(([, list = '']) => numbersIn(list))) {
    const passage = passages[number - 1];
    if (!passage || turn.parts.some((part) => part.type === 'source' && part.number === number))
      continue;
    turn.parts.push({ type: 'source', number, ...passage });
    turn.emit({ type: 'source.cited', data: { number, ...passage } });
  }
}

/** For an answer that goes to another turn, in which the same numbers stand for other passages. */
export function withTitlesForMarks({ checkpoint: { passages } }: Turn, answer: string): string {
  if (passages === undefined) return answer;
  return answer.replace(CODE_OR_CITATION, (all, list?: string) => {
    if (list === undefined) return all;
    const titles = numbersIn(list).flatMap((number) => passages[number - 1]?.title ?? []);
    return titles.length > 0 ? `(${titles.join('; ')})` : `(${list})`;
  });
}

function numbersIn(list: string): number[] {
  return list.split(/[,;]/).map(Number);
}
