import type { AssistantClientOptions } from 'nest-assistant/client';
import { shownLanguage } from '../../i18n/shown-language';
import { followWork } from '../../shell/agent-work';
import { tabStorage } from '../../shell/browser-storage';
import { ConsoleClient } from '../../shell/console-client';
import { ChatStore, type HostPage } from './chat-store';
import { Drafts } from './drafts';
import { createQueryClient } from './query-client';

/** The store of an element or a provider in a host's page. */
export function createEmbeddedStore(
  baseUrl: string,
  options: () => AssistantClientOptions | undefined,
  page?: Omit<HostPage, 'baseUrl'>,
): ChatStore {
  // A framework hands over new options with every render, so each request reads the latest.
  const current = (name: Exclude<keyof AssistantClientOptions, 'fetch'>) => {
    const value = options()?.[name];
    return typeof value === 'function' ? value() : value;
  };
  const client: ConsoleClient = new ConsoleClient({
    baseUrl,
    token: () => current('token'),
    activeDivisionId: () => current('activeDivisionId'),
    locale: async () => (await current('locale')) ?? shownLanguage(client),
    fetch: (url, init, send) => (options()?.fetch ?? send ?? fetch)(url, init, send),
  });
  const store = new ChatStore(
    client,
    createQueryClient(),
    new Drafts(tabStorage),
    page && { ...page, baseUrl },
  );
  client.onHubOpened = (hub) => followWork(hub, store);
  return store;
}
