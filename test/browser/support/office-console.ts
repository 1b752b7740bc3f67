import { defineApprovalPolicy } from 'nest-assistant';
import { clerk, useOffice } from '../../e2e/fixtures/office.js';
import type { Host } from '../../support/host.js';
import { useConsole } from './console-page.js';

const approvalPolicies = [
  defineApprovalPolicy({ id: 'two', quorum: 2 }),
  defineApprovalPolicy({ id: 'inline', mode: 'inline' }),
];

/** The office with the console, an agent on invoices and one on the whole application. `open` needs a `person`. */
export function useOfficeConsole(options = {}) {
  const office = useOffice('PostgreSQL', {
    options: {
      agents: [
        clerk('clerk', {}, { displayName: 'Clerk' }),
        clerk('overseer', { worksOn: ['nh-system'], grants: [] }),
      ],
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
