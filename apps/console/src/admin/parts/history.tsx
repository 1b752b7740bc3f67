import { useInfiniteQuery } from '@tanstack/react-query';
import type { AssistantClient, RequestOptions, VersionsQuery } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { useChatStore } from '../../chat/state/chat-context';
import { ActionButton } from '../../ui/action-button';
import { LoadState } from '../../ui/load-state';
import { TimeAgo } from '../../ui/time-ago';
import { ADMIN, useAdminAction } from '../queries';
import { useAdminTexts } from '../texts';
import { Failure } from './failure';
import { Fold } from './fold';
import { ReplaceButton } from './replace-button';

const PAGE_SIZE = 20;

interface Version {
  version: number;
  updatedAt: string | null;
  updatedBy: string | null;
  updatedByName?: string;
}

/** Newest first. Each page asks for one version more, which its last one is compared with. */
export function useVersions<Saved extends Version>(
  key: unknown[],
  load: (client: AssistantClient, options: VersionsQuery & RequestOptions) => Promise<Saved[]>,
) {
  const { client } = useChatStore();
  const query = useInfiniteQuery({
    queryKey: [ADMIN, ...key],
    queryFn: ({ pageParam: before, signal }) =>
      load(client, { before, limit: PAGE_SIZE + 1, signal }),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => (page.length > PAGE_SIZE ? page[PAGE_SIZE - 1]?.version : null),
  });
  const items = (query.data?.pages ?? []).flatMap((page) =>
    page.slice(0, PAGE_SIZE).map((saved, index) => ({ saved, before: page.at(index + 1) })),
  );
  return { query, items };
}

interface Props<Saved extends Version> {
  versions: ReturnType<typeof useVersions<Saved>>;
  /** The number of the version in use. */
  current: number;
  labelOf: (saved: Saved) => string | undefined;
  whole: (saved: Saved) => ReactNode;
  compare: (before: Saved, saved: Saved) => ReactNode;
  /** From the unsaved changes to this version, if restoring it would lose any. */
  lossOf: (saved: Saved) => ReactNode;
  restore: (client: AssistantClient, saved: Saved) => Promise<void>;
}

/** Versions that fold open. What is in one is worked out only then. */
export function History<Saved extends Version>(props: Props<Saved>) {
  const { versions, current, labelOf, whole, compare, lossOf, restore } = props;
  const { query, items } = versions;
  const { common, versions: texts } = useAdminTexts();
  const action = useAdminAction(restore);

  function restoreNow(saved: Saved) {
    if (!action.isPending) action.mutate(saved);
  }

  const contentOf = (saved: Saved, before: Saved | undefined) => (
    <>
      {saved.version !== current && (
        <div className="admin-toolbar">
          <ReplaceButton className="small" diff={lossOf(saved)} onReplace={() => restoreNow(saved)}>
            {texts.restore}
          </ReplaceButton>
          <p className="area-note" role="status">
            {action.isSuccess &&
              action.variables.version === saved.version &&
              texts.restored(saved.version)}
          </p>
        </div>
      )}
      {action.variables?.version === saved.version && <Failure error={action.error} />}
      {before && (
        <>
          <b>{texts.changes}</b>
          {compare(before, saved)}
        </>
      )}
      <b>{texts.whole}</b>
      {whole(saved)}
    </>
  );
  return (
    <>
      {items.length > 0 && (
        <ul className="area-list">
          {items.map(({ saved, before }) => (
            <Fold
              key={saved.version}
              title={common.version(saved.version)}
              facts={
                <>
                  {saved.version === current && <span>{texts.current}</span>}
                  {labelOf(saved) && <span>{labelOf(saved)}</span>}
                  {saved.updatedAt && <TimeAgo at={saved.updatedAt} />}
                  {saved.updatedBy && (
                    <span>{common.by(saved.updatedByName ?? saved.updatedBy)}</span>
                  )}
                </>
              }
            >
              {() => contentOf(saved, before)}
            </Fold>
          ))}
        </ul>
      )}
      <LoadState query={query} />
      {query.hasNextPage && (
        <ActionButton
          className="small area-more"
          isBusy={query.isFetchingNextPage}
          onPress={() => void query.fetchNextPage()}
        >
          {texts.more}
        </ActionButton>
      )}
    </>
  );
}
