export { NotificationSink } from './notification-sink.decorator.js';
export type { AssistantNotification } from './notification.js';
