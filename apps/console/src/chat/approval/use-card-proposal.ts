import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { Approval, Proposal } from 'nest-assistant/client';
import { isUnderWay, POLL_UNDER_WAY_MS, WORK } from '../../shell/agent-work';
import { useChatStore } from '../state/chat-context';
import { outcomeAfterLeaving } from './history';

/** The assistant is not told when the application changes an object, so it has to be asked. */
const POLL_WAITING_MS = 15_000;

interface Options {
  enabled: boolean;
  /** What the caller knows of it. It is read again when that changes. */
  status?: Approval['status'];
}

/** What a message does not say of a proposal: its story, its undo, and whether it is out of date. */
export function useCardProposal(id: string, { enabled, status }: Options) {
  const { client } = useChatStore();
  return useQuery({
    queryKey: [WORK, 'card', id, status],
    queryFn: ({ signal }) => client.approvals.get(id, { signal }),
    enabled,
    staleTime: POLL_WAITING_MS,
    gcTime: 0,
    placeholderData: status && keepPreviousData,
    // A message follows its own call to the end, so only a proposal without one is asked often.
    refetchInterval: ({ state: { data } }) => {
      if (data && !status && isUnderWay(data)) return POLL_UNDER_WAY_MS;
      return (!data || isWaiting(data)) && POLL_WAITING_MS;
    },
  });
}

function isWaiting(proposal: Proposal): boolean {
  if (proposal.replacedBy?.how === 'left') return !outcomeAfterLeaving(proposal);
  return ['pending', 'awaiting-application', 'execution-unknown'].includes(proposal.status);
}
