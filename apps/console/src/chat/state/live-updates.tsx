import { createContext, use, useEffect, useState, type ReactNode } from 'react';
import { useChatStore } from './chat-context';

const IsLiveContext = createContext(false);

/**
 * Keeps the chats inside it up to date. The hub only says that something has changed: the content
 * comes from a fetch or a turn's stream, so a missed event costs time and never text.
 */
export function LiveUpdates({ children }: { children: ReactNode }) {
  const store = useChatStore();
  const [isLive, setLive] = useState(false);

  useEffect(() => {
    const hub = store.client.openHub();
    hub.on('ConversationChanged', ({ conversationId }) => void store.catchUp(conversationId));
    hub.on('ConversationRemoved', ({ conversationId }) => void store.catchUp(conversationId));
    hub.on('disconnected', () => setLive(false));
    hub.on('connected', () => {
      setLive(true);
      void store.catchUp();
    });
    return () => hub.close();
  }, [store]);

  return <IsLiveContext value={isLive}>{children}</IsLiveContext>;
}

/** Whether changes announce themselves. When they do not, they have to be polled for. */
export function useIsLive(): boolean {
  return use(IsLiveContext);
}
