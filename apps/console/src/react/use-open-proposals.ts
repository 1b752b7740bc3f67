import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { isUnderWay, POLL_UNDER_WAY_MS, useWorkPollMs, WORK } from '../shell/agent-work';
import { isDenied, loadingOf } from './loading';
import { useDecide } from './use-decide';

interface Options {
  enabled?: boolean;
  /** For a page of the console that has to notice what the hub does not tell. */
  pollMs?: number;
}

export function useOpenProposals(type: string, id: string, { enabled, pollMs }: Options = {}) {
  const { client } = useChatStore();
  const usualPollMs = useWorkPollMs();
  const query = useQuery({
    queryKey: [WORK, 'subject', type, id],
    queryFn: ({ signal }) => client.subjects.work(type, id, { signal }),
    enabled: enabled ?? true,
    refetchInterval: ({ state: { data } }) =>
      data?.agents.some(({ proposals }) => proposals.some(isUnderWay))
        ? POLL_UNDER_WAY_MS
        : (pollMs ?? usualPollMs),
  });
  const work = isDenied(query.error) ? undefined : query.data;
  const lists = useMemo(() => {
    const agents = work?.agents ?? [];
    const proposals = agents.flatMap((agent) => agent.proposals);
    return { agents, proposals: proposals.sort((a, b) => a.expiresAt.localeCompare(b.expiresAt)) };
  }, [work]);
  return { ...loadingOf(query), ...lists, role: work?.role, decide: useDecide() };
}
