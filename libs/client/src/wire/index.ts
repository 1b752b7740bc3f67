// What the server sends is declared as zod schemas, from which the types and OpenAPI follow. The client
// imports only the types, so that zod stays out of a browser's bundle.
export * from './admin.js';
export * from './approval.js';
export * from './audit.js';
export * from './changes.js';
export * from './consultations.js';
export * from './conversation.js';
export * from './errors.js';
export * from './events.js';
export * from './feedback.js';
export * from './files.js';
export type * from './hub.js';
export * from './knowledge.js';
export * from './mcp.js';
export * from './memories.js';
export * from './page-actions.js';
export * from './page.js';
export * from './preferences.js';
export * from './ratings.js';
export * from './run-previews.js';
export * from './runs.js';
export * from './status.js';
export * from './story.js';
export * from './subjects.js';
export * from './threads.js';
export * from './usage.js';
