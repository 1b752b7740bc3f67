import { useInfiniteQuery, useQueryClient, type InfiniteData } from '@tanstack/react-query';
import type { Page, PageQuery, RequestOptions } from 'nest-assistant/client';
import { useWorkPollMs, WORK } from './agent-work';

const PAGE_SIZE = 25;

/** A live list of agents' work, which grows a page at a time. */
export function useWorkPages<Item>(
  key: unknown[],
  load: (query: PageQuery, options: RequestOptions) => Promise<Page<Item>>,
  idOf: (item: Item) => string,
) {
  const queries = useQueryClient();
  const queryKey = [WORK, ...key];
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam: page, signal }) => load({ page, itemsPerPage: PAGE_SIZE }, { signal }),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _pages, page) => (page * PAGE_SIZE < total ? page + 1 : null),
    refetchInterval: useWorkPollMs(),
    // What was open at an earlier visit may have been decided since.
    gcTime: 0,
  });
  const items = query.data && distinct(query.data.pages, idOf);
  const shown = items?.length ?? 0;
  const total = query.hasNextPage ? Math.max(query.data?.pages.at(-1)?.total ?? 0, shown) : shown;

  /** Loads further pages until `find` gives an item, the list ends or a request fails. */
  async function findFurther(find: (items: Item[]) => Item | undefined) {
    for (;;) {
      // While the list is being refreshed this only waits for that, and the next round gets the page.
      const { data, hasNextPage, isError } = await query.fetchNextPage({ cancelRefetch: false });
      const found = find(distinct(data?.pages ?? [], idOf));
      if (found !== undefined || !hasNextPage || isError) return found;
    }
  }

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

  return { items, total, query, drop, findFurther };
}

/** New work shifts the pages, so one item can turn up on two of them. */
function distinct<Item>(pages: Page<Item>[], idOf: (item: Item) => string): Item[] {
  const all = pages.flatMap(({ items }) => items);
  return [...new Map(all.map((item) => [idOf(item), item])).values()];
}
