import { useMutation } from '@tanstack/react-query';
import type { Conversation } from 'nest-assistant/client';
import { useEffect, useState } from 'react';
import { useConversationActions } from './state/use-conversation-actions';

/** The message that a search has found. Each new object leads there again. */
export interface Found {
  messageId: string;
  /** As it is written there. */
  word?: string;
}

/** Where the word first is in a drawn message, apart from its calls, which are not searched. */
export function rangeOf(word: string, message: HTMLElement): Range | undefined {
  const texts = document.createTreeWalker(message, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const start = text.nodeValue?.indexOf(word) ?? -1;
    if (start < 0 || text.parentElement?.closest('details, .display')) continue;
    const range = new Range();
    range.setStart(text, start);
    range.setEnd(text, start + word.length);
    return range;
  }
  return undefined;
}

/** Loads earlier pages until the message is in the transcript, and then calls `show`, once. */
export function useFoundMessage(
  conversation: Conversation,
  found: Found | undefined,
  show: () => void,
) {
  const actions = useConversationActions(conversation.id);
  const [settled, setSettled] = useState<Found>();
  const older = useMutation({ mutationFn: () => actions.loadOlder() });
  const { mutate: loadOlder, isPending, error } = older;
  const isSought = found !== undefined && found !== settled;
  const isLoaded = isSought && conversation.messages.some(({ id }) => id === found.messageId);
  const isAbsent = isSought && !isLoaded;
  const isLoading = isAbsent && conversation.hasOlderMessages && !error;
  const firstId = conversation.messages[0]?.id;

  useEffect(() => {
    if (isLoading && !isPending) loadOlder();
  }, [isLoading, isPending, loadOlder, firstId]);
  useEffect(() => {
    if (!isLoaded) return;
    show();
    setSettled(found);
  }, [isLoaded, found, show]);

  return {
    isLoading,
    isGone: isAbsent && !conversation.hasOlderMessages,
    error: isAbsent ? error : null,
    tryAgain: older.reset,
    giveUp: () => setSettled(found),
  };
}
