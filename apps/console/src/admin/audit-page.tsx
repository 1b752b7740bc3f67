import { keepPreviousData } from '@tanstack/react-query';
import { ScrollText } from 'lucide-react';
import { useId } from 'react';
import { ActionButton } from '../ui/action-button';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { EventItem } from './audit-event';
import { type Filter, TYPED, useAuditFilters } from './audit-filters';
import { AUDIT_TYPES } from './audit-types';
import { plainOptions, SelectField, TextField } from './parts/fields';
import { Page, Pager } from './parts/layout';
import { useAdminQuery, useAgents, useChoices } from './queries';
import { useAdminTexts } from './texts';

export function AuditPage() {
  const texts = useAdminTexts().audit;
  const filters = useAuditFilters();
  const { asked } = filters;
  const query = useAdminQuery(
    ['audit', asked],
    ({ admin }, options) => admin.audit(asked, options),
    { placeholderData: keepPreviousData },
  );
  const events = query.data?.items;
  return (
    <Page>
      <FilterFields filters={filters} />
      <LoadState query={query} />
      {events?.length === 0 ? (
        <Placeholder icon={ScrollText} title={texts.emptyTitle} text={texts.emptyText} />
      ) : (
        events && (
          <ul className="area-list">
            {events.map((event) => (
              <EventItem key={event.id} event={event} addressWith={filters.addressWith} />
            ))}
          </ul>
        )
      )}
      <Pager
        page={filters.page}
        total={query.data?.total ?? 0}
        onChange={(page) => filters.change({ page: String(page) })}
      />
    </Page>
  );
}

function FilterFields({ filters }: { filters: ReturnType<typeof useAuditFilters> }) {
  const { audit: texts, common } = useAdminTexts();
  const typesId = useId();
  const agents = useAgents().data ?? [];
  const subjectTypes = useChoices().data?.subjectTypes ?? [];
  const typed = (name: Filter) => ({
    value: filters.get(name),
    onChange: (value: string) => filters.edit(name, value),
  });
  const chosen = (name: Filter) => ({
    value: filters.get(name),
    onChange: (value: string) => filters.change({ [name]: value }),
  });
  // An id that was clicked is exact, so that subject 12 does not bring 120 along, until it is edited.
  const id = (exact: keyof typeof TYPED) => ({
    ...typed(TYPED[exact]),
    ...(filters.get(exact) && { value: filters.get(exact), hint: texts.exact }),
  });
  return (
    <>
      <TextField label={texts.search} hint={texts.searchHint} {...typed('search')} />
      <div className="admin-fields narrow">
        <TextField label={texts.type} list={typesId} {...typed('type')} />
        <SelectField
          label={common.agent}
          options={[
            ['', common.all],
            ...agents.map(({ id, displayName }) => [id, displayName] as const),
          ]}
          {...chosen('agentId')}
        />
        <TextField label={texts.actor} {...id('actorId')} />
        <TextField label={texts.run} {...id('runId')} />
        <TextField label={texts.proposal} {...id('approvalId')} />
        <SelectField
          label={texts.subjectType}
          options={[['', common.all], ...plainOptions(subjectTypes)]}
          {...chosen('subjectType')}
        />
        <TextField label={texts.subject} {...id('subjectId')} />
        <TextField label={texts.from} type="date" {...typed('from')} />
        <TextField label={texts.to} type="date" {...typed('to')} />
        {(['conversationId', 'turnId'] as const).filter(filters.get).map((name) => (
          <SelectField
            key={name}
            label={texts[name]}
            options={[['', common.all]]}
            {...chosen(name)}
          />
        ))}
      </div>
      <datalist id={typesId}>
        {AUDIT_TYPES.map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
      <div>
        <ActionButton className="small" isBusy={!filters.isFiltered} onPress={filters.clear}>
          {texts.clear}
        </ActionButton>
      </div>
    </>
  );
}
