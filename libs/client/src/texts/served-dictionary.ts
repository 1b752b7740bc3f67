export type Direction = 'ltr' | 'rtl';

/** Texts by key, at any depth. A text with plural forms is a group too. */
export interface TextGroup {
  readonly [key: string]: string | TextGroup | undefined;
}

/** What one dictionary has, with the language whose plural rules apply to it. */
export interface Layer {
  language: string;
  texts: TextGroup;
}

export interface LanguageChoice {
  tag: string;
  /** In the language itself. */
  name: string;
  isModelTranslated: boolean;
}

export interface DictionaryQuery {
  /** Language tags, separated by commas, with the most wanted first. */
  languages: string;
  /** Only the console gets the texts of its own areas, such as the administration. */
  scope: 'console' | 'chat';
}

export interface ServedDictionary {
  language: string;
  /** For dates and numbers: the language, with the region that was asked for. */
  locale: string;
  direction: Direction;
  /** The first that has a text gives it. The library's English is in the bundles, and not here. */
  layers: Layer[];
  available: LanguageChoice[];
}
