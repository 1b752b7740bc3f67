import type { McpConnection } from 'nest-assistant/client';

export const CONNECTION_TONES: Record<McpConnection['status'], string | undefined> = {
  'not-connected': undefined,
  connected: 'success',
  'needs-authorization': 'attention',
};
