import { keepPreviousData } from '@tanstack/react-query';
import { BookOpen, Plus } from 'lucide-react';
import type { DocumentSummary, KnowledgeCollection } from 'nest-assistant/client';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { ActionButton } from '../../ui/action-button';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { TimeAgo } from '../../ui/time-ago';
import { useDebounced } from '../../ui/use-debounced';
import { ConfirmButton } from '../parts/action-dialog';
import { plainOptions, SelectField, TextField } from '../parts/fields';
import { Page, PAGE_SIZE, Pager } from '../parts/layout';
import { useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';
import { DocumentDialog } from './document-dialog';
import { TrialSearch } from './trial-search';

export function DocumentsPage() {
  const texts = useAdminTexts().documents;
  const [address, setAddress] = useSearchParams();
  const query = useAdminQuery(['collections'], ({ admin }, options) =>
    admin.knowledge.collections(options),
  );
  const all = query.data ?? [];
  const collection = all.find(({ id }) => id === address.get('collection')) ?? all[0];
  return (
    <Page>
      <LoadState query={query} />
      {query.data?.length === 0 && (
        <Placeholder icon={BookOpen} title={texts.noneTitle} text={texts.noneText} />
      )}
      {collection && (
        <>
          <SelectField
            label={texts.collection}
            hint={collection.description}
            options={plainOptions(all.map(({ id }) => id))}
            value={collection.id}
            onChange={(id) => setAddress({ collection: id })}
          />
          <Documents key={collection.id} collection={collection} />
          <TrialSearch key={`search ${collection.id}`} collection={collection.id} />
        </>
      )}
    </Page>
  );
}

function Documents({ collection: { id: collection } }: { collection: KnowledgeCollection }) {
  const texts = useAdminTexts().documents;
  const [filter, setFilter] = useState({ search: '', page: 1 });
  const [opened, setOpened] = useState<{ id?: string }>();
  const asked = { ...useDebounced(filter, 200), itemsPerPage: PAGE_SIZE };
  const query = useAdminQuery(
    ['documents', collection, asked],
    ({ admin }, options) => admin.knowledge.list(collection, asked, options),
    { placeholderData: keepPreviousData },
  );
  const items = query.data?.items ?? [];
  return (
    <>
      <div className="admin-toolbar admin-filtered">
        <TextField
          label={texts.filter}
          type="search"
          value={filter.search}
          onChange={(search) => setFilter({ search, page: 1 })}
        />
        <ActionButton onPress={() => setOpened({})}>
          <Plus />
          {texts.new}
        </ActionButton>
      </div>
      <LoadState query={query} />
      {query.data?.total === 0 && (
        <Placeholder
          icon={BookOpen}
          title={texts.emptyTitle}
          text={asked.search ? texts.noMatch : texts.emptyText}
        />
      )}
      {items.length > 0 && (
        <ul className="area-list">
          {items.map((item) => (
            <DocumentRow
              key={JSON.stringify([item.tenantId, item.id])}
              collection={collection}
              item={item}
              onOpen={() => setOpened(item)}
            />
          ))}
        </ul>
      )}
      <Pager
        page={filter.page}
        total={query.data?.total ?? 0}
        onChange={(page) => setFilter({ ...filter, page })}
      />
      {opened && (
        <DocumentDialog
          collection={collection}
          id={opened.id}
          onClose={() => setOpened(undefined)}
        />
      )}
    </>
  );
}

interface RowProps {
  collection: string;
  item: DocumentSummary;
  onOpen: () => void;
}

function DocumentRow({ collection, item, onOpen }: RowProps) {
  const { documents: texts, common } = useAdminTexts();
  const { id, subject, tenantId, updatedAt, canEdit } = item;
  const title = item.title || id;
  return (
    <li className="area-item" aria-label={title}>
      <div className="area-item-head">
        <h2>
          <bdi>{title}</bdi>
        </h2>
        {canEdit ? (
          <>
            <ActionButton className="small" onPress={onOpen}>
              {texts.edit}
            </ActionButton>
            <ConfirmButton
              className="small admin-danger"
              label={common.delete}
              title={texts.deleteTitle}
              text={texts.deleteText(title)}
              submitLabel={common.delete}
              act={({ admin }) => admin.knowledge.remove(collection, id)}
            />
          </>
        ) : (
          <span className="badge">{texts.readOnly}</span>
        )}
      </div>
      <p className="area-facts">
        <bdi>{id}</bdi>
        {tenantId !== null && <span>{texts.ofTenant(tenantId)}</span>}
        {subject && <span>{texts.onSubject(subject.type, subject.id)}</span>}
        <TimeAgo at={updatedAt} />
      </p>
    </li>
  );
}
