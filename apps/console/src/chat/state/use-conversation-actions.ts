import type { Approval, Decision, Message, Question, RatingRequest } from 'nest-assistant/client';
import { useMemo } from 'react';
import { useChatStore } from './chat-context';

export type ConversationActions = ReturnType<typeof useConversationActions>;

/** Each resolves once the server has agreed. They keep their identity, so memoized views can take them. */
export function useConversationActions(id: string) {
  const store = useChatStore();
  return useMemo(
    () => ({
      stop: () => store.stop(id),
      retry: () => store.retry(id),
      edit: (message: Message, text: string) => store.edit(id, message, text),
      rate: (message: Message, rating: RatingRequest | null) => store.rate(id, message, rating),
      decide: (approval: Approval, decision: Decision) => store.decide(id, approval, decision),
      answer: (question: Question, choice: string) => store.answer(id, question, choice),
      loadOlder: (until?: Pick<Message, 'sequence'>) => store.loadOlder({ id }, until),
    }),
    [store, id],
  );
}
