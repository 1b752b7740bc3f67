import type { Conversation } from 'nest-assistant/client';

/**
 * `recent`, preceded by the messages of `earlier` that lead up to it. With a gap between the two
 * they are left out, so that a transcript never silently skips messages.
 */
export function joinHistory(earlier: Conversation | undefined, recent: Conversation): Conversation {
  const first = recent.messages[0];
  if (!earlier || !first) return recent;
  const before = earlier.messages.filter((message) => message.sequence < first.sequence);
  if (before.at(-1)?.sequence !== first.sequence - 1) return recent;
  return {
    ...recent,
    messages: [...before, ...recent.messages],
    hasOlderMessages: earlier.hasOlderMessages,
  };
}
