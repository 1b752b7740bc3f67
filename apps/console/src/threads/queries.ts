import { useQuery } from '@tanstack/react-query';
import type { ThreadKey } from 'nest-assistant/client';
import { useLocation } from 'react-router';
import { useChatStore } from '../chat/state/chat-context';
import { subjectNameOf } from '../i18n/subject-name';
import { useTexts } from '../i18n/texts';
import { useWorkPollMs, WORK } from '../shell/agent-work';

/**
 * The hub tells nobody that a role has ended or that an agent's state has changed, so the page that
 * shows a subject or a thread keeps asking.
 */
export const STANDING_POLL_MS = 3_000;

export function useSubjectTypes() {
  const { client } = useChatStore();
  return useQuery({
    queryKey: ['subject-types', useTexts().locale],
    queryFn: ({ signal }) => client.subjects.types({ signal }),
    staleTime: Infinity,
  });
}

export function useThreadLookup(key: ThreadKey, { isPage = false } = {}) {
  const { client } = useChatStore();
  const pollMs = useWorkPollMs();
  return useQuery({
    queryKey: [WORK, 'thread', key],
    queryFn: ({ signal }) => client.threads.find(key, { signal }),
    refetchInterval: isPage ? STANDING_POLL_MS : pollMs,
  });
}

/** A thread knows its subject's name. Without one, the link that led here may have passed it on. */
export function useSubjectName(
  subjectType: string,
  subjectId: string,
  threadId: string | null | undefined,
): string {
  const { client } = useChatStore();
  const passed: unknown = useLocation().state;
  const { data } = useQuery({
    queryKey: ['subject-name', threadId],
    queryFn: ({ signal }) => client.getConversation(threadId ?? '', { before: 1 }, { signal }),
    enabled: Boolean(threadId),
  });
  const subjectDisplayName =
    data?.thread?.subjectDisplayName ?? (typeof passed === 'string' ? passed : undefined);
  return subjectNameOf({ subjectType, subjectId, subjectDisplayName }, useTexts()) ?? subjectId;
}
