import { createContext, useContext, useEffect, useState, type ReactNode } from 'react';
import { useChatStore } from './chat-context';

export const IsLiveContext = createContext(false);

interface Props {
  /** A socket is one person's, so it is opened anew when this changes. With `null` none is opened. */
  person?: string | null;
  children: ReactNode;
}

/**
 * Keeps the chats inside it up to date. The hub only says that something has changed: the content
 * comes from a fetch or a turn's stream, so a missed event costs time and never text.
 */
export function LiveUpdates({ person, children }: Props) {
  const store = useChatStore();
  const [isLive, setLive] = useState(false);

  useEffect(() => {
    if (person === null) return;
    const hub = store.client.openHub();
    hub.on('ConversationChanged', ({ conversationId }) => void store.catchUp(conversationId));
    hub.on('ConversationRemoved', ({ conversationId }) => void store.catchUp(conversationId));
    hub.on('disconnected', () => setLive(false));
    hub.on('connected', () => {
      setLive(true);
      void store.catchUp();
    });
    return () => {
      hub.close();
      setLive(false);
    };
  }, [store, person]);

  return <IsLiveContext.Provider value={isLive}>{children}</IsLiveContext.Provider>;
}

/** Whether changes announce themselves. When they do not, they have to be polled for. */
export function useIsLive(): boolean {
  return useContext(IsLiveContext);
}
