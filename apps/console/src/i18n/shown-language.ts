import type { AssistantClient } from 'nest-assistant/client';

export const shownLanguages = new WeakMap<AssistantClient, string>();

/** For `Accept-Language`: the language on the screen, or the wanted ones until that is known. */
export function shownLanguage(client: AssistantClient): string | undefined {
  return shownLanguages.get(client);
}
