import { useInfiniteQuery, useQueryClient, type InfiniteData } from '@tanstack/react-query';
import type { Page, PageQuery, RequestOptions } from 'nest-assistant/client';
import { useTexts } from '../i18n/texts';
import { useWorkPollMs, WORK } from './agent-work';

const PAGE_SIZE = 25;

/** A live list of agents' work, which grows a page at a time. */
export function useWorkPages<Item>(
  key: string[],
  load: (query: PageQuery, options: RequestOptions) => Promise<Page<Item>>,
  idOf: (item: Item) => string,
) {
  const queries = useQueryClient();
  const queryKey = [WORK, ...key, useTexts().locale];
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam: page, signal }) => load({ page, itemsPerPage: PAGE_SIZE }, { signal }),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _pages, page) => (page * PAGE_SIZE < total ? page + 1 : null),
    refetchInterval: useWorkPollMs(),
    // What was open at an earlier visit may have been decided since.
    gcTime: 0,
  });
  // New work shifts the pages, so one item can turn up on two of them.
  const all = query.data?.pages.flatMap(({ items }) => items);
  const items = all && [...new Map(all.map((item) => [idOf(item), item])).values()];

  function drop(ids: string[]) {
    const without = (page: Page<Item>) => ({
      ...page,
      items: page.items.filter((item) => !ids.includes(idOf(item))),
    });
    queries.setQueryData<InfiniteData<Page<Item>>>(
      queryKey,
      (data) => data && { ...data, pages: data.pages.map(without) },
    );
  }

  return { items, query, drop };
}
