import { Injectable, Logger } from '@nestjs/common';
import {
  ENGLISH,
  type LanguageChoice,
  type Layer,
  layersBelow,
  type Readable,
  readable,
  type ServedDictionary,
} from '../../texts.js';
import type { Caller } from '../actor.js';
import { Lifecycle } from '../lifecycle.service.js';
import { languageOf } from '../localized.js';
import { OptionReader } from '../options/option-reader.service.js';
import { Settings } from '../options/settings.service.js';
import { closestTo, isRightToLeft, languageTagOf, ownNameOf } from './language-tags.js';
import { dictionariesSchema, dictionarySchema, type ReadDictionary } from './read-dictionary.js';

/** Each is a file in `libs/languages`. */
export const SHIPPED_LANGUAGES = ['de', 'es', 'fr', 'nl'];

const ALWAYS_EXPECTED = ['en', 'nl'];

export type ServerTexts = Readable<typeof ENGLISH.server>;

const shipped = new Map<string, ReadDictionary>();

function shippedFor(tag: string): ReadDictionary | undefined {
  if (SHIPPED_LANGUAGES.includes(tag) && !shipped.has(tag)) {
    const textFile = new URL(`../../../../languages/${tag}.json`, import.meta.url);
    shipped.set(tag, dictionarySchema.parse({ textFile }));
  }
  return shipped.get(tag);
}

/** The library's dictionaries, with the host's over them. */
@Injectable()
export class Languages {
  /** What `Accept-Language` chooses among, with the default first. */
  readonly locales: string[];
  /** Every language that has a dictionary. */
  private readonly tags: readonly string[];
  /** The shipped languages that the host has not said it expects. */
  private readonly unexpected: string[];
  private readonly ofHost: ReadonlyMap<string, ReadDictionary>;
  private readonly serverTexts = new Map<string, ServerTexts>();
  private choices?: LanguageChoice[];

  constructor(options: OptionReader, settings: Settings, lifecycle: Lifecycle) {
    this.ofHost = options.read('dictionaries', dictionariesSchema) ?? new Map();
    this.tags = [...new Set(['en', ...SHIPPED_LANGUAGES, ...this.ofHost.keys()])];
    const expected = [...settings.locales, ...ALWAYS_EXPECTED, ...this.ofHost.keys()];
    this.unexpected = SHIPPED_LANGUAGES.filter((tag) => !expected.map(languageOf).includes(tag));
    this.locales = [...expected, ...this.unexpected];
    lifecycle.on('check', () => this.warnOfFaults());
  }

  /**
   * The host's code may look its texts up by locale, so it gets its default in place of a language that
   * only the library speaks. On a channel of its own, the host has chosen the locale itself.
   */
  localeForHost({ locale, channel }: Pick<Caller, 'locale' | 'channel'>): string {
    const isUnexpected = this.unexpected.includes(locale) && ['web', 'mcp'].includes(channel);
    return isUnexpected ? (this.locales[0] ?? 'en') : locale;
  }

  /** The first of `wanted` that has a dictionary, or else English. */
  choose(wanted: readonly string[]): Pick<ServedDictionary, 'language' | 'locale'> {
    const tags = wanted.flatMap((text) => languageTagOf(text) ?? []);
    const [language = 'en'] = tags.flatMap((tag) => closestTo(tag, this.tags));
    // Someone who chose German, in a Swiss browser, expects Swiss numbers.
    const regional = [language, ...tags].find(
      (tag) => new Intl.Locale(tag).region && closestTo(tag, [language]).length > 0,
    );
    return { language, locale: regional ?? language };
  }

  dictionaryOf(language: string): Pick<ServedDictionary, 'direction' | 'layers' | 'available'> {
    const direction = this.aboutOf(language).direction ?? (isRightToLeft(language) ? 'rtl' : 'ltr');
    this.choices ??= this.tags.map((tag) => ({
      tag,
      name: this.sourcesOf([tag]).find(({ about }) => about.name)?.about.name ?? ownNameOf(tag),
      isModelTranslated: this.aboutOf(tag).isModelTranslated ?? false,
    }));
    return { direction, layers: this.layersOf(language), available: this.choices };
  }

  serverTextsIn(locale: string): ServerTexts {
    return this.serverTextsOf(this.choose([locale]).language);
  }

  /** One of the server's texts, by language and with English first. */
  inEach<Text>(pick: (texts: ServerTexts) => Text): Record<string, Text> {
    return Object.fromEntries(this.tags.map((tag) => [tag, pick(this.serverTextsOf(tag))]));
  }

  /** `undefined` for a tool that is not one of the library's own. */
  namesOfTool(toolId: string): Record<string, string> | undefined {
    if (!Object.hasOwn(ENGLISH.server.tools, toolId)) return undefined;
    return this.inEach(({ tools }) => tools[toolId as keyof typeof tools]);
  }

  private serverTextsOf(language: string): ServerTexts {
    const texts =
      this.serverTexts.get(language) ??
      readable(ENGLISH.server, {
        layers: layersBelow(this.layersOf(language), 'server'),
        locale: language,
      });
    this.serverTexts.set(language, texts);
    return texts;
  }

  private layersOf(language: string): Layer[] {
    const tags = new Set([...this.lineOf(language), 'en']);
    return this.sourcesOf([...tags]).map(({ language, texts }) => ({ language, texts }));
  }

  private aboutOf(language: string): ReadDictionary['about'] {
    const sources = this.sourcesOf(this.lineOf(language));
    return sources.reduce((nearer, { about }) => ({ ...about, ...nearer }), {});
  }

  /** A regional dictionary builds on the general one, and never on that of another region. */
  private lineOf(language: string): string[] {
    return closestTo(language, this.tags).filter(
      (tag) => tag === language || !new Intl.Locale(tag).region,
    );
  }

  private sourcesOf(tags: string[]): (ReadDictionary & { language: string })[] {
    return tags.flatMap((language) =>
      [this.ofHost.get(language), shippedFor(language)].flatMap((source) =>
        source ? [{ ...source, language }] : [],
      ),
    );
  }

  /** An upgrade may drop a key or a placeholder, and that must not keep the host from starting. */
  private warnOfFaults(): void {
    for (const [tag, { faults }] of this.ofHost) {
      if (faults.length === 0) continue;
      const list = faults.map((fault) => `\n  - ${fault}`).join('');
      new Logger('Assistant').warn(
        `These texts of dictionaries.${tag} are not used. Compare them with nest-assistant/languages/en.json:${list}`,
      );
    }
  }
}
