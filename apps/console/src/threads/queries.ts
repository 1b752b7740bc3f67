import { useQuery } from '@tanstack/react-query';
import type { ThreadKey } from 'nest-assistant/client';
import { useLocation } from 'react-router';
import { useChatStore } from '../chat/state/chat-context';
import { useTexts } from '../i18n/texts';
import { useWorkPollMs, WORK } from '../shell/agent-work';

export function useSubjectTypes() {
  const { client } = useChatStore();
  return useQuery({
    queryKey: ['subject-types', useTexts().locale],
    queryFn: ({ signal }) => client.subjects.types({ signal }),
    staleTime: Infinity,
  });
}

export function useSubjectWork(type: string, id: string) {
  const { client } = useChatStore();
  return useQuery({
    queryKey: [WORK, 'subject', type, id, useTexts().locale],
    queryFn: ({ signal }) => client.subjects.work(type, id, { signal }),
    refetchInterval: useWorkPollMs(),
  });
}

export function useThreadLookup(key: ThreadKey) {
  const { client } = useChatStore();
  return useQuery({
    queryKey: [WORK, 'thread', key],
    queryFn: ({ signal }) => client.threads.find(key, { signal }),
    refetchInterval: useWorkPollMs(),
  });
}

/** A thread knows its subject's name. Without one, the link that led here may have passed it on. */
export function useSubjectName(subjectId: string, threadId: string | null | undefined): string {
  const { client } = useChatStore();
  const passed: unknown = useLocation().state;
  const { data } = useQuery({
    queryKey: ['subject-name', threadId],
    queryFn: ({ signal }) => client.getConversation(threadId ?? '', { before: 1 }, { signal }),
    enabled: Boolean(threadId),
  });
  return data?.thread?.subjectDisplayName ?? (typeof passed === 'string' ? passed : subjectId);
}
