import type { McpConnection } from '../../wire/index.js';

export const connections = {
  intro: 'Connect your own account at these services, so that the assistant can use them for you.',
  emptyTitle: 'Nothing to connect',
  emptyText: 'No service here asks for an account of your own.',
  status: {
    'not-connected': 'Not connected',
    connected: 'Connected',
    'needs-authorization': 'Needs reconnecting',
  } satisfies Record<McpConnection['status'], string>,
  connect: 'Connect',
  reconnect: 'Connect again',
  disconnect: 'Disconnect',
  disconnectTitle: 'Disconnect {name}?',
  disconnectText: 'The assistant and its agents can then no longer use your account there.',
  scope: 'Access: {scope}',
  missingScope: 'The service asks for more access ({scope}). Connect again to give it.',
  background: 'Allow use in the background',
  backgroundHint: 'Agents that work for you may use this account while you are away.',
  completing: 'Finishing the connection…',
  completed: '{name} is connected.',
  denied: 'Access was not given, so nothing was connected.',
  failed: 'The service did not complete the connection. Try again.',
} as const;
