import { ENGLISH, readable } from '../../texts.js';
import { cardSchema, fitted } from './card.js';

const english = readable(ENGLISH.server.cards, { layers: [], locale: 'en' });

function cardOf(count: number, value = 'short') {
  const fields = Array.from({ length: count }, (_, index) => ({ label: `Field ${index}`, value }));
  return { toolDisplayName: 'Pay', summary: 'Pay an invoice.', fields };
}

describe('a card', () => {
  it('is left as it is if it fits', () => {
    const card = cardOf(30);
    expect(fitted(card, english)).toBe(card);
  });

  it('keeps its first fields, and says how many are missing', () => {
    const card = cardOf(31);
    const note = { label: 'Not shown', value: '2 of 31 fields do not fit on this card.' };
    expect(fitted(card, english)).toEqual({
      ...card,
      fields: [...card.fields.slice(0, 29), note],
      isPartial: true,
    });
  });

  it("says in the reader's language that a text is shortened", () => {
    const words = { ...english, missing: 'Niet getoond', shortened: 'Ingekort.' };
    const { fields, isPartial } = fitted(cardOf(1, 'x'.repeat(5000)), words);
    expect(isPartial).toBe(true);
    expect(fields).toEqual([
      { label: 'Field 0', value: expect.stringMatching(/^x{3999,4000}…$/) },
      { label: 'Niet getoond', value: 'Ingekort.' },
    ]);
  });

  it('stays within its size, note included', () => {
    const card = fitted(cardOf(10, 'x'.repeat(3000)), english);
    expect(JSON.stringify(card).length).toBeLessThanOrEqual(16_000);
    expect(card.fields.at(-1)?.value).toBe('5 of 10 fields do not fit on this card.');
  });

  it('shows numbers, flags, times and empty values as text', () => {
    const fields = [12, false, new Date(0), null].map((value) => ({ label: 'Field', value }));
    const card = cardSchema.parse({ ...cardOf(0), fields });
    expect(card.fields.map(({ value }) => value)).toEqual([
      '12',
      'false',
      '1970-01-01T00:00:00.000Z',
      '',
    ]);
  });
});
