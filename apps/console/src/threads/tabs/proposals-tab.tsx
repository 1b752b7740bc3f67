import { ListChecks } from 'lucide-react';
import { useChatStore } from '../../chat/state/chat-context';
import { useWorkPages } from '../../shell/use-work-pages';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { ShowMore } from '../../ui/show-more';
import { useThreadTexts } from '../texts';
import { useThread } from '../thread-context';
import { TabPanel } from './tab-panel';
import { ThreadProposal } from './thread-proposal';

export function ProposalsTab() {
  const texts = useThreadTexts();
  const { client } = useChatStore();
  const { id } = useThread();
  const { items = [], query } = useWorkPages(
    ['proposals', id],
    (page, options) => client.threads.proposals(id, page, options),
    ({ approvalId }) => approvalId,
  );
  return (
    <TabPanel label={texts.tabs.proposals}>
      <LoadState query={query} />
      {items.map((proposal) => (
        <ThreadProposal key={proposal.approvalId} proposal={proposal} />
      ))}
      {query.isSuccess && items.length === 0 && (
        <Placeholder
          icon={ListChecks}
          title={texts.proposals.emptyTitle}
          text={texts.proposals.emptyText}
        />
      )}
      <ShowMore query={query} />
    </TabPanel>
  );
}
