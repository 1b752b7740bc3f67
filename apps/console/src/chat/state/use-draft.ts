import { useSyncExternalStore } from 'react';
import type { Attachment } from './attachments';
import { useChatStore } from './chat-context';

/** Text that outlives its form, a reload and a visit to the sign-in page. Clear it once it is sent. */
export function useDraft(key: string): [string, (text: string) => void] {
  const { drafts } = useChatStore();
  const text = useSyncExternalStore(drafts.subscribe, () => drafts.get(key));
  return [text, (next) => drafts.set(key, next)];
}

/** The unsent message of a conversation, or of the new chat. */
export function useMessageDraft(conversationId: string | undefined): string {
  const { drafts, messages } = useChatStore();
  return useSyncExternalStore(drafts.subscribe, () => messages.get(conversationId));
}

/** The unsent files of a conversation, or of the new chat. */
export function useAttachments(conversationId: string | undefined): Attachment[] {
  const { drafts, attachments } = useChatStore();
  const read = () => attachments.of(conversationId);
  return useSyncExternalStore(drafts.subscribe, read, read);
}
