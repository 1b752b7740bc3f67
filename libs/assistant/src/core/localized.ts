import { z } from 'zod';

/** One text for every language, or a text per locale. */
export type Localized = string | Readonly<Record<string, string>>;

export const localizedSchema = z.union([
  z.string().min(1),
  z.record(z.string(), z.string().min(1)),
]);

export function languageOf(locale: string): string {
  return locale.replace(/-.*/, '').toLowerCase();
}

export function localize(text: Localized, locale: string): string | undefined {
  if (typeof text === 'string') return text;
  return text[locale] ?? text[languageOf(locale)] ?? Object.values(text)[0];
}
