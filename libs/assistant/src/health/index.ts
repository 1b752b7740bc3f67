export { QueueHealthIndicator } from './queue-health.indicator.js';
export { StorageHealthIndicator } from './storage-health.indicator.js';
export type { AssistantHealth } from './probe.js';
