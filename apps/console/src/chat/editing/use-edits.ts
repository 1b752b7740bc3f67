import type { Conversation, Message } from 'nest-assistant/client';
import { useCallback, useEffect } from 'react';
import { textOf } from '../message-text';
import { useChatStore } from '../state/chat-context';
import { useDraft } from '../state/use-draft';

type Edits = Partial<Record<string, { text: string; sequence: number }>>;

export const editsKey = (conversationId: string) => `message-edits.${conversationId}`;

const parse = (draft: string) => JSON.parse(draft || '{}') as Edits;

/** The open edits of a conversation, by their message's id. They outlast a failure and a reload. */
export function useEdits({ id, messages, hasOlderMessages }: Conversation) {
  const { drafts, messages: unsent } = useChatStore();
  const [draft] = useDraft(editsKey(id));

  /** Without a text, it closes the edit. */
  const setEdit = useCallback(
    ({ id: messageId, sequence }: Pick<Message, 'id' | 'sequence'>, text?: string) => {
      const edits = parse(drafts.get(editsKey(id)));
      edits[messageId] = text === undefined ? undefined : { text, sequence };
      drafts.set(editsKey(id), Object.values(edits).some(Boolean) ? JSON.stringify(edits) : '');
    },
    [drafts, id],
  );

  // When a message goes, its edit has either arrived, or another has replaced it first. The words
  // then move to the field for new messages.
  useEffect(() => {
    for (const [messageId, edit] of Object.entries(parse(drafts.get(editsKey(id))))) {
      if (!edit || messages.some((message) => message.id === messageId)) continue;
      if (hasOlderMessages && edit.sequence < (messages[0]?.sequence ?? 0)) continue;
      const text = edit.text.trim();
      if (!messages.some((message) => message.role === 'user' && textOf(message) === text))
        unsent.set(id, [unsent.get(id), text].filter(Boolean).join('\n\n'));
      setEdit({ id: messageId, ...edit });
    }
  }, [drafts, unsent, id, messages, hasOlderMessages, setEdit]);

  return { edits: parse(draft), setEdit };
}
