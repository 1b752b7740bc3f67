import type { AuditQuery } from 'nest-assistant/client';
import { useLocation, useSearchParams } from 'react-router';
import { useDebounced } from '../ui/use-debounced';
import { AUDIT_TYPES } from './audit-types';
import { PAGE_SIZE } from './parts/layout';

/** For each exact filter, the one that takes its place when the person types. */
export const TYPED = {
  actorId: 'actor',
  runId: 'run',
  approvalId: 'approval',
  subjectId: 'subject',
} as const;

const EXACT = [
  'agentId',
  'actorId',
  'runId',
  'approvalId',
  'subjectType',
  'subjectId',
  'conversationId',
  'turnId',
] as const;
const FILTERS = ['search', 'type', 'from', 'to', ...EXACT, ...Object.values(TYPED)] as const;

export type Filter = (typeof FILTERS)[number];
export type Changes = Partial<Record<Filter | 'page', string>>;

export const isExactFilter = (name: string) => EXACT.some((each) => each === name);

/** A day of the reader's own calendar. What is no day is passed on, for the server to refuse. */
function momentOf(day: string | undefined, time: string) {
  if (day === undefined) return undefined;
  const moment = new Date(`${day}T${time}`);
  return Number.isNaN(moment.getTime()) ? day : moment.toISOString();
}

function pageOf(address: URLSearchParams): number {
  const page = address.get('page') ?? '';
  return /^[1-9]\d{0,8}$/.test(page) ? Number(page) : 1;
}

function queryOf(address: URLSearchParams): AuditQuery {
  const given: Partial<Record<Filter, string>> = {};
  for (const name of FILTERS) given[name] = address.get(name) || undefined;
  const type = given.type?.trim();
  return {
    ...given,
    type: AUDIT_TYPES.find((known) => known.toLowerCase() === type?.toLowerCase()) ?? type,
    from: momentOf(given.from, '00:00'),
    to: momentOf(given.to, '23:59:59.999'),
    page: pageOf(address),
    itemsPerPage: PAGE_SIZE,
  };
}

/** The filters and the page live in the address, so that a reload, Back and a shared link keep them. */
export function useAuditFilters() {
  const [address, setAddress] = useSearchParams();
  const lastEdited: unknown = useLocation().state;
  const settled = useDebounced(address.toString(), 200);

  function addressWith(changes: Changes): string {
    const next = new URLSearchParams(address);
    next.delete('page');
    for (const [exact, typed] of Object.entries(TYPED)) {
      if (exact in changes) next.delete(typed);
      if (typed in changes) next.delete(exact);
    }
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    return `?${next.toString()}`;
  }

  return {
    asked: queryOf(new URLSearchParams(settled)),
    page: pageOf(address),
    isFiltered: FILTERS.some((name) => address.has(name)),
    addressWith,
    get: (name: Filter) => address.get(name) ?? '',
    change: (changes: Changes) => setAddress(addressWith(changes)),
    /** All keys typed into one field are one step for Back. */
    edit: (name: Filter, value: string) =>
      setAddress(addressWith({ [name]: value }), { state: name, replace: lastEdited === name }),
    clear: () => setAddress({}),
  };
}
