import { QueryClientProvider } from '@tanstack/react-query';
import { createContext, use, type ReactNode } from 'react';
import type { ChatStore } from './chat-store';

const ChatContext = createContext<ChatStore | null>(null);

/** All that the chat's components need around them. They know no router and no page. */
export function ChatProvider({ store, children }: { store: ChatStore; children: ReactNode }) {
  return (
    <QueryClientProvider client={store.queries}>
      <ChatContext value={store}>{children}</ChatContext>
    </QueryClientProvider>
  );
}

export function useChatStore(): ChatStore {
  const store = use(ChatContext);
  if (!store) throw new Error('Chat components need a ChatProvider around them.');
  return store;
}
