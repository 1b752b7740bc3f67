import { keepPreviousData } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { FeedbackCategory, FeedbackItem } from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { ActionButton } from '../../ui/action-button';
import { LoadState } from '../../ui/load-state';
import { TimeAgo } from '../../ui/time-ago';
import { Failure } from '../parts/failure';
import { optionsOf, SelectField } from '../parts/fields';
import { PAGE_SIZE, Pager, Section } from '../parts/layout';
import { useAdminAction, useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';

export function FeedbackList({
  agentId,
  from,
  tools,
}: {
  agentId: string;
  from: string;
  tools: [id: string, name: string][];
}) {
  const { feedback: texts, common } = useAdminTexts();
  const { categories } = useTexts().story;
  const [{ page, toolId, category }, setFilters] = useState<{
    page: number;
    toolId: string;
    category: FeedbackCategory | '';
  }>({ page: 1, toolId: '', category: '' });
  const filters = { from, toolId, category: category || undefined };
  const query = useAdminQuery(
    ['feedback', agentId, filters, page],
    ({ admin }, options) =>
      admin.feedback.list(agentId, { ...filters, page, itemsPerPage: PAGE_SIZE }, options),
    { placeholderData: keepPreviousData },
  );
  const download = useAdminAction(async ({ admin }) =>
    saveAs(
      `${agentId}-feedback.jsonl`,
      await (await admin.feedback.export(agentId, filters)).blob(),
    ),
  );

  return (
    <Section
      title={texts.said}
      actions={
        <ActionButton className="small" isBusy={download.isPending} onPress={download.mutate}>
          <Download />
          {texts.export}
        </ActionButton>
      }
    >
      <Failure error={download.error} />
      <div className="admin-fields">
        <SelectField
          label={common.tool}
          options={[['', common.all], ...tools]}
          value={toolId}
          onChange={(next) => setFilters({ page: 1, category, toolId: next })}
        />
        <SelectField
          label={texts.category}
          options={[['', common.all], ...optionsOf(categories)]}
          value={category}
          onChange={(next) => setFilters({ page: 1, toolId, category: next })}
        />
      </div>
      <LoadState query={query} />
      {query.data?.total === 0 ? (
        <p className="area-note">{texts.nothingSaid}</p>
      ) : (
        query.data && (
          <ul className="area-list">
            {query.data.items.map((item) => (
              <li key={item.id} className="area-item">
                <div className="area-item-head">
                  <h3>{item.presentation?.toolDisplayName ?? item.displayName}</h3>
                  <span className="badge">
                    {item.category ? categories[item.category] : texts.rejected}
                  </span>
                </div>
                {item.presentation && <p className="area-note">{item.presentation.summary}</p>}
                {wordsOf(item).map((words) => (
                  <blockquote key={words} className="admin-quote">
                    {words}
                  </blockquote>
                ))}
                <p className="area-facts">
                  <span>{item.actorName}</span>
                  <TimeAgo at={item.at} />
                  <span>{common.version(item.agentVersion)}</span>
                </p>
              </li>
            ))}
          </ul>
        )
      )}
      <Pager
        page={page}
        total={query.data?.total ?? 0}
        onChange={(next) => setFilters({ toolId, category, page: next })}
      />
    </Section>
  );
}

/** A reason stands under the name of whoever gave it, and under nobody else's. */
function wordsOf({ actorId, reason, reasonBy, text }: FeedbackItem): string[] {
  const words = new Set([reasonBy === actorId ? reason : null, text]);
  return [...words].filter((each): each is string => Boolean(each));
}

/** A plain link could not send the token. */
function saveAs(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
