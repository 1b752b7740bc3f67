import { useMemo } from 'react';
import type { ConversationActions } from '../../react/public-types';
import { useChatStore } from './chat-context';

export function useConversationActions(conversationId: string | undefined): ConversationActions {
  const store = useChatStore();
  return useMemo(() => {
    const withId = async (act: (id: string) => Promise<void>) => {
      if (!conversationId) throw new Error('There is no conversation yet: send a message first.');
      await act(conversationId);
    };
    return {
      stop: () => withId((id) => store.stop(id)),
      retry: () => withId((id) => store.retry(id)),
      edit: (message, text) => withId((id) => store.edit(id, message, text)),
      rate: (message, rating) => withId((id) => store.rate(id, message, rating)),
      decide: (approval, decision) => withId((id) => store.decide(id, approval, decision)),
      answer: (question, choice) => withId((id) => store.answer(id, question, choice)),
      loadOlder: (until) => withId((id) => store.loadOlder({ id }, until)),
    };
  }, [store, conversationId]);
}
