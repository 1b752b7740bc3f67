import { ChartColumn } from 'lucide-react';
import type { DailyUsage } from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../i18n/texts';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { Bars } from './parts/bars';
import { optionsOf, SelectField } from './parts/fields';
import { Page, Section, Table } from './parts/layout';
import { daysAgo, usePeriod } from './parts/period';
import { useAdminQuery, useAgents } from './queries';
import { useAdminTexts } from './texts';

const MEASURES = {
  turns: (row) => row.turns,
  toolCalls: (row) => row.toolCalls,
  tokens: (row) => row.inputTokens + row.outputTokens,
  cost: (row) => row.cost,
} satisfies Record<string, (row: DailyUsage) => number>;

type Measure = keyof typeof MEASURES;

const NAMES = Object.keys(MEASURES) as Measure[];

const sumOf = (rows: DailyUsage[], measure: Measure) =>
  rows.reduce((sum, row) => sum + MEASURES[measure](row), 0);

export function UsagePage() {
  const { usage: texts, common } = useAdminTexts();
  const { locale } = useTexts();
  const { days, from, field } = usePeriod();
  const [measure, setMeasure] = useState<Measure>('turns');
  const [agentId, setAgentId] = useState('');
  const query = useAdminQuery(['usage', from], ({ admin }, options) =>
    admin.usage({ from }, options),
  );
  const agents = useAgents().data;
  const nameOf = (id: string) => agents?.find((agent) => agent.id === id)?.displayName ?? id;
  const agentIds = [...new Set(query.data?.map((row) => row.agentId))];
  const rows = query.data?.filter((row) => agentId === '' || row.agentId === agentId) ?? [];

  const exact = new Intl.NumberFormat(locale, { maximumFractionDigits: 2 });
  const compact = new Intl.NumberFormat(locale, {
    notation: 'compact',
    maximumSignificantDigits: 3,
  });
  const date = new Intl.DateTimeFormat(locale, { day: 'numeric', month: 'short', timeZone: 'UTC' });
  const points = Array.from({ length: days }, (_, index) => daysAgo(days - 1 - index)).map(
    (day) => ({
      name: date.format(new Date(day)),
      value: sumOf(
        rows.filter((row) => row.day === day),
        measure,
      ),
    }),
  );
  const title = texts.perDay(texts.measures[measure]);

  return (
    <Page>
      <div className="admin-fields">
        {field}
        <SelectField
          label={common.agent}
          options={[['', common.all], ...agentIds.map((id) => [id, nameOf(id)] as const)]}
          value={agentId}
          onChange={setAgentId}
        />
        <SelectField
          label={texts.show}
          options={optionsOf(texts.measures)}
          value={measure}
          onChange={setMeasure}
        />
      </div>
      <LoadState query={query} />
      {query.data && rows.length === 0 && (
        <Placeholder icon={ChartColumn} title={texts.emptyTitle} text={texts.emptyText} />
      )}
      {rows.length > 0 && (
        <>
          <dl className="admin-figures">
            {NAMES.map((name) => (
              <div key={name}>
                <dt>{texts.measures[name]}</dt>
                <dd>{exact.format(sumOf(rows, name))}</dd>
              </div>
            ))}
          </dl>
          <Section title={title}>
            <Bars
              label={title}
              valueLabel={texts.measures[measure]}
              points={points}
              isWhole={measure !== 'cost'}
              format={(value) => compact.format(value)}
            />
          </Section>
          <Section title={texts.byAgent}>
            <Table
              label={texts.byAgent}
              heads={[common.agent, ...NAMES.map((name) => texts.measures[name])]}
              rows={agentIds.map((id) => [
                nameOf(id),
                ...NAMES.map((name) =>
                  exact.format(sumOf(query.data?.filter((row) => row.agentId === id) ?? [], name)),
                ),
              ])}
            />
          </Section>
        </>
      )}
    </Page>
  );
}
