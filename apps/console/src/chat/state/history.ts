import type { Conversation, Message } from 'nest-assistant/client';

/**
 * `recent`, preceded by the messages of `cached` that lead up to it. They are left out unless they
 * are known to, so that a transcript neither skips messages nor shows any that were replaced.
 */
export function joinHistory(cached: Conversation | undefined, recent: Conversation): Conversation {
  if (!cached || !recent.hasOlderMessages) return recent;
  const placeOf = (message?: Message) => cached.messages.findIndex(({ id }) => id === message?.id);
  const start = placeOf(recent.messages[0]);
  // An edit replaces all that follows it, so a message that still stands vouches for those before it.
  const standing = recent.messages.find(
    ({ role, isReplaced }) => role !== 'application' && !isReplaced,
  );
  if (start < 0 || (standing && placeOf(standing) < 0)) return recent;
  return withOlder({ ...cached, messages: cached.messages.slice(0, start) }, recent);
}

/** `older` is the page that ends where `recent` begins. */
export function withOlder(older: Conversation, recent: Conversation): Conversation {
  return {
    ...recent,
    messages: [...older.messages, ...recent.messages],
    hasOlderMessages: older.hasOlderMessages,
  };
}
