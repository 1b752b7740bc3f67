import type { Proposal } from 'nest-assistant/client';
import { useState } from 'react';

/** The most that the server decides in one request. */
export const MAX_SELECTED = 50;

export type Selection = ReturnType<typeof useSelection>;

/** A proposal that leaves the list leaves the selection, and one that arrives is never in it. */
export function useSelection(items: Proposal[]) {
  const [ids, setIds] = useState<string[]>([]);
  const has = ({ approvalId }: Proposal) => ids.includes(approvalId);
  const chosen = items.filter(has);
  const choose = (proposals: Proposal[]) =>
    setIds(proposals.slice(0, MAX_SELECTED).map(({ approvalId }) => approvalId));
  return {
    chosen,
    has,
    isComplete: chosen.length === Math.min(items.length, MAX_SELECTED),
    toggle: (proposal: Proposal) =>
      choose(
        has(proposal)
          ? chosen.filter(({ approvalId }) => approvalId !== proposal.approvalId)
          : [...chosen, proposal],
      ),
    selectAll: () => choose(items),
    clear: () => choose([]),
  };
}
