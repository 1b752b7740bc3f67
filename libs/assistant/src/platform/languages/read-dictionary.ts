import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { ENGLISH, isText, parametersOf, placeholdersIn, type TextGroup } from '../../texts.js';
import { isRecord } from '../json.js';
import { languageTagOf } from './language-tags.js';

const PLURAL_FORMS = ['zero', 'one', 'two', 'few', 'many', 'other'];

const aboutSchema = z.strictObject({
  name: z.string().min(1).optional(),
  direction: z.enum(['ltr', 'rtl']).optional(),
  isModelTranslated: z.boolean().optional(),
});

export interface ReadDictionary {
  about: z.infer<typeof aboutSchema>;
  /** Only those that can be shown. */
  texts: TextGroup;
  /** What was left out, and why. */
  faults: string[];
}

/** An object, or a JSON file as `textFile()` names it. */
export const dictionarySchema = z
  .custom<Record<string, unknown>>(isRecord, 'must be a dictionary or textFile(path)')
  .transform((source, context) =>
    'textFile' in source ? readFile(source.textFile as string | URL, context) : source,
  )
  .pipe(z.looseObject({ language: aboutSchema.default({}) }))
  .transform(({ language, ...given }): ReadDictionary => {
    const faults: string[] = [];
    return { about: language, texts: usableGroup(given, ENGLISH, '', faults), faults };
  });

export const dictionariesSchema = z
  .record(z.string(), dictionarySchema)
  .transform((given, context) => {
    const byTag = new Map<string, ReadDictionary>();
    for (const [key, dictionary] of Object.entries(given)) {
      const tag = languageTagOf(key);
      if (tag !== undefined && !byTag.has(tag)) byTag.set(tag, dictionary);
      else {
        const message = tag
          ? `is a second dictionary for ${tag}`
          : 'must be named by a language tag, such as it or pt-BR';
        context.addIssue({ code: 'custom', path: [key], message });
      }
    }
    return byTag;
  })
  .optional();

function readFile(path: string | URL, context: z.RefinementCtx): Record<string, unknown> {
  try {
    // The decoder drops a byte order mark.
    return JSON.parse(
      new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path)),
    ) as Record<string, unknown>;
  } catch (error) {
    context.addIssue(
      `cannot read ${path.toString()} as JSON in UTF-8: ${(error as Error).message}`,
    );
    return z.NEVER;
  }
}

/** Tools for translators leave a text empty until it is done. */
function isUntranslated(value: unknown): boolean {
  return value === '' || value === null || value === undefined;
}

function usableGroup(
  given: Record<string, unknown>,
  english: TextGroup,
  prefix: string,
  faults: string[],
): TextGroup {
  const usable: Record<string, string | TextGroup> = {};
  for (const [key, value] of Object.entries(given)) {
    const original = Object.hasOwn(english, key) ? english[key] : undefined;
    const place = prefix + key;
    if (original === undefined) faults.push(`${place} is not a key of this release`);
    else if (isUntranslated(value)) continue;
    else if (isText(original)) {
      const text = isRecord(value)
        ? Object.fromEntries(Object.entries(value).filter(([, form]) => !isUntranslated(form)))
        : value;
      if (isRecord(text) && Object.keys(text).length === 0) continue;
      const fault = faultOf(text, parametersOf(original));
      if (fault) faults.push(`${place} ${fault}`);
      else usable[key] = text as string | TextGroup;
    } else if (isRecord(value)) usable[key] = usableGroup(value, original, `${place}.`, faults);
    else faults.push(`${place} must be a group of texts`);
  }
  return usable;
}

function faultOf(text: unknown, parameters: string[]): string | undefined {
  if (isRecord(text)) {
    if (!parameters.includes('count')) return 'counts nothing, so it must be a plain text';
    const stray = Object.keys(text).find((form) => !PLURAL_FORMS.includes(form));
    if (stray !== undefined)
      return `has the plural form "${stray}", which is not one of ${PLURAL_FORMS.join(', ')}`;
    if (!('other' in text)) return 'needs the plural form "other"';
  }
  const forms = isRecord(text) ? Object.values(text) : [text];
  if (!forms.every((form) => typeof form === 'string')) return 'must be a text';
  const unknown = forms.flatMap(placeholdersIn).find((name) => !parameters.includes(name));
  if (unknown === undefined) return undefined;
  const offered = parameters.map((name) => `{${name}}`).join(', ');
  return `has the placeholder {${unknown}}, but takes ${offered ? `only ${offered}` : 'none'}`;
}
