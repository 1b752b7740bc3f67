import { CircleCheckBig } from 'lucide-react';
import type { Proposal } from 'nest-assistant/client';
import { useEffect, useLayoutEffect, useRef, useState } from 'react';
import { useInbox } from '../react/use-inbox';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { ShowMore } from '../ui/show-more';
import { useMediaQuery } from '../ui/use-media-query';
import { useShortcuts } from '../ui/use-shortcuts';
import { BulkDialog, type BulkRequest, type BulkResult } from './bulk-dialog';
import { AddressedProposal, InboxDetail } from './inbox-detail';
import { InboxRow } from './inbox-row';
import { KeyLegend } from './key-legend';
import { neighboursOf } from './order';
import { lineOf } from './proposal/presentation';
import { useFollowUp } from './proposal/use-follow-up';
import { Refusals } from './refusals';
import { Report } from './report';
import { SelectionBar, SelectionNote } from './selection-bar';
import { useInboxTexts } from './texts';
import type { InboxKind } from './use-inbox-count';
import { useOpenProposal } from './use-open-proposal';
import { useSelection } from './use-selection';

/** The next page is loaded when the open proposal is this close to the last row. */
const ROWS_AHEAD = 2;

export function InboxView({ kind }: { kind: InboxKind }) {
  const texts = useInboxTexts();
  const { proposals: items, total, pages } = useInbox({ status: kind });
  const { query, drop, findFurther } = pages;
  const isSplit = useMediaQuery('(min-width: 70rem)');
  const selection = useSelection(items, total);
  const followUp = useFollowUp();
  const [bulk, setBulk] = useState<BulkRequest>();
  const [refusals, setRefusals] = useState<BulkResult['refused']>([]);

  const { openId, open, lastKnownRow, setOpen, changeOpen } = useOpenProposal(items, isSplit);
  if (isSplit && !openId && items[0]) setOpen(items[0]);

  const row = items.findIndex(({ approvalId }) => approvalId === openId);
  const isNearEnd = (row >= 0 ? row : lastKnownRow) >= Math.max(items.length - ROWS_AHEAD, 0);
  const needsMore = isNearEnd && query.hasNextPage && !query.isFetching && !query.isError;
  const { fetchNextPage } = query;
  useEffect(() => {
    if (needsMore) void fetchNextPage();
  }, [needsMore, fetchNextPage, items.length]);

  async function openNext(from: Proposal) {
    const after = (all: Proposal[]) => neighboursOf(from, all, kind).after;
    const next = after(items) ?? (query.hasNextPage ? await findFurther(after) : undefined);
    if (next) changeOpen((current) => (current.approvalId === from.approvalId ? next : current));
  }

  const root = useRef<HTMLDivElement>(null);
  const hasDialog = followUp.isAsking || bulk !== undefined;
  // After Back, the open proposal is there before its row.
  const [arrivedRowId, setArrivedRowId] = useState<string>();
  if (row >= 0 && arrivedRowId !== openId) setArrivedRowId(openId);
  useLayoutEffect(() => {
    // A proposal may open by arriving, while the person types somewhere else.
    if (hasDialog || document.activeElement?.matches('textarea, [type="search"]')) return;
    const button = root.current?.querySelector<HTMLElement>('[aria-current]');
    (button ?? root.current)?.focus();
  }, [openId, hasDialog, arrivedRowId]);

  function leave(ids: string[]) {
    const rest = items.filter(({ approvalId }) => !ids.includes(approvalId));
    drop(ids);
    selection.remove(ids);
    changeOpen((current) => {
      if (!ids.includes(current.approvalId)) return current;
      return isSplit ? (neighboursOf(current, rest, kind).after ?? rest.at(-1)) : undefined;
    });
  }

  function finishBulk({ decision, decided, refused }: BulkResult) {
    setBulk(undefined);
    setRefusals(refused);
    selection.clear();
    if (decided.length === 0) return;
    leave(decided.map(({ approvalId }) => approvalId));
    if (decision === 'approve') {
      followUp.follow(decided);
    } else {
      followUp.confirm(texts.bulk.rejected(decided.length));
      followUp.askFeedback(decided);
    }
  }

  const canSelect = kind === 'pending';
  const showsList = isSplit || !openId;
  useShortcuts({
    j: () => (open ? void openNext(open) : setOpen(items[0])),
    k: () => setOpen(open ? (neighboursOf(open, items, kind).before ?? open) : items[0]),
    x: open && canSelect && showsList ? () => selection.toggle(open) : undefined,
    escape: showsList ? selection.clear : () => setOpen(undefined),
  });

  const lostReport = selection.lost.length > 0 && !bulk && (
    <Report
      title={texts.bulk.lost(selection.lost.length)}
      lines={selection.lost.map(lineOf)}
      onDismiss={selection.forgetLost}
    />
  );
  const reports = (
    <>
      {lostReport}
      <Refusals refused={refusals} onDismiss={() => setRefusals([])} />
      {followUp.outcomes}
    </>
  );
  const onBack = isSplit ? undefined : () => setOpen(undefined);
  const isEmpty = items.length === 0 && !openId;
  return (
    <div ref={root} className={isSplit ? 'inbox split' : 'inbox'} tabIndex={-1}>
      {isEmpty && (
        <div className="area-column">
          {reports}
          <LoadState query={query} />
          {query.isSuccess && !query.hasNextPage && (
            <Placeholder icon={CircleCheckBig} {...texts.empty[kind]} />
          )}
        </div>
      )}
      {!isEmpty && showsList && (
        <section className="inbox-list" aria-label={texts.list}>
          {canSelect && items.length > 0 && (
            <SelectionBar
              selection={selection}
              onDecide={(decision) => setBulk({ decision, proposals: selection.chosen })}
            />
          )}
          <div className="area-scroll">
            <LoadState query={query} />
            {items.length === 0 && <p className="list-note">{texts.empty[kind].title}</p>}
            <ul>
              {items.map((proposal) => (
                <InboxRow
                  key={proposal.approvalId}
                  proposal={proposal}
                  isDecided={kind === 'decided'}
                  isOpen={proposal.approvalId === openId}
                  selection={canSelect ? selection : undefined}
                  onOpen={() => setOpen(proposal)}
                />
              ))}
            </ul>
            <ShowMore query={query} />
          </div>
          {canSelect && <SelectionNote selection={selection} />}
          <div className="inbox-reports">{reports}</div>
          {isSplit && <KeyLegend canSelect={canSelect} />}
        </section>
      )}
      {openId && !open && (
        <AddressedProposal key={openId} approvalId={openId} onFound={setOpen} onBack={onBack} />
      )}
      {open && (
        <InboxDetail
          key={open.approvalId}
          listed={open}
          hasShortcuts={selection.isEmpty || (!showsList && !lostReport && selection.has(open))}
          report={!showsList && lostReport}
          onBack={onBack}
          onNext={() => (kind === 'decided' ? void openNext(open) : leave([open.approvalId]))}
          onDone={(done) => {
            if (kind !== 'decided') leave([open.approvalId]);
            followUp.report(done);
          }}
        />
      )}
      {bulk && <BulkDialog {...bulk} onDone={finishBulk} onClose={() => setBulk(undefined)} />}
      {followUp.element}
    </div>
  );
}
