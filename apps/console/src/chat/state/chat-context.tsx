import { QueryClientProvider } from '@tanstack/react-query';
import { createContext, useContext, type ReactNode } from 'react';
import type { ChatStore } from './chat-store';

const ChatContext = createContext<ChatStore | null>(null);

/** All that the chat's components need around them. They know no router and no page. */
export function ChatProvider({ store, children }: { store: ChatStore; children: ReactNode }) {
  return (
    <QueryClientProvider client={store.queries}>
      <ChatContext.Provider value={store}>{children}</ChatContext.Provider>
    </QueryClientProvider>
  );
}

export function useChatStore(): ChatStore {
  const store = useContext(ChatContext);
  if (!store)
    throw new Error('The assistant’s hooks and card need an AssistantProvider around them.');
  return store;
}
