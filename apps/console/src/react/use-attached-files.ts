import { useMemo } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { useAttachments } from '../chat/state/use-draft';
import type { AttachedFiles } from './public-types';

export function useAttachedFiles(conversationId: string | undefined): AttachedFiles {
  const { attachments } = useChatStore();
  const items = useAttachments(conversationId);
  return useMemo(
    () => ({
      // Copies, since the store changes its own in place and a memoized view would miss that.
      files: items.map(({ id, file, status, progress, error }) => ({
        ...{ id, file, status, progress },
        error: status === 'refused' ? error : undefined,
      })),
      add: (files) => attachments.add(conversationId, [...files]),
      remove: (file) =>
        attachments.remove(
          conversationId,
          items.filter(({ id }) => id === file.id),
        ),
    }),
    [attachments, conversationId, items],
  );
}
