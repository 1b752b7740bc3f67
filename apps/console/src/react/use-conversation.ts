import type { Message } from 'nest-assistant/client';
import { useCallback, useEffect, useRef, useState } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { hasCode } from '../chat/state/chat-store';
import { useConversationQuery } from '../chat/state/queries';
import { useConversationActions } from '../chat/state/use-conversation-actions';
import { loadingOf } from './loading';

const NONE: Message[] = [];

export function useConversation(id: string | undefined, { agentId }: { agentId?: string } = {}) {
  const query = useConversationQuery(id);
  const { send, isSending } = useSend(id, agentId);
  const isGone = hasCode(query.error, 'assistant-conversation-not-found');
  const conversation = isGone ? undefined : query.data;
  return {
    ...loadingOf(query),
    ...useConversationActions(id),
    isLoading: id !== undefined && query.isPending,
    conversation,
    messages: conversation?.messages ?? NONE,
    isBusy: isSending || (conversation?.status ?? 'idle') !== 'idle',
    send,
  };
}

function useSend(id: string | undefined, agentId: string | undefined) {
  const store = useChatStore();
  const onTheirWay = useRef(new Map<string, Promise<string | undefined>>());
  const [count, setCount] = useState(0);
  const isMounted = useRef(false);
  useEffect(() => {
    isMounted.current = true;
    return () => void (isMounted.current = false);
  }, []);

  const send = useCallback(
    /** `isDraft` is for the library's own composer, which keeps its text in the store. */
    async (text: string, { isDraft = false } = {}) => {
      const to = id ? { id } : agentId && { agentId };
      if (!to) throw new Error('useConversation needs an `id` or an `agentId` to send a message.');
      // The second half of a double click would make a second chat.
      const key = JSON.stringify([to, text]);
      const sending = onTheirWay.current.get(key) ?? store.send(to, { text, isDraft });
      setCount(onTheirWay.current.set(key, sending).size);
      try {
        const sentTo = await sending;
        // What was added while it was on its way goes along, unless the person has moved on.
        if (sentTo && !id && isMounted.current) store.moveDraft(undefined, sentTo);
        return sentTo;
      } finally {
        onTheirWay.current.delete(key);
        setCount(onTheirWay.current.size);
      }
    },
    [store, id, agentId],
  );
  return { send, isSending: count > 0 };
}
