import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { abbreviate, cleanText, type ServerTexts } from '../../platform/index.js';
import type { Presentation } from '../../wire.js';

const MAX_NAME_CHARS = 200;
const MAX_TEXT_CHARS = 4000;
const MAX_FIELDS = 30;
const MAX_CARD_CHARS = 16_000;
/** Kept free for the field that says what is missing. */
const NOTE_CHARS = 300;

export type CardWords = ServerTexts['cards'];

const text = z.union([z.string(), z.number()]).transform((value) => cleanText(String(value)));

/** A column that is empty, a flag or a time is no reason to lose the whole card. */
const value = z.union([
  text,
  z.union([z.boolean(), z.bigint()]).transform(String),
  z.date().transform((date) => date.toISOString()),
  z
    .null()
    .optional()
    .transform(() => ''),
]);

export const cardSchema = z.object({
  toolDisplayName: text,
  summary: text,
  fields: z.array(z.object({ label: text, value })).default([]),
});

/** As much of the card as fits, in its order. If that is not all, its last field says so. */
export function fitted(card: Presentation, words: CardWords): Presentation {
  const head = {
    toolDisplayName: abbreviate(card.toolDisplayName, MAX_NAME_CHARS),
    summary: abbreviate(card.summary, MAX_TEXT_CHARS),
  };
  const fields = card.fields.slice(0, MAX_FIELDS).map(({ label, value }) => ({
    label: abbreviate(label, MAX_NAME_CHARS),
    value: abbreviate(value, MAX_TEXT_CHARS),
  }));
  const size = (): number => JSON.stringify({ ...head, fields }).length;
  const isShortened = (): boolean =>
    !isDeepStrictEqual(
      { ...head, fields },
      { ...card, fields: card.fields.slice(0, fields.length) },
    );
  if (card.fields.length <= MAX_FIELDS && !isShortened() && size() <= MAX_CARD_CHARS) return card;

  while (fields.length >= MAX_FIELDS || (fields.length > 0 && size() + NOTE_CHARS > MAX_CARD_CHARS))
    fields.pop();
  const left = card.fields.length - fields.length;
  const note = [
    ...(left > 0 ? [words.fields(left, card.fields.length)] : []),
    ...(isShortened() ? [words.shortened] : []),
  ].join(' ');
  return { ...head, fields: [...fields, { label: words.missing, value: note }], isPartial: true };
}
