import { useChatStore } from '../chat/state/chat-context';
import { useWorkPages } from '../shell/use-work-pages';
import { isDenied, loadingOf } from './loading';
import type { InboxFilter } from './public-types';
import { useDecide } from './use-decide';

export function useInbox(filter: InboxFilter = {}) {
  const { client } = useChatStore();
  const pages = useWorkPages(
    ['inbox', filter],
    (page, options) => client.approvals.inbox({ ...filter, ...page }, options),
    ({ approvalId }) => approvalId,
  );
  const { items = [], total, query } = pages;
  const isShown = !isDenied(query.error);
  return {
    ...loadingOf(query),
    proposals: isShown ? items : [],
    total: isShown ? total : 0,
    hasMore: query.hasNextPage,
    loadMore: () => void query.fetchNextPage(),
    decide: useDecide(),
    /** For the console, whose keys walk through the list. */
    pages,
  };
}
