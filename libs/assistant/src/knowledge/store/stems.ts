import { type Expression, expression } from '../../platform/index.js';

export const NO_STEMMING = 'simple';

/** NULL for a stop word. The subquery has the dictionary looked up once. */
export function stemOf(word: Expression<string>, language: string): Expression<string | null> {
  const dictionary = `pg_catalog.${language === NO_STEMMING ? language : `${language}_stem`}`;
  return expression`(ts_lexize((SELECT ${dictionary}::text::regdictionary), ${word}))[1] COLLATE "C"`;
}
