import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { abbreviate, cleanText, languageOf } from '../../platform/index.js';
import type { Presentation } from '../../wire.js';

const MAX_NAME_CHARS = 200;
const MAX_TEXT_CHARS = 4000;
const MAX_FIELDS = 30;
const MAX_CARD_CHARS = 16_000;
/** Kept free for the field that says what is missing. */
const NOTE_CHARS = 300;

const ENGLISH = {
  change: 'The assistant asks for your approval of this action.',
  outward:
    "This sends the arguments outside the application. The conversation holds both the application's data and text from outside, so check that they reveal nothing that should stay here.",
  plan: 'They are made in this order, all or none.',
  changes: (count: number) => (count === 1 ? '1 change' : `${count} changes`),
  undo: (name: string) => `Undo: ${name}`,
  missing: 'Not shown',
  fields: (left: number, all: number) => `${left} of ${all} fields do not fit on this card.`,
  shortened: 'Texts that end in … are shortened.',
};

const DUTCH: typeof ENGLISH = {
  change: 'De assistent vraagt je goedkeuring voor deze actie.',
  outward:
    'Dit stuurt de argumenten naar buiten de applicatie. Het gesprek bevat zowel gegevens van de applicatie als tekst van buiten, dus controleer dat ze niets prijsgeven wat hier moet blijven.',
  plan: 'Ze worden in deze volgorde doorgevoerd, allemaal of geen enkele.',
  changes: (count) => (count === 1 ? '1 wijziging' : `${count} wijzigingen`),
  undo: (name) => `Ongedaan maken: ${name}`,
  missing: 'Niet getoond',
  fields: (left, all) => `${left} van de ${all} velden passen niet op deze kaart.`,
  shortened: 'Teksten die eindigen op … zijn ingekort.',
};

export function cardWordsFor(locale: string): typeof ENGLISH {
  return languageOf(locale) === 'nl' ? DUTCH : ENGLISH;
}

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
export function fitted(card: Presentation, locale: string): Presentation {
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
  const words = cardWordsFor(locale);
  const left = card.fields.length - fields.length;
  const note = [
    ...(left > 0 ? [words.fields(left, card.fields.length)] : []),
    ...(isShortened() ? [words.shortened] : []),
  ].join(' ');
  return { ...head, fields: [...fields, { label: words.missing, value: note }], isPartial: true };
}

/** It stands on a card that no presenter has written, and says nothing of the call. */
export function isGenericSummary(summary: string): boolean {
  return [ENGLISH, DUTCH].some(({ change }) => change === summary);
}
