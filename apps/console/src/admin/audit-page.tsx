import { keepPreviousData } from '@tanstack/react-query';
import { ScrollText } from 'lucide-react';
import type { AuditEvent } from 'nest-assistant/client';
import { useId, useState } from 'react';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { TimeAgo } from '../ui/time-ago';
import { useDebounced } from '../ui/use-debounced';
import { AUDIT_TYPES } from './audit-types';
import { SelectField, TextField } from './parts/fields';
import { Fold } from './parts/fold';
import { Page, PAGE_SIZE, Pager } from './parts/layout';
import { useAdminQuery, useAgents, useToolName } from './queries';
import { useAdminTexts } from './texts';

const NO_FILTERS = { type: '', agentId: '', actorId: '', from: '', to: '', page: 1 };

/** A day of the reader's own calendar. */
const momentOf = (day: string, time: string) =>
  day === '' ? undefined : new Date(`${day}T${time}`).toJSON();

export function AuditPage() {
  const { audit: texts, common } = useAdminTexts();
  const typesId = useId();
  const [filters, setFilters] = useState(NO_FILTERS);
  const settled = useDebounced(filters, 200);
  const asked = {
    ...settled,
    type: settled.type.trim(),
    actorId: settled.actorId.trim(),
    from: momentOf(settled.from, '00:00'),
    to: momentOf(settled.to, '23:59:59.999'),
    itemsPerPage: PAGE_SIZE,
  };
  const query = useAdminQuery(
    ['audit', asked],
    ({ admin }, options) => admin.audit(asked, options),
    { placeholderData: keepPreviousData },
  );
  const agents = useAgents().data ?? [];
  const nameOfTool = useToolName();
  const filter = (name: Exclude<keyof typeof filters, 'page'>) => ({
    value: filters[name],
    onChange: (value: string) => setFilters({ ...filters, [name]: value, page: 1 }),
  });
  const events = query.data?.items;
  return (
    <Page>
      <div className="admin-fields narrow">
        <TextField label={texts.type} list={typesId} {...filter('type')} />
        <SelectField
          label={common.agent}
          options={[
            ['', common.all],
            ...agents.map(({ id, displayName }) => [id, displayName] as const),
          ]}
          {...filter('agentId')}
        />
        <TextField label={texts.actor} {...filter('actorId')} />
        <TextField label={texts.from} type="date" {...filter('from')} />
        <TextField label={texts.to} type="date" {...filter('to')} />
      </div>
      <datalist id={typesId}>
        {AUDIT_TYPES.map((type) => (
          <option key={type} value={type} />
        ))}
      </datalist>
      <LoadState query={query} />
      {events?.length === 0 ? (
        <Placeholder icon={ScrollText} title={texts.emptyTitle} text={texts.emptyText} />
      ) : (
        events && (
          <ul className="area-list">
            {events.map((event) => (
              <EventItem
                key={event.id}
                event={event}
                toolName={event.toolId && nameOfTool(event.toolId)}
                agentName={agents.find(({ id }) => id === event.agentId)?.displayName}
              />
            ))}
          </ul>
        )
      )}
      <Pager
        page={filters.page}
        total={query.data?.total ?? 0}
        onChange={(page) => setFilters({ ...filters, page })}
      />
    </Page>
  );
}

interface ItemProps {
  event: AuditEvent;
  toolName?: string;
  agentName?: string;
}

/** Its line has names, and its fold the ids that were recorded. */
function EventItem({ event, toolName, agentName }: ItemProps) {
  const texts = useAdminTexts().audit;
  const { type, at, actorName, agentId, instructions } = event;
  const details = Object.entries({ ...event, instructions: instructions?.hash }).filter(
    ([, value]) => value !== null && value !== undefined,
  );
  const facts = (
    <>
      {toolName && <span>{toolName}</span>}
      {agentId && <span>{agentName ?? agentId}</span>}
      <span>{actorName ?? texts.system}</span>
      <TimeAgo at={at} />
    </>
  );
  return (
    <Fold title={type} facts={facts}>
      {() => (
        <dl className="admin-record">
          {details.map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </Fold>
  );
}
