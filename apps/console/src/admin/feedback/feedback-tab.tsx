import { ThumbsDown } from 'lucide-react';
import type { AdminAgent, FeedbackSummary } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { Bars } from '../parts/bars';
import { Page, Section, Table } from '../parts/layout';
import { usePeriod } from '../parts/period';
import { useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';
import { FeedbackList } from './feedback-list';

export function FeedbackTab({ agent: { id } }: { agent: AdminAgent }) {
  const { feedback: texts, common } = useAdminTexts();
  const { from, field } = usePeriod();
  const query = useAdminQuery(['feedback-summary', id, from], ({ admin }, options) =>
    admin.feedback.summary(id, { from }, options),
  );
  const items = query.data?.items;
  const ratings = query.data?.ratings ?? [];
  const percent = new Intl.NumberFormat(useTexts().locale, { style: 'percent' });
  return (
    <Page>
      <div className="admin-fields">{field}</div>
      <LoadState query={query} />
      {ratings.length > 0 && (
        <Section title={texts.ratings}>
          <Table
            label={texts.ratings}
            heads={[
              texts.version,
              texts.ratingsUp,
              texts.ratingsDown,
              texts.ratingsShare,
              texts.ratingsPeople,
            ]}
            rows={ratings.map(({ agentVersion, up, down, people }) => [
              common.version(agentVersion),
              up,
              down,
              percent.format(up / (up + down)),
              people,
            ])}
          />
        </Section>
      )}
      {items?.length === 0 && (
        <Placeholder icon={ThumbsDown} title={texts.emptyTitle} text={texts.emptyText} />
      )}
      {items && items.length > 0 && (
        <>
          <Section title={texts.rate}>
            <Bars
              label={texts.rate}
              valueLabel={texts.rateLabel}
              most={1}
              format={(rate) => percent.format(rate)}
              points={ratesByVersion(items).map(([version, value]) => ({
                name: common.version(version),
                value,
              }))}
            />
            <Table
              label={texts.byTool}
              heads={[
                common.tool,
                texts.version,
                texts.approved,
                texts.rejected,
                texts.edited,
                texts.expired,
                '%',
              ]}
              rows={items.map((item) => [
                item.displayName,
                item.agentVersion,
                item.approved,
                item.rejected,
                item.edited,
                item.expired,
                item.rejectionRate === null ? '–' : percent.format(item.rejectionRate),
              ])}
            />
          </Section>
          <FeedbackList
            key={from}
            agentId={id}
            from={from}
            tools={[...new Map(items.map(({ toolId, displayName }) => [toolId, displayName]))]}
          />
        </>
      )}
    </Page>
  );
}

/** Oldest first, without the versions of which nothing was decided. */
function ratesByVersion(items: FeedbackSummary['items']): [version: number, rate: number][] {
  const versions = [...new Set(items.map(({ agentVersion }) => agentVersion))].sort(
    (a, b) => a - b,
  );
  return versions.flatMap((version) => {
    const sum = (name: 'approved' | 'rejected') =>
      items.reduce((total, item) => total + (item.agentVersion === version ? item[name] : 0), 0);
    const decided = sum('approved') + sum('rejected');
    return decided === 0 ? [] : [[version, sum('rejected') / decided]];
  });
}
