import { useTexts } from '../i18n/texts';

interface PagedQuery {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function ShowMore({ query }: { query: PagedQuery }) {
  const texts = useTexts();
  return (
    query.hasNextPage && (
      <button
        type="button"
        className="button small area-more"
        aria-disabled={query.isFetchingNextPage}
        onClick={() => void query.fetchNextPage()}
      >
        {texts.list.more}
      </button>
    )
  );
}
