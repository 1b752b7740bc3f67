import { createContext, useContext } from 'react';
import { chat } from '../../../../libs/client/src/texts/english/chat';
import { layersBelow, readable, type Readable } from '../../../../libs/client/src/texts/format';
import type {
  ServedDictionary,
  TextGroup,
} from '../../../../libs/client/src/texts/served-dictionary';

export type Texts = Readable<typeof chat> & ServedDictionary;

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

function wordingOf({ layers, locale, direction }: ServedDictionary) {
  const isolate = (value: string) =>
    direction === 'rtl' || RIGHT_TO_LEFT.test(value) ? `\u2068${value}\u2069` : value;
  return { layers, locale, isolate };
}

export function textsOf(dictionary: ServedDictionary): Texts {
  return { ...readable(chat, wordingOf(dictionary)), ...dictionary };
}

/** What is shown when the server gives no dictionary. */
export const ENGLISH = textsOf({
  language: 'en',
  locale: 'en',
  direction: 'ltr',
  layers: [],
  available: [{ tag: 'en', name: 'English', isModelTranslated: false }],
});

export const TextsContext = createContext(ENGLISH);

export function useTexts(): Texts {
  return useContext(TextsContext);
}

/** Makes the hook for an area whose English loads with that area, and not with the chat. */
export function areaTexts<English extends TextGroup>(
  area: string,
  english: English,
): () => Readable<English> {
  const made = new WeakMap<Texts, Readable<English>>();
  return function useAreaTexts() {
    const texts = useTexts();
    const own =
      made.get(texts) ??
      readable(english, { ...wordingOf(texts), layers: layersBelow(texts.layers, area) });
    made.set(texts, own);
    return own;
  };
}
