export type Translation<Texts> = {
  [Key in keyof Texts]?: Texts[Key] extends string | ((...values: never[]) => string)
    ? Texts[Key]
    : Translation<Texts[Key]>;
};

export function over<Texts extends object>(english: Texts, translation: Translation<Texts>): Texts {
  const own = translation as Record<string, object | undefined>;
  const entries = Object.entries(english).map(([key, text]: [string, unknown]) => [
    key,
    typeof text === 'object' ? over(text as object, own[key] ?? {}) : (own[key] ?? text),
  ]);
  return Object.fromEntries(entries) as Texts;
}
