import type { RunSettings } from 'nest-assistant/client';

/** The server's defaults. The form sends only what differs from them. */
export const NEW_RUN: RunSettings = {
  worksOn: ['*'],
  perDivision: false,
  runPolicy: null,
  viewPolicy: null,
  accountability: { kind: 'agent' },
  delegateFromInitiator: false,
  grants: [],
  approvalPolicy: null,
  approvalPolicyByTool: {},
  handOffTo: [],
  dailyBudget: {},
  schedules: [],
};
