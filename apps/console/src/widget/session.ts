import type { AssistantClientOptions } from 'nest-assistant/client';
import { ChatStore } from '../chat/state/chat-store';
import { Drafts } from '../chat/state/drafts';
import { createQueryClient } from '../chat/state/query-client';
import { followWork } from '../shell/agent-work';
import { tabStorage } from '../shell/browser-storage';
import { ConsoleClient } from '../shell/console-client';
import { PageWatcher } from './page-watcher';
import type { AssistantChatElement } from './public-types';

/** One element's state towards one server. */
export interface Session {
  baseUrl: string;
  store: ChatStore;
  page: PageWatcher;
  /** It is kept with the tab, so that a reload goes on in the same chat. */
  openChatId: () => string | undefined;
  rememberOpenChat: (id: string | undefined) => void;
  retryFailedQueries: () => void;
}

export function createSession(
  element: AssistantChatElement,
  baseUrl: string,
  displayLocale: () => string,
): Session {
  // A framework hands over new options with every render, so each request reads the latest.
  const current = (name: Exclude<keyof AssistantClientOptions, 'fetch'>) => {
    const value = element.options?.[name];
    return typeof value === 'function' ? value() : value;
  };
  const client = new ConsoleClient({
    baseUrl,
    token: () => current('token'),
    activeDivisionId: () => current('activeDivisionId'),
    locale: async () => (await current('locale')) ?? displayLocale(),
    fetch: (url, init, send) => (element.options?.fetch ?? send ?? fetch)(url, init, send),
  });
  const page = new PageWatcher(element, (place) => store.messages.goTo(place));
  const store: ChatStore = new ChatStore(client, createQueryClient(), new Drafts(tabStorage), {
    baseUrl,
    name: () => `widget#${element.id}`,
    actions: () => (element.isConnected ? (element.pageActions ?? {}) : undefined),
    context: () => page.look(),
    onTurnEnd(conversationId) {
      const event = { detail: { conversationId }, bubbles: true, composed: true };
      element.dispatchEvent(new CustomEvent('assistant-turn-end', event));
    },
  });
  client.onHubOpened = (hub) => followWork(hub, store);

  const key = `nest-assistant.widget.${baseUrl}#${element.id}`;
  let openChatId = tabStorage.getItem(key) ?? undefined;
  return {
    baseUrl,
    store,
    page,
    openChatId: () => openChatId,
    rememberOpenChat(id) {
      openChatId = id;
      if (id) tabStorage.setItem(key, id);
      else tabStorage.removeItem(key);
    },
    retryFailedQueries() {
      void store.queries.invalidateQueries({ predicate: ({ state }) => state.status === 'error' });
    },
  };
}
