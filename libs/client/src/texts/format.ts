import type { Layer, TextGroup } from './served-dictionary.js';

/** English needs these two forms, so they tell a text with plural forms from a group of texts. */
interface EnglishPlural {
  one: string;
  other: string;
}

type ValuesOf<Text> = Text extends `${string}{${infer Name}}${infer Rest}`
  ? [Name extends 'count' ? number : string | number, ...ValuesOf<Rest>]
  : [];

type CountedValuesOf<Text> = Text extends `${string}{count}${string}`
  ? ValuesOf<Text>
  : [number, ...ValuesOf<Text>];

/** A text with placeholders is a function, which takes their values in their English order. */
export type Readable<English> = English extends EnglishPlural
  ? (...values: CountedValuesOf<English['other']>) => string
  : English extends `${string}{${string}}${string}`
    ? (...values: ValuesOf<English>) => string
    : English extends string
      ? string
      : { [Key in keyof English]: Readable<English[Key]> };

export interface Wording {
  layers: readonly Layer[];
  locale: string;
  /** Keeps an inserted name from changing the order of the sentence around it. */
  isolate?: (value: string) => string;
}

const PLACEHOLDER = /\{([^{}]*)\}/g;

export function isText(
  english: string | TextGroup,
): english is string | (TextGroup & EnglishPlural) {
  return typeof english === 'string' || ('one' in english && 'other' in english);
}

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** The placeholders that any translation of this text may use. */
export function parametersOf(english: string | EnglishPlural): string[] {
  if (typeof english === 'string') return placeholdersIn(english);
  const names = placeholdersIn(english.other);
  return names.includes('count') ? names : ['count', ...names];
}

export function layersBelow(layers: readonly Layer[], key: string): Layer[] {
  return layers.flatMap(({ language, texts }) =>
    texts[key] ? [{ language, texts: texts[key] as TextGroup }] : [],
  );
}

/** The texts of `english`, each in the words of the first layer that has it. */
export function readable<English extends TextGroup>(
  english: English,
  wording: Wording,
): Readable<English> {
  const entries = Object.entries(english).map(([key, original = '']) => {
    const layers = layersBelow(wording.layers, key);
    if (!isText(original)) return [key, readable(original, { ...wording, layers })];
    const { language = 'en', texts: text = original } = layers[0] ?? {};
    const names = parametersOf(original);
    if (names.length > 0) return [key, filler(text, language, names, wording)];
    return [key, inOwnOrder(text as string, language, wording)];
  });
  return Object.fromEntries(entries) as Readable<English>;
}

/** On a mirrored screen, the full stop of an English sentence would go to its front. */
function inOwnOrder(text: string, language: string, { isolate = String }: Wording): string {
  return language === 'en' && /[.?:…]$/.test(text) ? isolate(text) : text;
}

function filler(text: string | TextGroup, language: string, names: string[], wording: Wording) {
  const { locale, isolate = String } = wording;
  return (...values: (string | number)[]): string => {
    const valueOf = (name: string): string | number => values[names.indexOf(name)] ?? '';
    const form =
      typeof text === 'string'
        ? text
        : ((text[new Intl.PluralRules(language).select(Number(valueOf('count')))] ??
            text.other) as string);
    return inOwnOrder(form, language, wording).replace(
      PLACEHOLDER,
      (_placeholder, name: string) => {
        const value = valueOf(name);
        return typeof value === 'number' ? value.toLocaleString(locale) : isolate(value);
      },
    );
  };
}
