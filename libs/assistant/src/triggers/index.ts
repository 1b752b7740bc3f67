export type { Trigger } from '../agents/run/trigger.js';
export {
  type ApplicationEvent,
  defineEvent,
  type EventOptions,
  type EventType,
  onEvent,
  onSchedule,
  onWebhook,
} from './define.js';

export { AgentRuns, type PublishOptions } from './agent-runs.service.js';
