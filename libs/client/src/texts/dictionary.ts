import { admin } from './english/admin.js';
import { chat } from './english/chat.js';
import { connections } from './english/connections.js';
import { inbox } from './english/inbox.js';
import { server } from './english/server.js';
import { threads } from './english/threads.js';
import type { Direction } from './served-dictionary.js';

/** Every text. A screen imports its own area and not this, so that it carries no others. */
export const ENGLISH = { ...chat, inbox, threads, connections, admin, server };

type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

type Translation<English> = English extends
  { one: string; other: string } | `${string}{count}${string}`
  ? string | PluralForms
  : English extends string
    ? string
    : { [Key in keyof English]?: Translation<English[Key]> };

/**
 * The texts of one language, or some of them. `nest-assistant/languages/en.json` has them all.
 *
 * @example
 * const italian: Dictionary = {
 *   chat: { greeting: 'Come posso aiutarti?' },
 *   changes: { rows: { one: '{count} riga', other: '{count} righe' } },
 * };
 */
export type Dictionary = Translation<typeof ENGLISH> & {
  language?: {
    /** For the picker. By default, the language's own name for itself. */
    name?: string;
    /** By default, that of the language's script. */
    direction?: Direction;
    /** Marks it in the picker as written by a language model. */
    isModelTranslated?: boolean;
  };
};
