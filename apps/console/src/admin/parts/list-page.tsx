import type { UseQueryResult } from '@tanstack/react-query';
import { type LucideIcon, Plus } from 'lucide-react';
import { type ComponentType, useState } from 'react';
import { ActionButton } from '../../ui/action-button';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { Page } from './layout';

interface Props<Item> {
  texts: Record<'intro' | 'new' | 'emptyTitle' | 'emptyText', string>;
  icon: LucideIcon;
  query: UseQueryResult<Item[]>;
  Row: ComponentType<{ item: Item }>;
  NewDialog: ComponentType<{ onClose: () => void }>;
}

export function ListPage<Item extends { id: string }>({
  texts,
  icon,
  query,
  Row,
  NewDialog,
}: Props<Item>) {
  const [isCreating, setCreating] = useState(false);
  const items = query.data ?? [];
  return (
    <Page>
      <div className="admin-toolbar">
        <p className="area-note">{texts.intro}</p>
        <ActionButton onPress={() => setCreating(true)}>
          <Plus />
          {texts.new}
        </ActionButton>
      </div>
      <LoadState query={query} />
      {query.data?.length === 0 && (
        <Placeholder icon={icon} title={texts.emptyTitle} text={texts.emptyText} />
      )}
      {items.length > 0 && (
        <ul className="area-list">
          {items.map((item) => (
            <li key={item.id} className="area-item admin-row">
              <Row item={item} />
            </li>
          ))}
        </ul>
      )}
      {isCreating && <NewDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}
