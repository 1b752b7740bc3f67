export { AssistantClient, type Decision, type OutgoingMessage } from './assistant-client.js';
export { AssistantClientError, type ClientErrorCode } from './assistant-client-error.js';
export type { AssistantHub, AssistantHubEvents } from './assistant-hub.js';
export { addUserMessage, applyTurnEvent } from './conversation-reducer.js';
export type { WebhookDelivery } from './routes/trigger-routes.js';
export type { AssistantClientOptions, RequestOptions } from './transport.js';
export type { TurnOutcome } from './turn-outcome.js';
export type { TurnStream } from './turn-stream.js';
export type * from './wire/index.js';
