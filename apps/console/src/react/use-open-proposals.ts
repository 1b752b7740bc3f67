import { useQuery } from '@tanstack/react-query';
import { useMemo } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { isUnderWay, POLL_UNDER_WAY_MS, WORK } from '../shell/agent-work';
import { isDenied, loadingOf } from './loading';
import { useDecide } from './use-decide';

/** The hub reaches only a subject's members, and a host need not name any. */
const POLL_MS = 5_000;

interface Options {
  enabled?: boolean;
  pollMs?: number;
}

export function useOpenProposals(
  type: string,
  id: string,
  { enabled = true, pollMs = POLL_MS }: Options = {},
) {
  const { client } = useChatStore();
  const query = useQuery({
    queryKey: [WORK, 'subject', type, id],
    queryFn: ({ signal }) => client.subjects.work(type, id, { signal }),
    enabled,
    refetchInterval: ({ state: { data } }) =>
      data?.agents.some(({ proposals }) => proposals.some(isUnderWay)) ? POLL_UNDER_WAY_MS : pollMs,
  });
  const work = isDenied(query.error) ? undefined : query.data;
  const lists = useMemo(() => {
    const agents = work?.agents ?? [];
    const proposals = agents.flatMap((agent) => agent.proposals);
    return { agents, proposals: proposals.sort((a, b) => a.expiresAt.localeCompare(b.expiresAt)) };
  }, [work]);
  return { ...loadingOf(query), ...lists, role: work?.role, decide: useDecide() };
}
