export type { Trigger } from '../agents/run/trigger.js';
export {
  type ApplicationEvent,
  defineEvent,
  type EventType,
  onEvent,
  onSchedule,
  onWebhook,
} from './define.js';
export { AgentRuns } from './agent-runs.service.js';
