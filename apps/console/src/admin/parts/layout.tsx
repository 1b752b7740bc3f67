import type { UseQueryResult } from '@tanstack/react-query';
import { Compass } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { NavLink } from 'react-router';
import { ActionButton } from '../../ui/action-button';
import { AreaHeader } from '../../ui/area-header';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { useAdminTexts } from '../texts';

export function Page({ children }: { children: ReactNode }) {
  return (
    <div className="area-scroll" tabIndex={0}>
      <div className="area-column admin-column">{children}</div>
    </div>
  );
}

export function Section({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  const id = useId();
  return (
    <section className="admin-section" aria-labelledby={id}>
      <div className="admin-toolbar">
        <h2 id={id}>{title}</h2>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function Tabs({ base, labels }: { base: string; labels: Record<string, string> }) {
  return Object.entries(labels).map(([tab, label]) => (
    <NavLink key={tab} to={`${base}/${tab}`}>
      {label}
    </NavLink>
  ));
}

/** In place of a page about one thing, while that is loading or when it is gone. */
export function Missing({
  id,
  query,
  trail,
}: {
  id: string;
  query: UseQueryResult;
  trail: ReactNode;
}) {
  const texts = useAdminTexts().common;
  return (
    <>
      <AreaHeader title={id} trail={[trail]} />
      <Page>
        <LoadState query={query} />
        {query.isSuccess && (
          <Placeholder icon={Compass} title={texts.missingTitle} text={texts.missingText} />
        )}
      </Page>
    </>
  );
}

interface TableProps {
  label: string;
  heads: string[];
  /** The first cell of each names the row, and the others are figures. */
  rows: (string | number)[][];
}

export function Table({ label, heads, rows }: TableProps) {
  return (
    <div className="admin-table" role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {heads.map((head, index) => (
              <th key={index} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, ...cells], row) => (
            <tr key={row}>
              <th scope="row">{name}</th>
              {cells.map((cell, index) => (
                <td key={index}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export const PAGE_SIZE = 25;

export function Pager({
  page,
  total,
  onChange,
}: {
  page: number;
  total: number;
  onChange: (page: number) => void;
}) {
  const texts = useAdminTexts().common;
  if (total <= PAGE_SIZE && page === 1) return null;
  const last = Math.min(page * PAGE_SIZE, total);
  return (
    <div className="admin-toolbar">
      <p className="area-note">{texts.range((page - 1) * PAGE_SIZE + 1, last, total)}</p>
      <ActionButton className="small" isBusy={page === 1} onPress={() => onChange(page - 1)}>
        {texts.previous}
      </ActionButton>
      <ActionButton className="small" isBusy={last >= total} onPress={() => onChange(page + 1)}>
        {texts.next}
      </ActionButton>
    </div>
  );
}
