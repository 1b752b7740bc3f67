import { defineApprovalPolicy } from 'nest-assistant';
import { clerk, useOffice } from '../../e2e/fixtures/office.js';
import type { Host } from '../../support/host.js';
import { useConsole } from './console-page.js';

const approvalPolicies = [
  defineApprovalPolicy({ id: 'two', quorum: 2 }),
  defineApprovalPolicy({ id: 'inline', mode: 'inline' }),
];

export const officeAgents = [
  clerk('clerk', {}, { displayName: 'Clerk' }),
  clerk('overseer', { worksOn: ['nh-system'], grants: [] }),
];

/** The office with the console, an agent on invoices and one on the whole application. `open` needs a `person`. */
export function useOfficeConsole(options = {}, providers: unknown[] = []) {
  const office = useOffice('PostgreSQL', {
    providers,
    options: {
      agents: officeAgents,
      approvalPolicies,
      locales: ['en', 'nl'],
      console: { path: '/console', signInUrl: '/login' },
      ...options,
    },
  });
  const host = {} as Host;
  beforeAll(() => void Object.assign(host, office.host));
  return { office, open: useConsole(host) };
}
