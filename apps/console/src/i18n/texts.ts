import { createContext, use } from 'react';
import { en, type Texts } from './en';
import { nl } from './nl';
import { over } from './translation';

const languages = [en, over(en, nl)];

/** In the first of the wanted languages that there is a translation for, or else in English. */
export function textsFor(languageTags: readonly string[]): Texts {
  const translations = languageTags.map((tag) =>
    languages.find(({ locale }) => locale === tag.toLowerCase().split('-')[0]),
  );
  return translations.find((texts) => texts !== undefined) ?? en;
}

export const TextsContext = createContext(en);

export function useTexts(): Texts {
  return use(TextsContext);
}
