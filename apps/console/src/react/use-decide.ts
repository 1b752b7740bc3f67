import type { Decision, Proposal } from 'nest-assistant/client';
import { useCallback } from 'react';
import { useChatStore } from '../chat/state/chat-context';
import { decide } from '../inbox/proposal/decide';
import { refreshWork } from '../shell/agent-work';

export function useDecide() {
  const store = useChatStore();
  return useCallback(
    async (proposal: Proposal, decision: Decision) => {
      // A refusal usually means that the proposal has changed too.
      await decide(store, proposal, decision).finally(() => refreshWork(store.queries));
    },
    [store],
  );
}
