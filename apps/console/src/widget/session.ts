import type { ChatStore } from '../chat/state/chat-store';
import { createEmbeddedStore } from '../chat/state/embedded-store';
import { PageWatcher } from './page-watcher';
import type { AssistantChatElement } from './public-types';

/** One element's state towards one server. */
export interface Session {
  baseUrl: string;
  store: ChatStore;
  page: PageWatcher;
  /** It is kept with the person's drafts, so that a reload goes on in the same chat. */
  openChatId: () => string | undefined;
  rememberOpenChat: (id: string | undefined) => void;
  retryFailedQueries: () => void;
}

export function createSession(element: AssistantChatElement, baseUrl: string): Session {
  const page = new PageWatcher(element, (place) => store.messages.goTo(place));
  const store: ChatStore = createEmbeddedStore(baseUrl, () => element.options, {
    name: () => `widget#${element.id}`,
    actions: () => (element.isConnected ? (element.pageActions ?? {}) : undefined),
    context: () => page.look(),
    onTurnEnd(conversationId) {
      const event = { detail: { conversationId }, bubbles: true, composed: true };
      element.dispatchEvent(new CustomEvent('assistant-turn-end', event));
    },
  });

  const openChat = `widget.${baseUrl}#${element.id}`;
  return {
    baseUrl,
    store,
    page,
    openChatId: () => store.drafts.get(openChat) || undefined,
    rememberOpenChat: (id = '') => store.drafts.set(openChat, id),
    retryFailedQueries: () => store.retryFailedQueries(),
  };
}
